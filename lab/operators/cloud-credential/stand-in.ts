import { ignoring } from '../../../core/kube/errors.js';
import { secrets, type Resource } from '../../../core/kube/resources.js';
import type { KubeObject } from '../../../core/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { SyncLoop } from '../../api/loop.js';
import { secret, type Manifest } from '../../api/resources.js';
import { encode } from '../../api/values.js';
import { namesProfiles } from '../../payload/manifest-files.js';
import { credentialsRequests } from '../../payload/openshift-kinds.js';

const ORIGIN = 'cloudcredential.openshift.io/credentials-request';

/** The keys of the Secret that answers each kind of request. */
const KEYS = new Map([
  ['AWSProviderSpec', ['aws_access_key_id', 'aws_secret_access_key', 'credentials']],
  [
    'AzureProviderSpec',
    ['client_id', 'client_secret', 'region', 'resource_prefix', 'resourcegroup', 'subscription_id', 'tenant_id'].map(
      (key) => `azure_${key}`,
    ),
  ],
  ['GCPProviderSpec', ['service_account.json']],
]);

interface RequestSpec {
  secretRef?: { namespace?: string; name?: string };
  providerSpec?: { kind?: string };
}

async function answer(cluster: LabApi, request: Manifest): Promise<void> {
  const { secretRef: { namespace, name } = {}, providerSpec } = (request.spec ?? {}) as RequestSpec;
  if (!namespace || !name) return;
  const existing = cluster.get(secret(namespace, name));
  const lacking = KEYS.get(providerSpec?.kind ?? '')?.filter((key) => !existing?.data?.[key]) ?? [];
  if (lacking.length === 0) return;
  const data = encode(Object.fromEntries(lacking.map((key) => [key, key.endsWith('.json') ? '{}' : 'placeholder'])));
  const annotations = { [ORIGIN]: `${request.metadata.namespace}/${request.metadata.name}` };
  if (existing) await cluster.replace(secrets, { ...existing, data: { ...existing.data, ...data } });
  else await cluster.create(secrets, { metadata: { namespace, name, annotations }, data }).catch(ignoring(404));
}

/**
 * Answers the CredentialsRequests that operators make with placeholders, so that they go on to deploy their operands.
 * A release has requests for every cloud, which a cluster on none leaves alone.
 */
export async function runCloudCredential(cluster: LabApi): Promise<void> {
  const isDefined = await cluster.client
    .list({ resource: credentialsRequests }, { signal: cluster.signal })
    .catch(ignoring(404));
  if (!isDefined) return;
  await cluster.watch(credentialsRequests);
  const sync = async () => {
    for (const request of cluster.list(credentialsRequests))
      if (!namesProfiles(request)) await answer(cluster, request);
  };
  const concerns = (changed: Resource, { metadata }: KubeObject) =>
    changed === credentialsRequests || metadata.annotations?.[ORIGIN] !== undefined;
  await new SyncLoop(cluster, sync, concerns).run(cluster.signal);
}
