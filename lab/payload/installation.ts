import { text } from 'node:stream/consumers';
import { JSONStringify } from 'json-with-bigint';
import pLimit from 'p-limit';
import { InputError, messageOf } from '../../core/base/errors.js';
import { resourcesOf, type Served } from '../../core/kube/discovery.js';
import { ApiError, ignoring } from '../../core/kube/errors.js';
import { namespaces, pathOf, type Resource } from '../../core/kube/resources.js';
import { Transport } from '../../core/kube/transport.js';
import type { LabApi } from '../api/lab-api.js';
import { together } from '../api/loop.js';
import { describeManifest, type Manifest } from '../api/resources.js';
import {
  definedKind,
  definedResource,
  definitions,
  groupKindOf,
  guessedDefinition,
  isDefinition,
  untilServed,
} from './definitions.js';

/** A manifest, and where the API keeps its object. */
export interface PayloadEntry {
  resource: Resource<Manifest>;
  manifest: Manifest;
}

/** A pod is refused until its ServiceAccount exists, and its controller would then back off. */
const WORKLOADS = ['Deployment', 'DaemonSet', 'StatefulSet', 'Job', 'Pod'];

/** The server compiles each definition's rules, and a busy one would time out on dozens at once. */
const DEFINITIONS_AT_ONCE = 10;

/** What a dump's objects carry, and a new object may not. */
function withoutHistory(manifest: Manifest): Manifest {
  const none = { uid: undefined, resourceVersion: undefined, managedFields: undefined, ownerReferences: undefined };
  return { ...manifest, metadata: { ...manifest.metadata, ...none } };
}

/** By server-side apply, because the API server holds a POST to a new definition back for two seconds. */
async function applyCustomObject({ client, signal }: LabApi, { resource, manifest }: PayloadEntry): Promise<boolean> {
  const transport = new Transport(client.connection);
  try {
    const response = await transport.send({
      method: 'PATCH',
      path: `${pathOf({ resource, ...manifest.metadata })}?fieldManager=lab&force=true`,
      body: JSONStringify(manifest),
      contentType: 'application/apply-patch+yaml',
      stream: false,
      signal,
    });
    await text(response);
    return response.statusCode === 201;
  } finally {
    transport.close();
  }
}

/** Does the installer's part: it defines kinds, and creates objects. */
export class Installation {
  private readonly defined = new Map<string, Manifest>();
  private readonly builtIn = new Map<string, Promise<Served[]>>();
  private readonly namespaces = new Map<string, Promise<unknown>>();

  constructor(private readonly cluster: LabApi) {}

  /** If one kind has several definitions, the first counts. A kind that only `manifests` tell of gets a minimal one. */
  async define(candidates: Manifest[], manifests: Manifest[]): Promise<void> {
    const custom = manifests.filter(({ apiVersion = '' }) => /\..*\//.test(apiVersion));
    const served = await Promise.all(custom.map((manifest) => this.builtInResource(manifest)));
    const guessed = custom.filter((_, index) => !served[index]).map(guessedDefinition);
    for (const definition of [...candidates, ...guessed]) {
      if (!this.defined.has(definedKind(definition))) this.defined.set(definedKind(definition), definition);
    }
    const all = [...this.defined.values()];
    await pLimit(DEFINITIONS_AT_ONCE).map(all, (manifest) =>
      this.write(this.cluster, { resource: definitions, manifest }),
    );
    for (const definition of all) await untilServed(this.cluster, definedResource(definition).resource);
  }

  /** Definitions are left out, as `define` has seen to them. */
  entriesOf(manifests: Manifest[]): Promise<PayloadEntry[]> {
    const entryOf = async (manifest: Manifest): Promise<PayloadEntry> => {
      const definition = this.defined.get(groupKindOf(manifest));
      const found = definition
        ? definedResource(definition, manifest.apiVersion)
        : await this.builtInResource(manifest);
      if (!found)
        throw new InputError(
          `The lab cannot create ${describeManifest(manifest)}: it has no such kind in ${manifest.apiVersion}.`,
        );
      const namespace = found.namespaced ? (manifest.metadata.namespace ?? 'default') : undefined;
      return {
        resource: found.resource as Resource<Manifest>,
        manifest: { ...manifest, metadata: { ...manifest.metadata, namespace } },
      };
    };
    return Promise.all(
      manifests
        .filter((manifest) => !isDefinition(manifest))
        .map(withoutHistory)
        .map(entryOf),
    );
  }

  /** Creates the objects in `writer`'s name, with their status and their namespaces. One that exists is merged into. */
  async create(entries: PayloadEntry[], writer = this.cluster): Promise<void> {
    const stageOf = ({ resource: { kind } }: PayloadEntry) =>
      kind === 'Namespace' ? 0 : WORKLOADS.includes(kind) ? 2 : 1;
    for (const stage of [0, 1, 2]) {
      const due = entries.filter((entry) => stageOf(entry) === stage);
      await together(due.map((entry) => this.ensureNamespace(entry).then(() => this.write(writer, entry))));
    }
  }

  private async builtInResource({ apiVersion = '', kind }: Manifest): Promise<Served | undefined> {
    const served =
      this.builtIn.get(apiVersion) ?? resourcesOf(this.cluster.client, apiVersion, { signal: this.cluster.signal });
    this.builtIn.set(apiVersion, served);
    return (await served).find(({ resource }) => resource.kind === kind);
  }

  private async ensureNamespace({
    manifest: {
      metadata: { namespace: name },
    },
  }: PayloadEntry): Promise<void> {
    if (name === undefined) return;
    if (!this.namespaces.has(name))
      this.namespaces.set(name, this.cluster.create(namespaces, { metadata: { name } }).catch(ignoring(409)));
    await this.namespaces.get(name);
  }

  private async write(writer: LabApi, entry: PayloadEntry): Promise<void> {
    const { resource, manifest } = entry;
    const { client, signal } = writer;
    const ref = { resource, namespace: manifest.metadata.namespace, name: manifest.metadata.name };
    try {
      const applied = this.defined.has(groupKindOf(manifest)) && (await applyCustomObject(writer, entry));
      const created = applied || (await client.create(resource, manifest, { signal }).catch(ignoring(409)));
      if (!created) await client.patch(ref, manifest, { signal });
      if (!manifest.status || isDefinition(manifest)) return;
      // A kind without that subresource has its status already.
      await client.patch(ref, { status: manifest.status }, { signal, subresource: 'status' }).catch(ignoring(404));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      throw new InputError(`The lab cannot create ${describeManifest(manifest)}: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }
}
