import type { Manifest } from '../../core/kube/manifests.js';
import { configMaps, describeObject, resource, secrets, type Ref, type Resource } from '../../core/kube/resources.js';
import type { Condition, ConfigMap, KubeObject, Secret } from '../../core/kube/types.js';

export interface NodeRevision {
  nodeName: string;
  currentRevision?: number;
  /** Zero unless the node is being rolled. */
  targetRevision?: number;
}

export interface OperatorResourceStatus {
  observedGeneration?: number;
  latestAvailableRevision?: number;
  nodeStatuses?: NodeRevision[];
  conditions?: Condition[];
}

/** An operator's own resource, always named `cluster`. */
export interface OperatorResource extends KubeObject {
  spec?: {
    managementState?: string;
    logLevel?: string;
    operatorLogLevel?: string;
    forceRedeploymentReason?: string;
    unsupportedConfigOverrides?: { encryption?: { reason?: string } } | null;
  };
  status?: OperatorResourceStatus;
}

export interface PublishedStatus extends KubeObject {
  status?: { conditions?: Condition[]; versions?: { name: string; version: string }[] };
}

export interface EncryptionChoice extends KubeObject {
  spec?: { encryption?: { type?: string } };
}

export interface Migration extends KubeObject {
  spec: { resource: { group?: string; version: string; resource: string } };
  status?: { conditions?: Condition[] };
}

export interface LabService extends KubeObject {
  spec?: {
    clusterIP?: string;
    selector?: Record<string, string>;
    ports?: { port: number; targetPort?: number | string }[];
  };
}

export type { Manifest };

const CONFIG = 'config.openshift.io/v1';

export const nodes = resource<Manifest>('v1', 'Node');
export const services = resource<LabService>('v1', 'Service');
export const serviceAccounts = resource('v1', 'ServiceAccount');

export const configResource = (kind: string, plural?: string) => resource<Manifest>(CONFIG, kind, plural);
export const apiServers = resource<EncryptionChoice>(CONFIG, 'APIServer');
export const clusterOperators = resource<PublishedStatus>(CONFIG, 'ClusterOperator');
export const clusterVersions = resource<PublishedStatus>(CONFIG, 'ClusterVersion');
export const migrations = resource<Migration>('migration.k8s.io/v1alpha1', 'StorageVersionMigration');

export const configMap = (namespace: string, name: string): Ref<ConfigMap> => ({
  resource: configMaps,
  namespace,
  name,
});
export const secret = (namespace: string, name: string): Ref<Secret> => ({ resource: secrets, namespace, name });

/** "Kind namespace/name". */
export function describeManifest({ kind = '', metadata: { namespace, name } }: KubeObject): string {
  return describeObject({ kind, namespace, name });
}

/** An object with its kind spelled out, as a file would hold it. */
export function manifestOf<T extends KubeObject>({ apiVersion, kind }: Resource, object: T): Manifest {
  return { apiVersion, kind, ...(object as KubeObject) };
}

export function configMapManifest(namespace: string, name: string, data: Record<string, string>): Manifest {
  return manifestOf(configMaps, { metadata: { namespace, name }, data });
}

export function bundleManifest(namespace: string, name: string, { cert }: { cert: string }): Manifest {
  return configMapManifest(namespace, name, { 'ca-bundle.crt': cert });
}

export function secretManifest(namespace: string, name: string, content: Pick<Secret, 'type' | 'data'>): Manifest {
  return manifestOf(secrets, { metadata: { namespace, name }, ...content });
}
