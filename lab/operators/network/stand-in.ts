import type { LabApi } from '../../api/lab-api.js';
import { SyncLoop } from '../../api/loop.js';
import { RELEASE } from '../../api/names.js';
import { clusterOperators } from '../../api/resources.js';
import { condition, withConditions } from '../../api/values.js';
import type { Deployed } from '../../library-go/component.js';
import { lead } from '../../library-go/leader.js';
import { clusterOperatorManifest, deploymentManifests } from '../../library-go/manifests.js';
import type { StandIn } from '../../library-go/stand-in.js';
import { injectTrustedBundle, trustedBundleSource, wantsTrustedBundle } from './trusted-bundle.js';

export const NETWORK: Deployed = {
  name: 'network',
  namespace: 'openshift-network-operator',
  deployment: 'network-operator',
};

/** The stand-in has no network to report on, so its status is written once. */
async function reportHealthy(cluster: LabApi): Promise<void> {
  const object = cluster.get({ resource: clusterOperators, name: NETWORK.name });
  if (!object || object.status?.conditions) return;
  const conditions = ['Degraded', 'Progressing', 'Available', 'Upgradeable'].map((type) =>
    condition(type, type === 'Available' || type === 'Upgradeable'),
  );
  const status = {
    conditions: withConditions(undefined, conditions),
    versions: [{ name: 'operator', version: RELEASE }],
    relatedObjects: [{ group: '', resource: 'namespaces', name: NETWORK.namespace }],
  };
  await cluster.patch(clusterOperators, object, { status });
}

export const networkStandIn: StandIn = {
  deployed: NETWORK,
  manifests: [...deploymentManifests(NETWORK), clusterOperatorManifest(NETWORK)],
  inputs: trustedBundleSource,
  program:
    ({ cluster }) =>
    (run) => {
      const loop = new SyncLoop(
        cluster,
        () => injectTrustedBundle(cluster).then(() => reportHealthy(cluster)),
        (resource, object) => resource === clusterOperators || wantsTrustedBundle(object),
      );
      return lead(cluster, NETWORK, run, () => loop.run(run.signal));
    },
};
