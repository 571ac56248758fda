import { configMaps, resource, secrets, type Ref } from '../../helpers/kube/resources.js';
import type { Condition, ConfigMap, KubeObject, Secret } from '../../helpers/kube/types.js';

export interface NodeRevision {
  nodeName: string;
  currentRevision?: number;
  /** Zero unless the node is being rolled. */
  targetRevision?: number;
}

export interface OperatorResourceStatus {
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

/** An object that the lab writes and never reads. */
export type Manifest = KubeObject & Record<string, unknown>;

const CONFIG = 'config.openshift.io/v1';
const OPERATOR = 'operator.openshift.io/v1';

export const nodes = resource<Manifest>('v1', 'Node');
export const services = resource<Manifest>('v1', 'Service');
export const serviceAccounts = resource('v1', 'ServiceAccount');

export const configResource = (kind: string, plural?: string) => resource<Manifest>(CONFIG, kind, plural);
export const apiServers = resource<EncryptionChoice>(CONFIG, 'APIServer');
export const clusterOperators = resource<PublishedStatus>(CONFIG, 'ClusterOperator');
export const kubeApiServers = resource<OperatorResource>(OPERATOR, 'KubeAPIServer');
export const kubeControllerManagers = resource<OperatorResource>(OPERATOR, 'KubeControllerManager');
export const openShiftApiServers = resource<OperatorResource>(OPERATOR, 'OpenShiftAPIServer');
export const migrations = resource<Migration>('migration.k8s.io/v1alpha1', 'StorageVersionMigration');

export const configMap = (namespace: string, name: string): Ref<ConfigMap> => ({
  resource: configMaps,
  namespace,
  name,
});
export const secret = (namespace: string, name: string): Ref<Secret> => ({ resource: secrets, namespace, name });
