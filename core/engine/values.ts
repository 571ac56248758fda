import { dataOf, hasData } from '../kube/data.js';
import { isPem, pemBlocksIn } from '../kube/key-material.js';
import type { KubeObject } from '../kube/types.js';

/** No valid name, number or PEM. It is too short for the scrubber to take it for a secret and black it out. */
export const GARBAGE = 'Junk!';

/** For a field that the server validates as a name. */
export const JUNK = 'junk';
/** A shorter value would turn up in other objects by chance. */
const SHORTEST_TRACE = 8;
/** So would a plain name, such as a namespace's. */
const NAME = /^[a-z-]+$/i;

export function filledKeys(object: KubeObject): string[] {
  return Object.entries(dataOf(object)).flatMap(([key, value]) => (value ? key : []));
}

/** The keys that `before` has filled, and that are missing, blank or garbled in `now`. */
export function spoiledKeys(before: KubeObject, now: KubeObject): string[] {
  const data = dataOf(now);
  return filledKeys(before).filter((key) => !data[key] || data[key].includes(GARBAGE));
}

/** The pieces by which an object's values can be recognised in another: each PEM block, or else the whole value. */
export function tracesOf(object: KubeObject): string[] {
  return Object.values(dataOf(object))
    .flatMap((value) => (isPem(value) ? pemBlocksIn(value) : value.trim()))
    .filter((trace) => trace.length >= SHORTEST_TRACE && !NAME.test(trace));
}

/** Where to look for traces: in the values of a ConfigMap or Secret, or in the spec of anything else. */
export function textOf(object: KubeObject): string {
  const { spec = {} } = object as { spec?: object };
  return hasData(object) ? Object.values(dataOf(object)).join('\n') : JSON.stringify(spec);
}

export function sharesValues(source: KubeObject, other: KubeObject): boolean {
  const text = textOf(other);
  return tracesOf(source).some((trace) => text.includes(trace));
}
