import type { Deployment, KubeObject } from '../../kube/types.js';
import { DEPLOYMENT_OVERRIDES } from './overrides.js';
import { stemOf } from './operator.js';
import { listedNamespaces, namespacesToSearch } from './related.js';

/** Whether the cluster-version operator applies it from the release. Operators are; their operands seldom. */
export function isFromRelease({ metadata }: KubeObject): boolean {
  return Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith('include.release.openshift.io/'));
}

const isNamedAsOperator = ({ metadata }: Deployment) => metadata.name.endsWith('-operator');

function onlyOne<T>(items: T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

/** The Deployment that runs an operator. `allNames` are those of all ClusterOperators. */
export function findDeployment(
  clusterOperator: KubeObject,
  deployments: Deployment[],
  allNames: string[],
): Deployment | undefined {
  const { name } = clusterOperator.metadata;
  const places = namespacesToSearch(clusterOperator);
  const nearby = deployments.filter(({ metadata }) => places.includes(metadata.namespace ?? ''));
  const override = DEPLOYMENT_OVERRIDES.get(name);
  if (override) return override.names.flatMap((each) => nearby.filter(({ metadata }) => metadata.name === each))[0];

  const isNamesake = ({ metadata }: Deployment) => stemOf(metadata.name) === stemOf(name);
  const namesakes = nearby.filter(isNamesake);
  const named = namesakes.find(isNamedAsOperator) ?? namesakes.find(isFromRelease);
  if (named) return named;

  // An operator may list a neighbour's namespace, as openshift-apiserver lists etcd's.
  const others = allNames.filter((other) => other !== name).map(stemOf);
  const unclaimed = nearby.filter(({ metadata }) => !others.includes(stemOf(metadata.name)));
  if (listedNamespaces(clusterOperator).length === 0)
    return onlyOne(deployments.filter(isFromRelease).filter(isNamesake));
  // Early releases do not annotate their manifests.
  return (
    onlyOne(unclaimed.filter(isFromRelease)) ??
    onlyOne(unclaimed.filter(isNamedAsOperator)) ??
    onlyOne(unclaimed.filter(({ metadata }) => metadata.namespace?.endsWith('-operator'))) ??
    (places.length === 1 ? onlyOne(unclaimed.filter(isNamesake)) : undefined)
  );
}
