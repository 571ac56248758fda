import { JSONStringify } from 'json-with-bigint';
import { isDeepStrictEqual } from 'node:util';
import { InputError, messageOf } from '../base/errors.js';
import { valueAt, withValueAt } from '../base/tree.js';
import { Stop } from '../base/verdict.js';
import type { Driver } from '../engine/driver.js';
import type { Action } from '../faults/action.js';
import type { ClientWrite } from '../faults/client-write.js';
import { refuseHarm } from '../faults/harm.js';
import { nameRequest, type PassedRequest } from '../faults/kinds/request.js';
import { Vanished, type Receipt } from '../faults/receipt.js';
import { NoUndo } from '../faults/remedy.js';
import { resourcesOf, type Served } from '../kube/discovery.js';
import { ApiError, ConnectionError, ignoring } from '../kube/errors.js';
import { describeRef, groupOf, namespaces, pathOf, type Ref, type Scope } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { resourceOf } from '../openshift/known-resources.js';
import { objectToCreate, patchBetween, plainPatchOf, withoutMadeUpValues } from './actions.js';
import { deletionOf, type Deletion } from './bodies.js';
import { asPatchOfObject, ClientRequest } from './client-request.js';
import { learnFrom } from './learn.js';
import type { GatewayDecision } from './messages.js';
import { failure, jsonReply, parsePath, queryOf, refusal, STREAMS, type ApiReply, type ApiRequest } from './request.js';
import { Answered, Upstream } from './upstream.js';

/** An operator that keeps writing may get in between our reading an object and the dry run. */
const ATTEMPTS = 20;
/** A project is a view of a namespace, and its API is not known to heed a dry run. */
const WITHOUT_DRY_RUN = ['project.openshift.io'];

/** `kubectl debug` adds an ephemeral container to a pod, and runs its command there. */
const INTO_CONTAINERS = [...STREAMS, 'ephemeralcontainers'];

export interface WriteListener {
  /** Called before the client hears of it. A dry run has no receipt. */
  onWrite?: (action: Action, receipt: Receipt | undefined) => void;
  /** A request that has no action, such as that of `oc exec`, is about to be sent on. */
  onPass?: (title: string, ref: Ref | undefined) => void;
  onRefusal?: (why: string) => void;
  /** How the user allows what has no undo. */
  howToAllow?: string;
}

/** Has the engine admit and journal each write of a client, and gives the client the server's reply. */
export class WriteHandler {
  private readonly upstream: Upstream;
  private readonly served = new Map<string, Served[]>();

  constructor(
    private readonly driver: Driver,
    private readonly listener: WriteListener,
  ) {
    this.upstream = new Upstream(driver.relay.client, driver.relay.stopped);
  }

  /** Never throws. */
  async decide(request: ApiRequest): Promise<GatewayDecision> {
    const decision = await this.route(request).catch((error: unknown) => this.replyTo(error));
    if (decision !== 'forward') learnFrom(decision.body, this.driver.hidden);
    return decision;
  }

  close(): void {
    this.upstream.close();
  }

  private replyTo(error: unknown): ApiReply {
    if (error instanceof Answered) return error.reply;
    const message = messageOf(error);
    if (error instanceof Vanished) return failure(404, 'NotFound', message);
    if (error instanceof ApiError && error.body.startsWith('{')) return jsonReply(error.status, error.body);
    if (error instanceof ApiError) return failure(error.status || 502, '', message.replace(/^.*? answered \d+: /, ''));
    if (error instanceof ConnectionError) return failure(503, 'ServiceUnavailable', message);
    const why = message.replace(/Pass \{ irreversible: true \}.*$/, this.howToAllow());
    this.listener.onRefusal?.(why);
    return error instanceof InputError || error instanceof Stop ? refusal(why) : failure(500, 'InternalError', why);
  }

  private howToAllow(): string {
    return this.listener.howToAllow ?? 'To allow it, declare the scenario irreversible.';
  }

  private async route(request: ApiRequest): Promise<GatewayDecision> {
    const { method } = request;
    const path = parsePath(request.url);
    if (!path)
      throw new InputError(`${method} ${request.url.split('?')[0]} is about no object, so it cannot be journalled.`);
    const { apiVersion, plural, namespace, name, subresource } = path;
    const served = await this.find(apiVersion, plural);
    if (!served || (served.namespaced ? namespace === undefined : namespace !== undefined))
      return failure(404, 'NotFound', 'the server could not find the requested resource');
    const scope = { resource: resourceOf(apiVersion, served.resource.kind, plural), namespace };
    const ref = name === undefined ? undefined : { ...scope, name };

    const isStored = ['get', 'watch'].every((verb) => served.verbs.includes(verb));
    if (isStored && !WITHOUT_DRY_RUN.includes(groupOf(apiVersion)) && request.headers.upgrade === undefined) {
      if (method === 'DELETE' && !subresource) {
        const deletion = deletionOf(request, false);
        return ref ? this.delete(ref, deletion, false) : this.deleteAll(scope, request, deletion);
      }
      if (method === 'POST' && ref && subresource === 'eviction')
        return this.delete(ref, deletionOf(request, true), true);
      const isCreation = method === 'POST' && !ref;
      const isUpdate = ['PUT', 'PATCH'].includes(method) && ref && [undefined, 'status', 'scale'].includes(subresource);
      if ((isCreation || isUpdate) && queryOf(request).has('dryRun')) return this.upstream.dryRun(request);
      if (isCreation) return this.create(scope, request);
      if (isUpdate)
        return subresource === 'scale' ? this.scale(ref, request) : this.update(ref, request, subresource === 'status');
    }
    // Deleting a project deletes its namespace.
    if (method === 'DELETE' && ref?.resource.kind === 'Project')
      return this.delete({ resource: namespaces, name: ref.name }, deletionOf(request, false), false);
    const operation = subresource ?? method;
    const irreversible = !INTO_CONTAINERS.includes(operation);
    return this.letPass({ verb: 'request', operation, resource: served.resource.id, ref, irreversible });
  }

  /** A script may define a kind and use it at once, so one that is missing is asked for again. */
  private async find(apiVersion: string, plural: string): Promise<Served | undefined> {
    const lookUp = () => this.served.get(apiVersion)?.find(({ resource }) => resource.plural === plural);
    if (!lookUp()) this.served.set(apiVersion, await resourcesOf(this.driver.relay.client, apiVersion));
    return lookUp();
  }

  private async letPass(fault: PassedRequest): Promise<GatewayDecision> {
    const { relay } = this.driver;
    const { ref } = fault;
    const name = nameRequest(fault);
    if (ref) refuseHarm({ verb: 'patch', ref, patch: {} });
    if (fault.irreversible && !relay.mayBeIrreversible)
      throw new InputError(`${name} has no undo. ${this.howToAllow()}`);
    await relay.letPass(fault);
    if (relay.isDryRun) return refusal(`${name} has no dry run.`);
    this.listener.onPass?.(name, ref);
    return 'forward';
  }

  /** Sends it as irreversible only if it has no undo, and that is allowed. */
  private async send(action: Action, clientWrite?: ClientWrite): Promise<Receipt | undefined> {
    const { relay } = this.driver;
    try {
      const receipt = await relay.send(action, clientWrite);
      this.listener.onWrite?.(action, receipt);
      return receipt;
    } catch (error) {
      const hasNoUndo = error instanceof NoUndo || (error instanceof InputError && error.cause instanceof NoUndo);
      if (!hasNoUndo || action.irreversible || !relay.mayBeIrreversible) throw error;
      return this.send({ ...action, irreversible: true }, clientWrite);
    }
  }

  private async create(scope: Scope, request: ApiRequest): Promise<ApiReply> {
    const own = new ClientRequest(request, this.upstream);
    const { reply: dryRun, object: foreseen } = await own.dryRun();
    if (foreseen.kind === 'Secret') this.driver.hidden.learn(foreseen);
    const ref = { ...scope, name: foreseen.metadata.name };
    own.fixName(ref.name);
    const receipt = await this.send({ verb: 'create', ref, object: objectToCreate(request, foreseen) }, own);
    return own.reply ?? withObject(dryRun, receipt?.reply);
  }

  private async update(ref: Ref, request: ApiRequest, isStatus: boolean): Promise<ApiReply> {
    const { relay, hidden } = this.driver;
    const own = new ClientRequest(request, this.upstream);
    const actionOf = (patch: object): Action => ({
      verb: 'patch',
      ref,
      patch,
      subresource: isStatus ? 'status' : undefined,
    });
    const plain = relay.isDryRun ? undefined : plainPatchOf(request, ref);
    if (plain) {
      const receipt = await this.send(actionOf(plain), own).catch(async (error: unknown) => {
        // The server says best that an object is missing.
        if (error instanceof Vanished) await own.dryRun();
        throw error;
      });
      return own.reply ?? jsonReply(200, JSONStringify(receipt?.after));
    }

    await relay.prepare(actionOf({}));
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const current = await relay.client.get(ref);
      const { reply: dryRun, object: foreseen } = await own.dryRun();
      if (dryRun.status === 201) {
        // Someone else may be quicker to create it.
        const created = await this.create(ref, request).catch(ignoring(409));
        if (created) return created;
      }
      if (!current || current.metadata.resourceVersion !== foreseen.metadata.resourceVersion) continue;
      hidden.learn(current);
      if (foreseen.kind === 'Secret') hidden.learn(foreseen);
      if (isDeepStrictEqual(current, foreseen)) return dryRun;
      const patch = patchBetween(current, withoutMadeUpValues(request, foreseen, current));
      const receipt = await this.send(actionOf(patch), own);
      return own.reply ?? withObject(dryRun, receipt?.after);
    }
    return failure(409, 'Conflict', `${describeRef(ref)} keeps being changed by someone else`);
  }

  private async scale(ref: Ref, request: ApiRequest): Promise<ApiReply> {
    const own = new ClientRequest(request, this.upstream);
    const { reply: dryRun, object: scale } = await own.dryRun();
    const patch = withValueAt({}, await this.replicasPathOf(ref), valueAt(scale, ['spec', 'replicas']) ?? 0);
    await this.send({ verb: 'patch', ref, patch }, asPatchOfObject(own, ref, patch, this.upstream));
    return own.reply ?? dryRun;
  }

  /** A custom resource may keep its number of replicas anywhere. */
  private async replicasPathOf({ resource: { apiVersion, id } }: Ref): Promise<string[]> {
    const definitions = resourceOf('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
    const definition = id.includes('.')
      ? await this.driver.relay.client.get({ resource: definitions, name: id })
      : undefined;
    const versions = (valueAt(definition, ['spec', 'versions']) ?? []) as { name: string }[];
    const version = versions.find(({ name }) => apiVersion.endsWith(`/${name}`));
    const path = valueAt(version, ['subresources', 'scale', 'specReplicasPath']);
    return typeof path === 'string' ? path.split('.').slice(1) : ['spec', 'replicas'];
  }

  private async delete(ref: Ref, { options, preconditions, isDryRun }: Deletion, evicts: boolean): Promise<ApiReply> {
    const deleteOptions = { ...options, preconditions, dryRun: ['All'] };
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: ref.name }, deleteOptions };
    const dryRun = await (evicts
      ? this.upstream.ask('POST', `${pathOf(ref)}/eviction`, eviction)
      : this.upstream.ask('DELETE', pathOf(ref), deleteOptions));
    if (isDryRun) return dryRun;
    // Some kinds, such as Jobs, orphan their dependents unless the client says otherwise.
    const finalizers = valueAt(JSON.parse(dryRun.body), ['metadata', 'finalizers']);
    const byDefault = Array.isArray(finalizers) && finalizers.includes('orphan') ? 'Orphan' : undefined;
    const propagationPolicy = options.propagationPolicy ?? byDefault;
    const receipt = await this.send({ verb: 'delete', ref, options: { ...options, propagationPolicy }, evicts });
    if (receipt) return withObject(dryRun, receipt.reply);
    // `oc delete` waits until the UID in this reply is gone, which in a dry run the true one never is.
    const status = { kind: 'Status', apiVersion: 'v1', status: 'Success', details: { name: ref.name, uid: 'dry-run' } };
    return jsonReply(dryRun.status, JSON.stringify(status));
  }

  private async deleteAll(scope: Scope, request: ApiRequest, deletion: Deletion): Promise<ApiReply> {
    const query = [...queryOf(request)].filter(([key]) => key === 'labelSelector' || key === 'fieldSelector');
    const list = await this.upstream.ask('GET', `${pathOf(scope)}?${new URLSearchParams(query).toString()}`);
    for (const { metadata } of (JSON.parse(list.body) as { items: KubeObject[] | null }).items ?? []) {
      await this.delete({ ...scope, name: metadata.name }, deletion, false).catch((error: unknown) => {
        // One deletion may take another object with it.
        if (!(error instanceof Vanished) && !(error instanceof Answered && error.reply.status === 404)) throw error;
      });
    }
    return list;
  }
}

/** For a write whose own reply was lost. In a dry run there is no object. */
function withObject(dryRun: ApiReply, object: object | undefined): ApiReply {
  return object ? { ...dryRun, body: JSONStringify(object) } : dryRun;
}
