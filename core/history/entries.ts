import type { Resource } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { Change } from '../kube/watch.js';
import type { Deadlines } from '../openshift/deadlines.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { Overview } from './overview.js';

export const RECORDING_FORMAT = 2;

/** Symptoms that a scenario's disturbance is known to cause on a healthy cluster. */
export interface Allowances {
  /** Containers that may restart. */
  restartsOf?: string[];
  /** Operator conditions that may stay True until recovery. */
  conditions?: string[];
  /** What the operator does even when it is left alone, each as "CHECK OBJECT". */
  findings?: string[];
}

/** The first line of a history. In every entry, `t` is milliseconds since `startedAt`, by the cluster's clock. */
export interface Header {
  t: 0;
  startedAt: string;
  /** Absent in a plain recording, which holds only objects, log lines and marks. */
  format?: number;
  deadlines?: Partial<Deadlines>;
  /** A dump: one look at the cluster, in which `startedAt` is the epoch and ages come from timestamps. */
  snapshot?: boolean;
  /** What a dump holds. */
  overview?: Overview;
  /** The operators that were discovered. Without it, the built-in ones are assumed. */
  operators?: Operator[];
  /** Its `operators` are those that it was expected to disturb. If the header has an index, `involve` entries decide. */
  scenario?: { id: string; operators: string[]; readOnly: boolean; allow: Allowances };
}

export interface ObjectEntry<T extends KubeObject = KubeObject> {
  t: number;
  resource: string;
  type: Change;
  /** Redacted. A DELETED entry may hold nothing but metadata. */
  object: T;
  /** The state in which we found it, not a change. */
  initial?: boolean;
  /** The net effect of changes that we missed. */
  afterGap?: boolean;
}

export interface LogEntry {
  t: number;
  log: string;
  /** When it was written, if the log says so; `t` is when we read it. */
  at?: number;
  /** The container. */
  from?: string;
  namespace?: string;
  pod?: string;
}

export type Phase = 'preflight' | 'baseline' | 'disturbance' | 'recovery' | 'quiet' | 'evidence' | 'cleanup';

/** What a scenario may expect of an operator's conditions, for a while. */
export type Symptom = 'Degraded' | 'unavailable';

/** A fault is for the cluster to recover from. A nudge only wakes an operator, and gives it nothing to reconcile. */
export type Purpose = 'fault' | 'nudge' | 'undo';

export interface Write {
  purpose: Purpose;
  verb: 'create' | 'patch' | 'delete';
  resource: string;
  kind: string;
  namespace?: string | undefined;
  name: string;
  /** The field manager, if a client such as `oc` made the write through the gateway. */
  manager?: string;
}

/** The server's answer to a write that changed something. */
export interface WriteOutcome {
  /** "Kind namespace/name" */
  object: string;
  purpose: Purpose;
  sentAt: number;
  uid: string;
  /** Absent for a deletion. */
  resourceVersion?: string | undefined;
  /** The fields that a patch changed. */
  paths?: string[] | undefined;
}

/** A field that is not as it was before our first write. A value is a digest, a number, a switch, "absent" or "empty". */
export interface DriftedField {
  path: string;
  was: string;
  now: string;
  /** Those who managed it then. It is absent for a field that we changed, which has to go back whoever's it is. */
  managers?: string[] | undefined;
  /** Someone has put another text in the place of the old. Only a second repair can show that it is generated. */
  mayBeGenerated?: boolean | undefined;
}

/** How one version of an object that we have disturbed differs from the original. */
export interface Drift {
  object: string;
  isMissing: boolean;
  fields: DriftedField[];
}

/** The scenario expects an object to heal. */
export interface HealClaim {
  object: string;
  operator?: string | undefined;
  /** The operator's field managers. */
  managers: string[];
  orSaySo: boolean;
  /** Milliseconds from our write. Without it, `heal`, or `resync` if the operator shows no sign of a sync. */
  within?: number | undefined;
}

export type Entry =
  | ObjectEntry
  | LogEntry
  /** A note for people. No check may depend on it. */
  | { t: number; mark: string }
  | { t: number; phase: Phase }
  /** We are about to send this. */
  | { t: number; write: Write }
  | { t: number; wrote: WriteOutcome }
  | { t: number; drift: Drift }
  | { t: number; heal: HealClaim }
  /** A lab's audit log shows that this operator made a request at `at`. */
  | { t: number; request: { operator: string; at: number } }
  /** Everything that happened up to `tick` has been recorded. Only a tick can show that a deadline was missed. */
  | { t: number; tick: number }
  /** Changes to this resource between `from` and `t` may have been missed. */
  | { t: number; gap: { resource: string; namespace?: string | undefined; from: number } }
  /** The API stopped answering (true), or answers again (false). */
  | { t: number; outage: boolean }
  /** Whether an operator's log has been read without a hole so far. */
  | { t: number; logRead: { namespace: string; pod: string; whole: boolean; error?: string } }
  /** From now on, the scenario answers for this operator. */
  | { t: number; involve: string }
  /** The scenario has made this operator show these symptoms, and expects them. With none, it no longer does. */
  | { t: number; expects: { operator: string; symptoms: Symptom[] } }

  /** With the operator at rest, a bad value from this object is in what the operand runs on. */
  | { t: number; exposure: { object: string; operator: string; what: string; isInput?: boolean; isRelayed?: boolean } }
  /** The lab is about to do this to an operator or its objects. */
  | { t: number; labFault: string }
  /** This operator is about to be given the same repair to make once more. */
  | { t: number; repetition: string }
  /** Whether a disturbed repair has ended where the undisturbed one did. If not, `difference` says how. */
  | { t: number; endState: { operator: string; object?: string | undefined; difference?: string | undefined } }
  /** The scenario's verdict rests on these checks. */
  | { t: number; keep: string[] };

export function isObject<T extends KubeObject>(entry: Entry, resource: Resource<T>): entry is ObjectEntry<T> {
  return (entry as Partial<ObjectEntry>).resource === resource.id;
}
