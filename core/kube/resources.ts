import type {
  ClusterNode,
  ConfigMap,
  DaemonSet,
  Deployment,
  KubeEvent,
  KubeObject,
  Lease,
  Namespace,
  Pod,
  Secret,
  Service,
} from './types.js';

/** A kind of API object. `T` is the shape of its objects. */
export interface Resource<T extends KubeObject = KubeObject> {
  apiVersion: string;
  kind: string;
  plural: string;
  /** The resource's name in recordings and in `oc` commands. */
  id: string;
  /** Never set: it only carries `T`. */
  readonly shape?: T;
}

/** All objects of one resource in one namespace, or in the cluster. */
export interface Scope<T extends KubeObject = KubeObject> {
  resource: Resource<T>;
  namespace?: string | undefined;
}

/** One object. */
export interface Ref<T extends KubeObject = KubeObject> extends Scope<T> {
  name: string;
}

export function resource<T extends KubeObject = KubeObject>(
  apiVersion: string,
  kind: string,
  plural = `${kind.toLowerCase()}s`,
  id = plural,
): Resource<T> {
  return { apiVersion, kind, plural, id };
}

export const configMaps = resource<ConfigMap>('v1', 'ConfigMap');
export const daemonSets = resource<DaemonSet>('apps/v1', 'DaemonSet');
export const deployments = resource<Deployment>('apps/v1', 'Deployment');
export const events = resource<KubeEvent>('v1', 'Event');
export const leases = resource<Lease>('coordination.k8s.io/v1', 'Lease');
export const namespaces = resource<Namespace>('v1', 'Namespace');
export const nodes = resource<ClusterNode>('v1', 'Node');
export const pods = resource<Pod>('v1', 'Pod');
export const secrets = resource<Secret>('v1', 'Secret');
export const services = resource<Service>('v1', 'Service');

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function apiRoot(apiVersion: string): string {
  return groupOf(apiVersion) ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

export function pathOf(target: Scope | Ref): string {
  const namespace = target.namespace ? `/namespaces/${encodeURIComponent(target.namespace)}` : '';
  const name = 'name' in target ? `/${encodeURIComponent(target.name)}` : '';
  return `${apiRoot(target.resource.apiVersion)}${namespace}/${target.resource.plural}${name}`;
}

/** "Secret some-namespace/some-name", as findings name an object. */
export function describeObject({ kind, namespace, name }: { kind: string } & Omit<Ref, 'resource'>): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function describeRef({ resource, namespace, name }: Ref): string {
  return describeObject({ kind: resource.kind, namespace, name });
}

export function isSameScope(a: Scope, b: Scope): boolean {
  return a.resource.id === b.resource.id && a.namespace === b.namespace;
}

export function describeScope({ resource, namespace }: Scope): string {
  return `${resource.kind}s${namespace ? ` in ${namespace}` : ''}`;
}

/** Whether `version` is no older than `other`. Both must be resourceVersions of one resource. */
export function isAtLeast(version: string | undefined, other: string | undefined): boolean {
  const [a, b] = [version ?? '', other ?? ''];
  return a.length === b.length ? a >= b : a.length > b.length;
}

/** What `cluster.object()` takes to find it. */
export function locatorOf({ resource: { apiVersion, kind }, namespace, name }: Ref) {
  return { apiVersion, kind, namespace, name };
}
