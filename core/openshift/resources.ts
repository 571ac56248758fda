import { resource } from '../kube/resources.js';
import type { Condition, KubeObject } from '../kube/types.js';

export interface WithConditions extends KubeObject {
  status?: { conditions?: Condition[]; observedGeneration?: number };
}

export interface NodeStatus {
  nodeName: string;
  /** Zero is often left out. */
  currentRevision?: number;
  targetRevision?: number;
}

/** The object named "cluster" through which an operator is configured and reports. */
export interface OperatorConfig extends KubeObject {
  spec?: { managementState?: string; operatorLogLevel?: string };
  status?: {
    conditions?: Condition[];
    observedGeneration?: number;
    latestAvailableRevision?: number;
    nodeStatuses?: NodeStatus[];
  };
}

export interface ClusterVersion extends KubeObject {
  spec?: {
    clusterID?: string;
    overrides?: { kind?: string; namespace?: string; name?: string; unmanaged?: boolean }[];
  };
  status?: {
    conditions?: Condition[];
    desired?: { version?: string };
    history?: { state?: string; version?: string; startedTime?: string; completionTime?: string | null }[];
  };
}

export interface Infrastructure extends KubeObject {
  status?: {
    infrastructureName?: string;
    platform?: string;
    controlPlaneTopology?: string;
    platformStatus?: { type?: string; aws?: { resourceTags?: { key: string }[] } };
  };
}

export interface ApiServerConfig extends KubeObject {
  spec?: { encryption?: { type?: string } };
}

export interface AuthenticationConfig extends KubeObject {
  spec?: { serviceAccountIssuer?: string };
}

const CONFIG = 'config.openshift.io/v1';

export const apiServers = resource<ApiServerConfig>(CONFIG, 'APIServer');
export const clusterOperators = resource<WithConditions>(CONFIG, 'ClusterOperator');
export const clusterVersions = resource<ClusterVersion>(CONFIG, 'ClusterVersion');
export const infrastructures = resource<Infrastructure>(CONFIG, 'Infrastructure');
export const machineConfigPools = resource<WithConditions>(
  'machineconfiguration.openshift.io/v1',
  'MachineConfigPool',
  'machineconfigpools',
  'machineconfigpools.machineconfiguration.openshift.io',
);
export const hostedClusters = resource<WithConditions>('hypershift.openshift.io/v1beta1', 'HostedCluster');
/** Two API groups have a resource of this name. */
export const authentications = resource<AuthenticationConfig>(
  CONFIG,
  'Authentication',
  'authentications',
  'authentications.config.openshift.io',
);

export const apiServerConfig = { resource: apiServers, name: 'cluster' };
export const clusterVersion = { resource: clusterVersions, name: 'version' };

export function conditionOf(object: WithConditions | undefined, type: string): Condition | undefined {
  return object?.status?.conditions?.find((condition) => condition.type === type);
}

/** The message is kept whole. Each controller puts its own words in front, so the cause comes last. */
export function describeCondition({ type, status, reason, message }: Condition): string {
  const words = (message ?? '').trim().replace(/\s+/g, ' ');
  return `${type}=${status}${reason ? ` (${reason})` : ''}${words ? `: ${words}` : ''}`;
}

/** All but those that are bad even in the undisturbed lab. */
export function judgedConditions(object: WithConditions | undefined): Condition[] {
  return object?.status?.conditions?.filter(({ isLeftOut }) => !isLeftOut) ?? [];
}

/** What makes a ClusterOperator unhealthy. Unknown, and Progressing, occur on healthy clusters. */
export function unhealthyConditions(clusterOperator: WithConditions): Condition[] {
  return judgedConditions(clusterOperator).filter(
    ({ type, status }) => (type === 'Degraded' && status === 'True') || (type === 'Available' && status === 'False'),
  );
}

export function degradedConditions(config: WithConditions | undefined): Condition[] {
  return judgedConditions(config).filter(({ type, status }) => type.endsWith('Degraded') && status === 'True');
}
