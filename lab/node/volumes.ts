import { configMaps, secrets, type Resource } from '../../core/kube/resources.js';
import type { ConfigMap, Pod } from '../../core/kube/types.js';
import type { LabApi } from '../api/lab-api.js';

export type PodVolume = NonNullable<NonNullable<Pod['spec']>['volumes']>[number];
export type Projection = NonNullable<NonNullable<PodVolume['projected']>['sources']>[number];

/** A ConfigMap, a Secret and the downward API are each a projected volume with one source. */
export function projectionsOf({ projected, configMap, secret, downwardAPI }: PodVolume): Projection[] {
  if (projected) return projected.sources ?? [];
  if (configMap) return [{ configMap }];
  if (secret) return [{ secret: { ...secret, name: secret.secretName } }];
  return downwardAPI ? [{ downwardAPI }] : [];
}

/** The values of a ConfigMap or a Secret, by key. Undefined if there is no such object. */
export function valuesOf(
  cluster: LabApi,
  pod: Pod,
  kind: 'configmap' | 'secret',
  name = '',
): Map<string, Buffer> | undefined {
  const resource: Resource<ConfigMap> = kind === 'secret' ? secrets : configMaps;
  const object = cluster.get({ resource, namespace: pod.metadata.namespace, name });
  const decoded = (data: Record<string, string> = {}, encoding: BufferEncoding) =>
    Object.entries(data).map(([key, value]) => [key, Buffer.from(value, encoding)] as const);
  return (
    object &&
    new Map([...decoded(object.data, kind === 'secret' ? 'base64' : 'utf8'), ...decoded(object.binaryData, 'base64')])
  );
}

function missingSources(cluster: LabApi, pod: Pod, volume: PodVolume): string[] {
  return projectionsOf(volume).flatMap((projection) => {
    const source = projection.configMap ?? projection.secret;
    if (!source || source.optional) return [];
    const kind = projection.secret ? 'secret' : 'configmap';
    const values = valuesOf(cluster, pod, kind, source.name);
    if (!values) return [`${kind} "${source.name}" not found`];
    const absent = (source.items ?? []).filter(({ key }) => !values.has(key));
    return absent.map(({ key }) => `${kind} "${source.name}" has no key "${key}"`);
  });
}

/** What a pod's volumes require and the cluster lacks, in a kubelet's words. A volume that no container uses is not mounted. */
export function mountFailures(cluster: LabApi, pod: Pod): string[] {
  const { volumes = [], initContainers = [], containers = [] } = pod.spec ?? {};
  const mounts = [...initContainers, ...containers].flatMap(({ volumeMounts = [] }) => volumeMounts);
  return volumes
    .filter((volume) => mounts.some(({ name }) => name === volume.name))
    .flatMap((volume) =>
      missingSources(cluster, pod, volume).map(
        (cause) => `MountVolume.SetUp failed for volume "${volume.name}" : ${cause}`,
      ),
    );
}
