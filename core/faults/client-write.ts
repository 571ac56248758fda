import type { RequestOptions } from '../kube/client.js';
import type { KubeObject } from '../kube/types.js';

/** The server refuses a write unless the object's `field` has this value, however late the write is delivered. */
export interface Precondition {
  field: 'uid' | 'resourceVersion';
  value: string | undefined;
}

/**
 * The request that a client such as `oc` made for a patch or a creation. That request is what the server gets, since no
 * other means quite the same: a server-side apply also removes what its field manager had set before, for example.
 */
export interface ClientWrite {
  /** The field manager that the server will record. */
  manager: string;
  /** The object as a dry run of the request leaves it. */
  foresee(current: KubeObject | undefined): Promise<KubeObject>;
  send(precondition: Precondition | undefined, options: RequestOptions): Promise<KubeObject>;
}

/** Adds a precondition to a JSON patch, or to a body that is shaped like the object. */
export function withPrecondition(body: object, { field, value }: Precondition): object {
  if (!Array.isArray(body)) return { ...body, metadata: { ...(body as Partial<KubeObject>).metadata, [field]: value } };
  const path = `/metadata/${field}`;
  const operations = body as object[];
  return field === 'uid' ? [{ op: 'test', path, value }, ...operations] : [...operations, { op: 'add', path, value }];
}
