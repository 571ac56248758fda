import type { Entry } from '../history/entries.js';
import type { Unstamped } from '../history/live/history.js';
import type { Scrubber } from '../history/scrubber.js';
import type { Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { Action } from './action.js';
import type { WriteContext } from './backups.js';
import type { Guard } from './guard.js';
import type { EntryOf, Undo } from './journal.js';
import type { Permission } from './permissions.js';
import type { Receipt } from './receipt.js';
import type { UndoContext, Undone } from './remedies/context.js';

/** What the faults of every kind have. */
export interface FaultBase {
  /** The name under which `kinds/all.ts` lists the kind. */
  verb: string;
  /** The object that the fault is aimed at. Its operators come under the checks. */
  ref?: Ref | undefined;
  /** An operator that comes under the checks although no object of its own is touched. */
  disturbs?: Operator | undefined;
  /** The fault has no undo, and the scenario must be declared irreversible. */
  irreversible?: boolean | undefined;
}

/** What came of a fault. */
export interface Outcome {
  /** The server's answer to a creation, patch or deletion. */
  receipt?: Receipt | undefined;
  /** What a fault that undoes others has taken back. */
  undone?: Undone[] | undefined;
  /** Journal entries that replace earlier ones, with what only the reply could tell, such as a new UID. */
  entries?: Undo[] | undefined;
  /** The step's command, if it is known only now. */
  command?: string | undefined;
  /** What the step's line in the report says came of it. */
  observed?: string | undefined;
}

/** A fault that has been worked out against the cluster as it is. Nothing of it has been sent yet. */
export interface Prepared {
  /** How to undo the fault. These are in the journal before `apply` is called. */
  entries?: Undo[];
  /** One sentence for each effect that the undo will not take back. The result of the scenario shows them. */
  lasting?: string[];
  apply(): Promise<Outcome>;
}

/** Keeps secret values out of a command. */
export interface Redactor {
  scrubber: Scrubber;
  scrubAction(action: Action): Action;
}

/** For each remedy that a journal entry may name, the function that carries it out. It must be safe to repeat. */
export type RemedyFunctions = {
  [Name in Undo['remedy']]?: (context: UndoContext, entry: EntryOf<Name>) => Promise<Undone | undefined>;
};

/** All that the engine has to know about one kind of fault. docs/adding-a-fault.md walks through one. */
export interface FaultKind<F extends FaultBase> {
  /** The fault acts on a node itself. The scenario must be declared with `nodeFaults`, and make one at a time. */
  isOnNode?: boolean;
  /** The step's title, and what a person would type to do the same. */
  describe(fault: F, redactor: Redactor): { title: string; command?: string };
  /** What the fault and its undo need, going by the object as it is. It throws if the guard refuses the fault. */
  permissions?(fault: F, current: KubeObject | undefined, guard: Guard): Promise<Permission[]>;
  /** Whether the fault runs a command in a container or on a node, which takes `--allow-exec`. */
  needsExec?(fault: F, current: KubeObject | undefined): boolean;
  /**
   * The history entry by which the ledger knows the fault. Without one, a fault that is neither a write nor an undo counts
   * as opaque: it is resolved once a symptom, such as a restart, has been seen and has ended.
   */
  historyEntry?(fault: F, sentAt: number): Unstamped<Entry>;
  /** Works the fault out, by reads and dry runs alone. It is called again if it or `apply` throws `Overtaken`. */
  prepare(fault: F, context: WriteContext): Promise<Prepared>;
  remedies?: RemedyFunctions;
}

/** Someone else has written the object since it was read, so the fault has to be worked out again. */
export class Overtaken extends Error {
  constructor(override readonly cause: Error) {
    super(cause.message);
  }
}
