import { text } from 'node:stream/consumers';
import { JSONParse, JSONStringify } from 'json-with-bigint';
import { InputError, messageOf } from '../base/errors.js';
import { valueAt, withValueAt } from '../base/tree.js';
import { Stop } from '../base/verdict.js';
import type { Action } from '../faults/action.js';
import { refuseHarm } from '../faults/harm.js';
import { Vanished, type Receipt } from '../faults/receipt.js';
import { NoUndo } from '../faults/remedy.js';
import type { Driver } from '../engine/driver.js';
import { resourcesOf, type Served } from '../kube/discovery.js';
import { ApiError, ConnectionError } from '../kube/errors.js';
import { OUR_MANAGER } from '../kube/managed-fields.js';
import { describeRef, groupOf, namespaces, pathOf, pods, type Ref, type Scope } from '../kube/resources.js';
import { Transport } from '../kube/transport.js';
import type { KubeObject } from '../kube/types.js';
import { resourceOf } from '../openshift/known-resources.js';
import { isDebugPod, objectToCreate, patchBetween, plainPatchOf } from './actions.js';
import { deletionOf, type Deletion } from './bodies.js';
import { learnFrom } from './learn.js';
import type { GatewayDecision } from './messages.js';
import { failure, jsonReply, parsePath, queryOf, refusal, type ApiRequest, type ApiReply } from './request.js';
import { forward } from './upstream.js';

/** An operator that keeps writing may get in between our reading an object and the dry run. */
const ATTEMPTS = 20;
/** A project is a view of a namespace, and its API is not known to heed a dry run. */
const WITHOUT_DRY_RUN = ['project.openshift.io'];

export interface WriteListener {
  /** Called before the client hears of it. A dry run has no receipt. */
  onWrite?: (action: Action, receipt: Receipt | undefined) => void;
  /** A request that has no action, such as that of `oc exec`, is about to be sent on. */
  onPass?: (title: string, ref: Ref | undefined) => void;
  onRefusal?: (why: string) => void;
  /** How the user allows what has no undo. */
  howToAllow?: string;
}

/** The server's own answer, which ends the work on a request. */
class Answered extends Error {
  constructor(readonly reply: ApiReply) {
    super(`The server answered ${reply.status}.`);
  }
}

/** Turns each write of a client into the engine's actions, and their outcome into the server's reply. */
export class WriteHandler {
  private readonly transport: Transport;
  private readonly served = new Map<string, Served[]>();

  constructor(
    private readonly driver: Driver,
    private readonly listener: WriteListener,
  ) {
    this.transport = new Transport(driver.relay.client.connection);
  }

  /** Never throws. */
  async decide(request: ApiRequest): Promise<GatewayDecision> {
    const decision = await this.route(request).catch((error: unknown) => this.replyTo(error));
    if (decision !== 'forward') learnFrom(decision.body, this.driver.hidden);
    return decision;
  }

  close(): void {
    this.transport.close();
  }

  private replyTo(error: unknown): ApiReply {
    if (error instanceof Answered) return error.reply;
    const message = messageOf(error);
    if (error instanceof Vanished) return failure(404, 'NotFound', message);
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
      if ((isCreation || isUpdate) && queryOf(request).has('dryRun')) return this.dryRun(request);
      if (isCreation) return this.create(scope, request, await this.dryRun(request));
      if (isUpdate)
        return subresource === 'scale' ? this.scale(ref, request) : this.update(ref, request, subresource === 'status');
    }
    // Deleting a project deletes its namespace.
    if (method === 'DELETE' && ref?.resource.kind === 'Project')
      return this.delete({ resource: namespaces, name: ref.name }, deletionOf(request, false), false);
    const what = ref ? describeRef(ref) : served.resource.id;
    return this.letPass(`${subresource ?? method} of ${what}`, ref);
  }

  /** A script may define a kind and use it at once, so one that is missing is asked for again. */
  private async find(apiVersion: string, plural: string): Promise<Served | undefined> {
    const lookUp = () => this.served.get(apiVersion)?.find(({ resource }) => resource.plural === plural);
    if (!lookUp()) this.served.set(apiVersion, await resourcesOf(this.driver.relay.client, apiVersion));
    return lookUp();
  }

  private async letPass(what: string, ref: Ref | undefined): Promise<GatewayDecision> {
    const { relay } = this.driver;
    if (ref) refuseHarm({ verb: 'patch', ref, patch: {} });
    if (!relay.mayBeIrreversible) throw new InputError(`The ${what} has no undo. ${this.howToAllow()}`);
    await relay.letPass(`The ${what}`, ref);
    if (relay.isDryRun) return refusal(`The ${what} has no dry run.`);
    this.listener.onPass?.(`The ${what}`, ref);
    return 'forward';
  }

  private async exchange(request: ApiRequest): Promise<ApiReply> {
    const { relay, deadlines } = this.driver;
    const signal = AbortSignal.any([relay.stopped, AbortSignal.timeout(deadlines.request)]);
    const response = await forward(this.transport, request, signal);
    const { 'content-type': type, warning, 'retry-after': retryAfter } = response.headers;
    const headers = { 'content-type': type, warning, 'retry-after': retryAfter };
    return { status: response.statusCode ?? 502, headers, body: await text(response) };
  }

  /** As `exchange`, in JSON. An error of the server's is the client's answer. */
  private async ask(method: string, url: string, body?: object): Promise<ApiReply> {
    const bytes = Buffer.from(body ? JSONStringify(body) : '');
    return accepted(await this.exchange({ method, url, headers: {}, body: bytes }));
  }

  private async dryRun(request: ApiRequest): Promise<ApiReply> {
    const query = queryOf(request);
    query.set('dryRun', 'All');
    const send = () => {
      const url = `${request.url.split('?')[0]}?${query.toString()}`;
      return this.exchange({ ...request, url, headers: { 'content-type': request.headers['content-type'] } });
    };
    const reply = await send();
    // What the client has applied before is stored under our name, and is no conflict.
    const rivals = [...reply.body.matchAll(/conflicts? with \\"(.*?)\\"/g)].map(([, manager]) => manager);
    if (reply.status !== 409 || rivals.length === 0 || rivals.some((manager) => manager !== OUR_MANAGER))
      return accepted(reply);
    query.set('force', 'true');
    return accepted(await send());
  }

  /** Sends it as irreversible only if it has no undo, and that is allowed. */
  private async send(action: Action): Promise<Receipt | undefined> {
    const { relay } = this.driver;
    try {
      const receipt = await relay.send(action);
      this.listener.onWrite?.(action, receipt);
      return receipt;
    } catch (error) {
      const hasNoUndo = error instanceof NoUndo || (error instanceof InputError && error.cause instanceof NoUndo);
      if (!hasNoUndo || action.irreversible || !relay.mayBeIrreversible) throw error;
      return this.send({ ...action, irreversible: true });
    }
  }

  private async create(scope: Scope, request: ApiRequest, dryRun: ApiReply): Promise<ApiReply> {
    const foreseen = JSONParse(dryRun.body) as KubeObject;
    if (foreseen.kind === 'Secret') this.driver.hidden.learn(foreseen);
    const ref = { ...scope, name: foreseen.metadata.name };
    const action: Action = { verb: 'create', ref, object: objectToCreate(request, foreseen) };
    if (scope.resource.id === pods.id && isDebugPod(foreseen) && !this.driver.relay.mayBeIrreversible)
      throw new NoUndo(action, 'what a debug pod does stays done');
    const receipt = await this.send(action);
    return receipt?.reply ? { ...dryRun, body: JSONStringify(receipt.reply) } : dryRun;
  }

  private async update(ref: Ref, request: ApiRequest, isStatus: boolean): Promise<ApiReply> {
    const { relay, hidden } = this.driver;
    const actionOf = (patch: object): Action => ({
      verb: 'patch',
      ref,
      patch,
      subresource: isStatus ? 'status' : undefined,
    });
    const plain = relay.isDryRun ? undefined : plainPatchOf(request, ref);
    if (plain) {
      const receipt = await this.send(actionOf(plain)).catch(async (error: unknown) => {
        // The server says best what is wrong with a request.
        if (error instanceof ApiError || error instanceof Vanished) await this.dryRun(request);
        throw error;
      });
      return jsonReply(200, JSONStringify(receipt?.after));
    }

    await relay.prepare(actionOf({}));
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const current = await relay.client.get(ref);
      const dryRun = await this.dryRun(request);
      if (dryRun.status === 201) return this.create(ref, request, dryRun);
      const foreseen = JSONParse(dryRun.body) as KubeObject;
      if (!current || current.metadata.resourceVersion !== foreseen.metadata.resourceVersion) continue;
      hidden.learn(current);
      if (foreseen.kind === 'Secret') hidden.learn(foreseen);
      const patch = patchBetween(current, foreseen);
      const receipt = patch.length > 0 ? await this.send(actionOf(patch)) : undefined;
      return receipt?.after ? { ...dryRun, body: JSONStringify(receipt.after) } : dryRun;
    }
    return failure(409, 'Conflict', `${describeRef(ref)} keeps being changed by someone else`);
  }

  private async scale(ref: Ref, request: ApiRequest): Promise<ApiReply> {
    const dryRun = await this.dryRun(request);
    const replicas = valueAt(JSON.parse(dryRun.body), ['spec', 'replicas']) ?? 0;
    const patch = withValueAt({}, await this.replicasPathOf(ref), replicas);
    return (await this.send({ verb: 'patch', ref, patch })) ? this.ask('GET', `${pathOf(ref)}/scale`) : dryRun;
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
      ? this.ask('POST', `${pathOf(ref)}/eviction`, eviction)
      : this.ask('DELETE', pathOf(ref), deleteOptions));
    if (isDryRun) return dryRun;
    const receipt = await this.send({ verb: 'delete', ref, options, evicts });
    if (receipt) return receipt.reply ? { ...dryRun, body: JSONStringify(receipt.reply) } : dryRun;
    // `oc delete` waits until the UID in this reply is gone, which in a dry run the true one never is.
    const status = { kind: 'Status', apiVersion: 'v1', status: 'Success', details: { name: ref.name, uid: 'dry-run' } };
    return jsonReply(dryRun.status, JSON.stringify(status));
  }

  private async deleteAll(scope: Scope, request: ApiRequest, deletion: Deletion): Promise<ApiReply> {
    const query = [...queryOf(request)].filter(([key]) => key === 'labelSelector' || key === 'fieldSelector');
    const list = await this.ask('GET', `${pathOf(scope)}?${new URLSearchParams(query).toString()}`);
    for (const { metadata } of (JSON.parse(list.body) as { items: KubeObject[] | null }).items ?? []) {
      await this.delete({ ...scope, name: metadata.name }, deletion, false).catch((error: unknown) => {
        // One deletion may take another object with it.
        if (!(error instanceof Vanished) && !(error instanceof Answered && error.reply.status === 404)) throw error;
      });
    }
    return list;
  }
}

function accepted(reply: ApiReply): ApiReply {
  if (reply.status >= 300) throw new Answered(reply);
  return reply;
}
