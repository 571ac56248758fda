import pLimit from 'p-limit';
import type { Client } from '../../kube/client.js';
import { ignoring } from '../../kube/errors.js';
import { daemonSets, deployments, resource, services, type Scope } from '../../kube/resources.js';
import { clusterOperators, clusterVersions } from '../resources.js';
import type { OperatorIndex } from './operator-index.js';
import { profileOperators, type OperatorProfile } from './profile.js';

const AT_ONCE = 8;
const networkPolicies = resource('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies');
const webhookConfigurations = ['Validating', 'Mutating'].map((type) =>
  resource('admissionregistration.k8s.io/v1', `${type}WebhookConfiguration`),
);

/** A list that we may not read is an error, since its scenarios would otherwise go missing in silence. */
export async function profileLiveOperators(
  client: Client,
  index: OperatorIndex,
  isLab: boolean,
  signal: AbortSignal,
): Promise<OperatorProfile[]> {
  const namespaces = new Set(index.found.flatMap((operator) => operator.namespaces));
  const scopes: Scope[] = [
    ...[clusterOperators, clusterVersions, ...webhookConfigurations].map((resource) => ({ resource })),
    ...index.found.flatMap(({ config }) => (config ? { resource: config.resource, namespace: config.namespace } : [])),
    ...[...namespaces].flatMap((namespace) =>
      [deployments, daemonSets, services, networkPolicies].map((resource) => ({ resource, namespace })),
    ),
  ];
  const lists = await pLimit(AT_ONCE).map(scopes, (scope) => client.list(scope, { signal }).catch(ignoring(404)));
  const objects = lists.flatMap((list) => list?.items ?? []);
  return profileOperators(index, objects, isLab);
}
