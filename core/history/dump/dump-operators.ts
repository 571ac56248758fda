import type { KubeObject } from '../../kube/types.js';
import { discoverOperators } from '../../openshift/operators/discover.js';
import type { Operator, OperatorDescription } from '../../openshift/operators/operator.js';
import { HOSTED_CONTROL_PLANES } from '../../openshift/operators/overrides.js';
import { withUsualNamespaces } from '../../openshift/operators/usual-namespaces.js';
import type { Gather } from './gather.js';

/** The namespace in which this object shows a hosted cluster's control plane to run, if it does. */
function hostedNamespaceOf({ kind, metadata: { namespace, name, labels } }: KubeObject): string | undefined {
  if (kind === 'HostedCluster') return `${namespace}-${name}`;
  const isPart = kind === 'HostedControlPlane' || labels?.['hypershift.openshift.io/control-plane-component'];
  return isPart ? namespace : undefined;
}

/**
 * The operators of a gather. It may hold a namespace without the ClusterOperator that would claim it, as a lone
 * pods.json does, or with one that has never reported.
 */
export function operatorsOf(gather: Gather, descriptions: OperatorDescription[]): Operator[] {
  const objects = [...gather.objects.values()];
  const held = new Set([
    ...objects.map(({ metadata }) => metadata.namespace),
    ...[...gather.logs.values()].map(({ place }) => place.namespace),
  ]);
  const operators = withUsualNamespaces(discoverOperators(objects, descriptions), held);
  const hosted = new Set(objects.flatMap((object) => hostedNamespaceOf(object) ?? []));
  if (hosted.size > 0) {
    const name = HOSTED_CONTROL_PLANES;
    const namespaces = [name, ...hosted];
    operators.push({
      name,
      source: 'assumed',
      home: name,
      namespaces,
      revisions: false,
      staticPods: false,
      encrypts: [],
    });
  }
  return operators;
}
