import { buffer } from 'node:stream/consumers';
import { isTree } from '../../core/base/tree.js';
import { Client } from '../../core/kube/client.js';
import { resourcesOf } from '../../core/kube/discovery.js';
import { OUR_MANAGER } from '../../core/kube/managed-fields.js';
import { type Resource, isAtLeast, pathOf, namespaces, type Ref } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import { resourceOf } from '../../core/openshift/known-resources.js';
import { isLeaderLock } from '../../core/openshift/names.js';
import { metadataIn, type BodyMetadata } from '../../core/gateway/bodies.js';
import { type ApiRequest, queryOf, type ApiPath, failure } from '../../core/gateway/request.js';
import type { WriteFault, OperatorWrite } from '../../core/engine/fault-protocol.js';
import type { ProxiedRequest } from './proxy.js';

/** What an operator has made, or else changed while it installed itself. */
export interface Footprint {
  ref: Ref;
  /** Absent if the operator made it. */
  original?: KubeObject | undefined;
}

const VERBS: Record<string, OperatorWrite['verb'] | undefined> = {
  POST: 'create',
  PUT: 'update',
  PATCH: 'patch',
  DELETE: 'delete',
};
/** An object that changes more often than this is a heartbeat or in a loop, and no part of a repair. */
const MOST_PER_OBJECT = 8;
/** The text of kube-apiserver when etcd has no leader for a moment. */
const SERVER_ERROR = 'etcdserver: leader changed';

/** An operator's writes, and what a failing API server or a crash can do to one of them. */
export class OperatorWrites {
  /** Since `begin`. */
  stored: OperatorWrite[] = [];
  struckAt: number | undefined;
  wroteAt = 0;
  /** The same, but for a status that is only reworded. An operator whose operand does not answer does that at each retry. */
  changedAt = 0;
  /** The cluster's version just before the first of them, if that was asked for. */
  markedVersion: string | undefined;
  /** Only until the lab has settled is an object as the installer left it. */
  isInstalling: boolean;
  /** Until the operator is killed, its writes get no answer. */
  isBlocked = false;
  readonly footprints: Map<string, Footprint>;
  private fault: WriteFault | undefined;
  private marksVersion = false;
  private firstVersion = '';
  /** The latest write to each object. */
  private readonly latest = new Map<string, { ref: Ref; version: string; at: number }>();
  /** What each object's status last said, without its messages and times. */
  private readonly statuses = new Map<string, string>();
  private readonly resources = new Map<string, Resource>();

  constructor(
    /** An administrator's. */
    private readonly client: Client,
    private readonly crash: () => Promise<void>,
    /** The footprints from the lab that this one is a copy of. */
    footprints: Map<string, Footprint> | undefined,
  ) {
    this.isInstalling = !footprints;
    this.footprints = new Map(footprints);
  }

  async begin(fault: WriteFault | undefined, marksVersion: boolean): Promise<void> {
    this.firstVersion = await this.currentVersion();
    this.stored = [];
    this.wroteAt = Date.now();
    this.struckAt = this.markedVersion = undefined;
    this.fault = fault;
    this.marksVersion = marksVersion;
  }

  async pass(exchange: ProxiedRequest, path: ApiPath): Promise<void> {
    const write = await this.writeOf(exchange.request, path);
    if (this.isBlocked) return;
    if (!write) return exchange.relay(await exchange.send());
    const versionBefore = this.marksVersion && !this.markedVersion ? await this.currentVersion() : undefined;
    if (this.isInstalling && write.verb !== 'create' && !this.footprints.has(pathOf(write.ref)))
      this.footprints.set(pathOf(write.ref), { ref: write.ref, original: await this.client.get(write.ref) });

    if (this.isDue(write, 'error')) {
      this.strike();
      return exchange.answer(failure(500, 'InternalError', SERVER_ERROR));
    }
    // A conflict needs someone else's write, of which the operator then hears too.
    const isOvertaken = write.isConditional && this.isDue(write, 'conflict');
    const overtaking = { metadata: { annotations: { 'ocp-recovery.io/conflict': String(Date.now()) } } };
    if (isOvertaken) await this.client.patch(write.ref, overtaking, { query: { fieldManager: OUR_MANAGER } });

    const reply = await exchange.send();
    const body = await buffer(reply.body);
    if (isOvertaken && reply.status === 409) this.strike();
    const [crashes, isLost] = [this.isDue(write, 'crash'), this.isDue(write, 'lost reply')];
    const isStored = this.note(write, reply.status, metadataIn(body));
    if (this.isNews(write, isStored, body)) this.changedAt = Date.now();
    if (isStored && versionBefore && isAtLeast(this.markedVersion ?? versionBefore, versionBefore))
      this.markedVersion = versionBefore;
    if (!isStored || !(crashes || isLost)) return exchange.relay(reply, body);
    this.strike();
    if (crashes) await this.crash();
    exchange.drop();
  }

  made(): Ref[] {
    return [...this.footprints.values()].flatMap(({ ref, original }) => (original ? [] : ref));
  }

  writtenIn(lastMs: number): Ref[] {
    return [...this.latest.values()].flatMap(({ ref, at }) => (Date.now() - at <= lastMs ? ref : []));
  }

  private isNews({ ref, subresource }: OperatorWrite, isStored: boolean, reply: Buffer): boolean {
    if (subresource !== 'status' || reply.toString('latin1', 0, 1) !== '{') return isStored;
    const { status } = JSON.parse(reply.toString()) as { status?: unknown };
    // The status of an error is a word.
    if (!isTree(status)) return false;
    const meaning = JSON.stringify(status, (key, value: unknown) => (/^message$|Time$/.test(key) ? undefined : value));
    const isSame = this.statuses.get(pathOf(ref)) === meaning;
    this.statuses.set(pathOf(ref), meaning);
    return isStored && !isSame;
  }

  private isDue({ identity }: OperatorWrite, kind: WriteFault['kind']): boolean {
    const { fault } = this;
    if (fault?.kind !== kind || fault.identity !== identity) return false;
    return this.stored.filter((each) => each.identity === identity).length >= fault.earlier;
  }

  private strike(): void {
    this.fault = undefined;
    this.struckAt = this.stored.length;
    this.wroteAt = Date.now();
  }

  /** Returns whether it has changed anything. */
  private note(write: OperatorWrite, status: number, { name, resourceVersion = '' }: BodyMetadata): boolean {
    if (status >= 300) return false;
    const ref = write.verb === 'create' && name ? { ...write.ref, name } : write.ref;
    const key = pathOf(ref);
    const isOld =
      isAtLeast(this.latest.get(key)?.version, resourceVersion) || isAtLeast(this.firstVersion, resourceVersion);
    if (write.verb !== 'delete' && isOld) return false;
    this.latest.set(key, { ref, version: resourceVersion, at: Date.now() });
    if (status === 201 && !this.footprints.has(key)) this.footprints.set(key, { ref });
    if (this.stored.filter((each) => pathOf(each.ref) === key).length >= MOST_PER_OBJECT) return false;
    this.stored.push({ ...write, ref, isNew: status === 201 });
    this.wroteAt = Date.now();
    return true;
  }

  /** Undefined for a request that stores no one object. */
  private async writeOf(request: ApiRequest, path: ApiPath): Promise<OperatorWrite | undefined> {
    const { namespace, subresource } = path;
    const verb = VERBS[request.method];
    if (!verb || queryOf(request).has('dryRun') || ![undefined, 'status', 'scale'].includes(subresource))
      return undefined;
    const sent = verb === 'delete' ? {} : metadataIn(request.body);
    const name = path.name ?? (sent.name || (sent.generateName && `${sent.generateName}*`));
    const resource = await this.resourceAt(path);
    if (!name || !resource || isLeaderLock(name)) return undefined;
    const identity = [verb, resource.id, namespace, name.replace(/-[a-z]*\d[a-z\d]*/g, '-*'), subresource].join(' ');
    return {
      verb,
      ref: { resource, namespace, name },
      subresource,
      identity,
      isConditional: verb !== 'create' && Boolean(sent.resourceVersion),
    };
  }

  private async resourceAt({ apiVersion, plural }: ApiPath): Promise<Resource | undefined> {
    const key = `${apiVersion}/${plural}`;
    if (!this.resources.has(key))
      for (const { resource } of await resourcesOf(this.client, apiVersion, { retryFor: 0 }).catch(() => []))
        this.resources.set(`${apiVersion}/${resource.plural}`, resourceOf(apiVersion, resource.kind, resource.plural));
    return this.resources.get(key);
  }

  private async currentVersion(): Promise<string> {
    const list = await this.client.json<KubeObject>('GET', pathOf({ resource: namespaces }), undefined, {
      query: { limit: 1 },
    });
    return list.metadata.resourceVersion ?? '';
  }
}
