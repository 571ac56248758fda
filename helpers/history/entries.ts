import type { Resource } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { Change } from '../kube/watch.js';
import type { Deadlines } from '../openshift/deadlines.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { Overview } from './overview.js';

export const RECORDING_FORMAT = 1;

/** Symptoms that a scenario's disturbance is known to cause on a healthy cluster. */
export interface Allowances {
  /** Containers that may restart. */
  restartsOf?: string[];
  /** Operator conditions that may stay True until recovery. */
  conditions?: string[];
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
  /** The operators that were discovered. Without it, those that we know by heart are assumed. */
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

export interface Write {
  verb: 'create' | 'patch' | 'delete';
  resource: string;
  kind: string;
  namespace?: string | undefined;
  name: string;
}

export type Entry =
  | ObjectEntry
  | LogEntry
  /** A note for people. No check may depend on it. */
  | { t: number; mark: string }
  | { t: number; phase: Phase }
  /** We are about to send this. */
  | { t: number; write: Write }
  /** Our writes to this object only wake an operator, and give it nothing to put right. */
  | { t: number; nudge: string }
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
  /** A sweep has disturbed something that the operator must put right, or has seen the end of that. */
  | { t: number; fault: { object: string; operator: string; what: string; state: 'made' | 'healed' | 'undone' } }
  /** With the operator at rest, a sweep has found a bad value from this object in what the operand runs on. */
  | { t: number; exposure: { object: string; operator: string; what: string; isInput?: boolean } }
  /** The scenario's verdict rests on these checks. */
  | { t: number; keep: string[] };

export function isObject<T extends KubeObject>(entry: Entry, resource: Resource<T>): entry is ObjectEntry<T> {
  return (entry as Partial<ObjectEntry>).resource === resource.id;
}
