import type {
  V1DaemonSetSpec,
  V1DaemonSetStatus,
  V1ServiceSpec,
  V1DeploymentSpec,
  V1DeploymentStatus,
  V1PodSpec,
  V1PodStatus,
} from '@kubernetes/client-node';

/** A client-node model as it is on the wire, where timestamps are strings. */
type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

/** A set of fields, as the server writes one: `f:NAME` is a field, `k:KEYS` and `v:VALUE` are items, and `.` is the whole. */
export interface FieldSet {
  [step: string]: FieldSet | undefined;
}

export interface ManagedFields {
  manager?: string;
  operation?: string;
  subresource?: string;
  time?: string;
  fieldsV1?: FieldSet;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string; controller?: boolean }[];
  managedFields?: ManagedFields[];
}

export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: Metadata;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
  /** Not the server's. A history sets this on a condition that is bad even in the undisturbed lab, and nothing judges it. */
  isLeftOut?: boolean;
}

export interface ConfigMap extends KubeObject {
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
  immutable?: boolean;
}

export interface Secret extends KubeObject {
  type?: string;
  /** Base64. */
  data?: Record<string, string>;
  immutable?: boolean;
}

export interface Pod extends KubeObject {
  spec?: Wire<V1PodSpec>;
  status?: Wire<V1PodStatus>;
}

export interface Deployment extends KubeObject {
  spec?: Wire<V1DeploymentSpec>;
  status?: Wire<V1DeploymentStatus>;
}

export interface DaemonSet extends KubeObject {
  spec?: Wire<V1DaemonSetSpec>;
  status?: Wire<V1DaemonSetStatus>;
}

export interface Service extends KubeObject {
  spec?: Wire<V1ServiceSpec>;
}

export interface Namespace extends KubeObject {
  status?: { phase?: string };
}

export interface ClusterNode extends KubeObject {
  spec?: { unschedulable?: boolean };
  status?: { conditions?: Condition[]; nodeInfo?: { bootID?: string } };
}

export interface Lease extends KubeObject {
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number; acquireTime?: string; renewTime?: string };
}

export interface KubeEvent extends KubeObject {
  type?: string;
  reason?: string;
  message?: string;
  count?: number;
  firstTimestamp?: string | null;
  lastTimestamp?: string | null;
  involvedObject?: { apiVersion?: string; kind?: string; namespace?: string; name?: string; uid?: string };
  source?: { component?: string };
}
