import type { FaultBase, FaultKind, RemedyFunctions } from './kind.js';
import * as kinds from './kinds/all.js';

type Kinds = typeof kinds;

/** One thing that a scenario does to a cluster, as a plain value such as `{ verb: 'delete', ref }`. */
export type Fault = FaultBase & { [Verb in keyof Kinds]: Parameters<Kinds[Verb]['prepare']>[0] }[keyof Kinds];

export function kindOf({ verb }: Fault): FaultKind<Fault> {
  // oxlint-disable-next-line import/namespace -- The type of `verb` says that there is such a kind.
  return kinds[verb];
}

/** The remedies of all kinds. `restore` has only a journal entry to go by, and not the fault that made it. */
export const REMEDIES = Object.values(kinds).reduce<RemedyFunctions>((all, kind) => ({ ...all, ...kind.remedies }), {});
