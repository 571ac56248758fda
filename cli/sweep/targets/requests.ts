import { requestsOf, type AuditEvent } from '../../../core/history/live/audit-log.js';
import { programOf } from '../../../core/kube/managed-fields.js';
import { groupOf, type Ref } from '../../../core/kube/resources.js';

const BY_NAME = ['create', 'update', 'patch', 'get'];

/** An object that was asked for by name, whether or not it exists. */
interface Requested {
  group: string;
  plural: string;
  namespace: string;
  name: string;
}

const keyOf = ({ group, plural, namespace, name }: Requested) => [group, plural, namespace, name].join(' ');

function requestedOf({ resource, namespace = '', name }: Ref): Requested {
  return { group: groupOf(resource.apiVersion), plural: resource.plural, namespace, name };
}

/** What an operator has asked of a lab's API server. */
export class Requests {
  /** The field managers that the server has made of its user agents. */
  readonly managers = new Set<string>();
  private readonly granted = new Set<string>();
  private readonly named = new Map<string, Requested>();
  private readonly places = new Set<string>();

  static async of(users: string[], auditLog: string | undefined): Promise<Requests> {
    const requests = new Requests();
    for (const user of users) for await (const event of requestsOf(user, auditLog)) requests.add(event);
    return requests;
  }

  /** Whether it has done this to that very object. `status` is any write of its status. */
  has(verb: 'create' | 'update' | 'patch' | 'get' | 'status', ref: Ref): boolean {
    return this.granted.has(`${verb} ${keyOf(requestedOf(ref))}`);
  }

  /** Whether it watches this object, if only among all of its kind. */
  watches(ref: Ref): boolean {
    return this.covers('watch', ref);
  }

  /** Whether it reads this object in any way. */
  reads(ref: Ref): boolean {
    return this.has('get', ref) || this.watches(ref) || this.covers('list', ref);
  }

  namespaces(): string[] {
    return [...this.places].filter(Boolean);
  }

  /** "resource namespace/name" of what it has asked for by name, apart from these objects. */
  besides(refs: Ref[]): string[] {
    const known = new Set(refs.map((ref) => keyOf(requestedOf(ref))));
    return [...this.named].flatMap(([key, { plural, namespace, name }]) =>
      known.has(key) ? [] : `${plural} ${namespace && `${namespace}/`}${name}`,
    );
  }

  private covers(verb: 'list' | 'watch', ref: Ref): boolean {
    const one = requestedOf(ref);
    const scopes = [one, { ...one, name: '' }, { ...one, namespace: '', name: '' }];
    return scopes.some((scope) => this.granted.has(`${verb} ${keyOf(scope)}`));
  }

  private add({ verb = '', objectRef = {}, responseStatus, userAgent = '' }: AuditEvent): void {
    const { apiGroup: group = '', resource: plural = '', namespace = '', name = '', subresource } = objectRef;
    if (!plural || plural === 'events' || (subresource && subresource !== 'status')) return;
    // The log puts a Namespace inside itself.
    const requested = { group, plural, namespace: plural === 'namespaces' ? '' : namespace, name };
    this.places.add(requested.namespace);
    if (name && BY_NAME.includes(verb)) this.named.set(keyOf(requested), requested);
    if ((responseStatus?.code ?? 200) >= 300) return;
    this.granted.add(`${subresource && verb !== 'get' ? 'status' : verb} ${keyOf(requested)}`);
    if (verb === 'create' || verb === 'update') this.managers.add(programOf(userAgent));
  }
}
