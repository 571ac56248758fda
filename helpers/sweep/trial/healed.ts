import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../../base/tree.js';
import { changedContent, patched } from '../../disrupt/fields.js';
import type { KubeObject } from '../../kube/types.js';
import type { Case } from '../cases.js';
import { spoiledKeys } from '../../engine/values.js';

/** These are never made anew, and have to be as they were. */
const EXACT = ['rules', 'subjects', 'roleRef', 'aggregationRule'];

function sizeOf(value: unknown): number {
  if (value === undefined || value === null || value === '') return 0;
  return typeof value === 'object' ? Object.keys(value).length : 1;
}

/** Whether the object exists, with a value for each key that it had. */
export function isWhole(before: KubeObject, now: KubeObject | undefined): now is KubeObject {
  return now !== undefined && !now.metadata.deletionTimestamp && spoiledKeys(before, now).length === 0;
}

/** Whether `now` is as the object was `before` the case, or validly made anew. `stored` is what our patch left. */
export function hasHealed(
  { patch, isHealed }: Case,
  before: KubeObject,
  stored: KubeObject | undefined,
  now: KubeObject | undefined,
): boolean {
  if (!isWhole(before, now)) return false;
  if (isHealed) return isHealed(now);
  if (!EXACT.every((key) => isDeepStrictEqual(valueAt(before, [key]), valueAt(now, [key])))) return false;
  if (!patch) return now.metadata.uid !== before.metadata.uid;
  return changedContent(before, patched(before, patch)).every(({ path, before: was, after: ours }) => {
    const value = valueAt(now, path);
    if (isDeepStrictEqual(value, was)) return true;
    // The server fills defaults into what we wrote, and someone may rewrite a list and leave our word in it.
    const isOurs =
      [ours, valueAt(stored, path)].some((each) => isDeepStrictEqual(value, each)) ||
      (Array.isArray(ours) && JSON.stringify(value).includes('"junk"'));
    return (
      !isOurs && was !== undefined && sizeOf(value) === sizeOf(was) && !(Array.isArray(was) && hasLess(value, was))
    );
  });
}

/** A list of containers keeps its length when one of them loses a field. */
function hasLess(value: unknown, was: unknown[]): boolean {
  const leaves = (each: unknown): number =>
    typeof each === 'object' && each ? Object.values(each).reduce((sum: number, child) => sum + leaves(child), 0) : 1;
  return leaves(value) < leaves(was);
}
