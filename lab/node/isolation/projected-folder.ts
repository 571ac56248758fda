import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathOf } from '../../../core/kube/resources.js';
import type { Pod } from '../../../core/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { serviceAccounts } from '../../api/resources.js';
import { projectionsOf, valuesOf, type PodVolume, type Projection } from '../volumes.js';
import { podField } from './environment.js';

type TokenProjection = NonNullable<Projection['serviceAccountToken']>;

/** A kubelet renews a token after this share of its life. */
const TOKEN_RENEWAL = 0.8;

/** The files of one volume that the API fills: from ConfigMaps, Secrets, the pod's fields and its token. */
export class ProjectedFolder {
  private written = new Map<string, Buffer>();
  private readonly tokens = new Map<string, { token: Buffer; renewAt: number }>();

  constructor(
    private readonly cluster: LabApi,
    private readonly pod: Pod,
    private readonly volume: PodVolume,
    readonly path: string,
  ) {
    mkdirSync(path, { recursive: true });
  }

  /** Brings the files up to date. While a required source is missing, they stay as they are. */
  async refresh(): Promise<void> {
    const files = new Map<string, Buffer>();
    for (const projection of projectionsOf(this.volume)) {
      const part = await this.filesOf(projection);
      if (!part) return;
      for (const [name, content] of part) files.set(name, content);
    }
    const { configMap, secret, projected, downwardAPI } = this.volume;
    const mode = (configMap ?? secret ?? projected ?? downwardAPI)?.defaultMode ?? 0o644;
    for (const name of this.written.keys()) if (!files.has(name)) rmSync(join(this.path, name), { force: true });
    for (const [name, content] of files) {
      if (this.written.get(name)?.equals(content)) continue;
      const [draft, file] = [`${this.path}.draft`, join(this.path, name)];
      mkdirSync(dirname(file), { recursive: true });
      // The container's user is the file's owner, whatever the mode was meant for.
      writeFileSync(draft, content, { mode: mode | 0o400 });
      renameSync(draft, file);
    }
    this.written = files;
  }

  private async filesOf(projection: Projection): Promise<Iterable<readonly [string, Buffer]> | undefined> {
    const { serviceAccountToken, downwardAPI, configMap, secret } = projection;
    if (serviceAccountToken) return [[serviceAccountToken.path, await this.token(serviceAccountToken)]];
    if (downwardAPI) {
      return (downwardAPI.items ?? []).map(({ path, fieldRef }) => [
        path,
        Buffer.from(podField(this.pod, fieldRef?.fieldPath ?? '')),
      ]);
    }
    const source = configMap ?? secret;
    if (!source) return [];
    const values = valuesOf(this.cluster, this.pod, secret ? 'secret' : 'configmap', source.name);
    if (!values) return source.optional ? [] : undefined;
    if (!source.items) return values;
    return source.items.flatMap(({ key, path }) => {
      const value = values.get(key);
      return value ? [[path, value] as const] : [];
    });
  }

  private async token({ path, audience, expirationSeconds = 3600 }: TokenProjection): Promise<Buffer> {
    const known = this.tokens.get(path);
    if (known && Date.now() < known.renewAt) return known.token;
    const {
      metadata: { namespace, name, uid },
      spec,
    } = this.pod;
    const account = pathOf({ resource: serviceAccounts, namespace, name: spec?.serviceAccountName ?? 'default' });
    const boundObjectRef = { apiVersion: 'v1', kind: 'Pod', name, uid };
    const request = { spec: { audiences: audience ? [audience] : [], expirationSeconds, boundObjectRef } };
    const { client, signal } = this.cluster;
    const reply = await client.json<{ status: { token: string } }>('POST', `${account}/token`, request, { signal });
    const token = Buffer.from(reply.status.token);
    this.tokens.set(path, { token, renewAt: Date.now() + expirationSeconds * 1000 * TOKEN_RENEWAL });
    return token;
  }
}
