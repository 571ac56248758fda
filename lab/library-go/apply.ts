import { isDeepStrictEqual } from 'node:util';
import { hasStatus } from '../../core/kube/errors.js';
import { configMaps, secrets, type Ref } from '../../core/kube/resources.js';
import type { Metadata, Secret } from '../../core/kube/types.js';
import type { SyncContext } from './controller.js';

/** A Secret or a ConfigMap, which has the same fields less `type`. */
export type Stored = Secret;
export type StoredContent = Omit<Stored, 'metadata'> & { metadata?: Partial<Metadata> };

export function sameData(one: StoredContent | undefined, other: StoredContent | undefined): boolean {
  return isDeepStrictEqual(one?.data ?? {}, other?.data ?? {});
}

/** As Events name an object. */
export function mention({ resource, namespace, name }: Ref): string {
  return `${resource.kind}/${name} -n ${namespace}`;
}

export async function createIfMissing(
  { cluster, events, status, unreconciled }: SyncContext,
  ref: Ref<Stored>,
  content: StoredContent,
): Promise<Stored> {
  const { resource, namespace, name } = ref;
  const existing = cluster.get(ref);
  if (existing) return existing;
  const wanted = { ...content, metadata: { ...content.metadata, namespace, name } };
  if (isDeepStrictEqual(ref, unreconciled) && status.latestRevision > 0) return wanted;
  const created = await cluster.create(resource, wanted);
  events.record(`${resource.kind}Created`, `Created ${mention(ref)} because it was missing`);
  return created;
}

function changedKeys(before: StoredContent, after: StoredContent): string[] {
  const keys = Object.keys({ ...before.data, ...after.data });
  return keys.filter((key) => before.data?.[key] !== after.data?.[key]).map((key) => `data.${key}`);
}

/** Creates or updates, and says so in library-go's words. Annotations of others are kept. */
export async function apply(context: SyncContext, ref: Ref<Stored>, content: StoredContent): Promise<Stored> {
  const { cluster, events } = context;
  const existing = cluster.get(ref);
  if (!existing) return createIfMissing(context, ref, content);
  const before = existing.metadata.annotations ?? {};
  const annotations = { ...before, ...content.metadata?.annotations };
  if (sameData(existing, content) && isDeepStrictEqual(annotations, before)) return existing;
  if (existing.immutable && ref.resource === secrets && !sameData(existing, content)) {
    // library-go replaces an immutable Secret. That fails for as long as a finalizer keeps the old one.
    await cluster.delete(secrets, existing);
    return cluster.create(secrets, {
      ...content,
      metadata: { ...content.metadata, namespace: ref.namespace, name: ref.name },
    });
  }
  const metadata = { ...existing.metadata, annotations };
  const updated = await cluster.replace(ref.resource, { ...existing, metadata, data: content.data });
  const cause =
    ref.resource === configMaps
      ? `:\ncause by changes in ${changedKeys(existing, content).join(',') || 'metadata'}`
      : ' because it changed';
  events.record(`${ref.resource.kind}Updated`, `Updated ${mention(ref)}${cause}`);
  return updated;
}

/** Keeps `target` equal to `source`, for as long as there is one. */
export async function mirror(context: SyncContext, source: Ref<Stored>, target: Ref<Stored>): Promise<void> {
  const original = context.cluster.get(source);
  if (!original) return;
  const { type, data, metadata } = original;
  const { annotations, finalizers } = metadata;
  await apply(context, target, { type, data, metadata: { annotations, finalizers } }).catch((error: unknown) => {
    // Other conflicts pass by themselves. This one lasts, and turns the real operator Degraded.
    throw hasStatus(error, 409) && error.message.includes('object is being deleted') ? new Error(error.message) : error;
  });
}
