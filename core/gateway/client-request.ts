import { JSONParse, JSONStringify } from 'json-with-bigint';
import { isTree } from '../base/tree.js';
import { withPrecondition, type ClientWrite, type Precondition } from '../faults/client-write.js';
import { patched } from '../faults/fields.js';
import type { RequestOptions } from '../kube/client.js';
import type { Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { jsonOf, withName } from './bodies.js';
import { queryOf, withQuery, type ApiReply, type ApiRequest } from './request.js';
import { passedHeaders, type Upstream } from './upstream.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** No stored object has this version, so a request that is bound to it can only create. */
const ONLY_IF_ABSENT: Precondition = { field: 'resourceVersion', value: '1' };

/** A client's patch, replacement or creation. The server gets it as it came, but for a precondition. */
export class ClientRequest implements ClientWrite {
  readonly manager: string;
  /** The server's answer to the real request. */
  reply: ApiReply | undefined;
  private readonly isApply: boolean;
  private latestDryRun: KubeObject | undefined;
  private request: ApiRequest;

  constructor(
    request: ApiRequest,
    private readonly upstream: Upstream,
  ) {
    this.isApply = request.headers['content-type']?.includes('apply-patch') ?? false;
    // The server falls back on the user agent, which by then is ours.
    const [program] = request.headers['user-agent']?.split('/') ?? [];
    this.manager = queryOf(request).get('fieldManager') || program || 'unknown';
    this.request = this.isApply ? request : withQuery(request, { fieldManager: this.manager });
  }

  /** An error of the server's is thrown, as the client's answer. */
  async dryRun(): Promise<{ reply: ApiReply; object: KubeObject }> {
    const reply = await this.upstream.dryRun(this.request);
    this.latestDryRun = JSONParse(reply.body) as KubeObject;
    return { reply, object: this.latestDryRun };
  }

  /** The journal needs the name first, so an object with `generateName` gets the one that its dry run has drawn. */
  fixName(name: string): void {
    if (this.request.method === 'POST') this.request = withName(this.request, name);
  }

  async foresee(current: KubeObject | undefined): Promise<KubeObject> {
    const known = this.latestDryRun;
    const isCurrent = !current || known?.metadata.resourceVersion === current.metadata.resourceVersion;
    return known && isCurrent ? known : (await this.dryRun()).object;
  }

  async send(precondition: Precondition | undefined, options: RequestOptions): Promise<KubeObject> {
    const { method, url, headers } = this.request;
    let head = { status: 200, headers: {} };
    const body = await this.upstream.client.text(method, url, this.bodyWith(precondition), {
      ...options,
      contentType: headers['content-type'],
      onReply: (reply) => (head = { status: reply.statusCode ?? 200, headers: passedHeaders(reply) }),
    });
    this.reply = { ...head, body };
    return JSONParse(body) as KubeObject;
  }

  private bodyWith(given: Precondition | undefined): Uint8Array {
    const { body } = this.request;
    const json = jsonOf(this.request);
    const precondition = given ?? (this.isApply ? ONLY_IF_ABSENT : undefined);
    // The server copies what kubectl applies into this annotation, and would copy the precondition with it.
    const isQuoted = this.isApply && this.latestDryRun?.metadata.annotations?.[LAST_APPLIED] !== undefined;
    if (!precondition || isQuoted || !(isTree(json) || Array.isArray(json))) return body;
    return Buffer.from(JSONStringify(withPrecondition(json, precondition)));
  }
}

/** A request to the `scale` subresource is answered with a Scale. To the journal it is `patch` of the object itself. */
export function asPatchOfObject(request: ClientRequest, ref: Ref, patch: object, upstream: Upstream): ClientWrite {
  let before: KubeObject = { metadata: { name: ref.name } };
  const scaled = ({ metadata: { resourceVersion } }: KubeObject) =>
    patched(patched(before, patch), { metadata: { resourceVersion } });
  return {
    manager: request.manager,
    async foresee(current) {
      before = current ?? before;
      return scaled(await request.foresee(current));
    },
    async send(precondition, options) {
      const scale = await request.send(precondition, options);
      const stored = await upstream.client.get(ref);
      if (!before.kind && stored) before = stored;
      return stored && stored.metadata.resourceVersion === scale.metadata.resourceVersion ? stored : scaled(scale);
    },
  };
}
