import type { Schema } from '../../../core/kube/schema.js';
import type { SweepTarget } from '../targets/target.js';

/** One way to disturb one object. */
export interface Variant {
  /** The disturbance's name. After a colon comes the field, where it has several variants for one object. */
  name: string;
  /** What is done, as the start of a sentence that ends with the object. */
  title: string;
  /** Without a patch, the object is deleted. */
  patch?: object;
  subresource?: 'status' | undefined;
  hold?: boolean;
  /** Whether the operator answers for what is disturbed. */
  mustHeal: boolean;
  /** The write leaves no bad value that could be rolled out. */
  isHarmless?: boolean;
  /** The write adds to a role or a binding something that gives nobody any right. */
  grantsNothing?: boolean;
  /** Set for a change to the operator's own resource: whether the operator has to change something because of it. */
  effect?: 'required' | 'optional';
  /** A patch that is sent first, so that `patch` changes a value that is known. */
  firstPatch?: object;
  /** No copy would be as good as the original, so only a lab that is then replaced can have it. */
  hasNoUndo?: boolean;
}

/** The variants that suit a target, which may be none. */
export type Disturbance = (target: SweepTarget, schema: Schema | undefined) => Variant[];

/** The merge patch that sets one field. */
export function setting(path: string[], value: unknown): object {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value) as object;
}

/** The merge patch, or part of one, that gives each of these keys one value. */
export function each(keys: string[], value: unknown): Record<string, unknown> {
  return Object.fromEntries(keys.map((key) => [key, value]));
}
