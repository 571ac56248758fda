import { isTree } from '../base/tree.js';
import type { HiddenValues } from '../engine/hidden-values.js';
import type { KubeObject } from '../kube/types.js';

function objectsIn(value: unknown): KubeObject[] {
  if (!isTree(value)) return [];
  const { apiVersion, kind, metadata, items, rows, object } = value;
  // The items of a built-in kind's list do not name their kind.
  if (Array.isArray(items))
    return items.flatMap((item) => objectsIn({ apiVersion, kind: String(kind).replace(/List$/, ''), ...item }));
  if (Array.isArray(rows)) return rows.flatMap(objectsIn);
  if (!isTree(metadata)) return objectsIn(object);
  return kind === 'Status' ? [] : [value as unknown as KubeObject];
}

/** Whatever a client reads it may print, so what a recording would hide of it has to be known. Returns the objects. */
export function learnFrom(json: string, hidden: HiddenValues): KubeObject[] {
  try {
    const objects = objectsIn(JSON.parse(json));
    for (const object of objects) hidden.learn(object);
    return objects;
  } catch {
    // A container's log may call itself JSON, and a broken reply is of no use to the client either.
    return [];
  }
}

/** A table of Secrets, which `oc get secrets` prints, has only their metadata. A fresh token counts as a Secret's data. */
export function holdsSecretData(object: KubeObject): boolean {
  return object.kind === 'Secret' ? 'data' in object : ['TokenRequest', 'OAuthClient'].includes(object.kind ?? '');
}
