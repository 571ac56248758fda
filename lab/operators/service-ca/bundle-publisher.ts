import { ignoring } from '../../../core/kube/errors.js';
import { configMaps, namespaces, type Resource } from '../../../core/kube/resources.js';
import type { KubeObject } from '../../../core/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { SyncLoop, together } from '../../api/loop.js';
import { configMap } from '../../api/resources.js';

const NAME = 'openshift-service-ca.crt';
const ANNOTATIONS = { 'service.beta.openshift.io/inject-cabundle': 'true' };

/** OpenShift's controller manager keeps this ConfigMap in namespaces, empty, for service-ca to fill. Kubernetes's does not. */
export function publishBundles(cluster: LabApi, isWanted: (namespace: string) => boolean): Promise<void> {
  const lacking = cluster
    .list(namespaces)
    .filter(
      ({ metadata: { name, deletionTimestamp } }) =>
        isWanted(name) && !deletionTimestamp && !cluster.get(configMap(name, NAME)),
    );
  return together(
    lacking.map(({ metadata }) =>
      cluster
        .create(configMaps, { metadata: { namespace: metadata.name, name: NAME, annotations: ANNOTATIONS } })
        .catch(ignoring(409)),
    ),
  );
}

export function runBundlePublisher(cluster: LabApi, isWanted: (namespace: string) => boolean): Promise<void> {
  const concerns = (changed: Resource, { metadata }: KubeObject) => changed === namespaces || metadata.name === NAME;
  return new SyncLoop(cluster, () => publishBundles(cluster, isWanted), concerns).run(cluster.signal);
}
