import type { KubeObject, Secret } from './types.js';

export function hasData({ kind }: KubeObject): boolean {
  return kind === 'Secret' || kind === 'ConfigMap';
}

/** The values of a ConfigMap or Secret, as text. */
export function dataOf(object: KubeObject | undefined): Record<string, string> {
  if (!object || !hasData(object)) return {};
  const { data = {} } = object as Secret;
  if (object.kind === 'ConfigMap') return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, Buffer.from(value ?? '', 'base64').toString()]),
  );
}
