import type { Finding, Verdict } from '../base/verdict.js';
import type { Resource } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { Change } from '../kube/watch.js';
import type { Deadlines } from '../openshift/deadlines.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { Overview } from './overview.js';

export const RECORDING_FORMAT = 3;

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
  /** The scenario's `operators` are those that it was expected to disturb. If the header has an index, `involve` entries decide. */
  scenario?: { id: string; operators: string[]; readOnly: boolean; allow: Allowances; isScript?: boolean };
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
  /** The field's managers at that time. It is absent for a field that we changed, which has to go back whoever's it is. */
  managers?: string[] | undefined;
  /** Someone has put another text in the place of the old. Only a second repair can show that it is generated. */
  mayBeGenerated?: boolean | undefined;
  /** The field still has the value that we gave it. */
  isOurs?: boolean | undefined;
}

/** How one version of an object that we have disturbed differs from the original. */
export interface Drift {
  object: string;
  isMissing: boolean;
  fields: DriftedField[];
  /** This version is the one that our own write made. */
  isOurs?: boolean | undefined;
  /** Someone else has taken back a part of our latest write, be it only a label. */
  isReverted?: boolean | undefined;
  /** The earliest time at which the server can have stored this version. A slow watch may show it much later. */
  storedAt?: number | undefined;
}

/**
 * A fault that has landed, and so opens an account in the ledger.
 * - `damage` deletes or changes what an operator keeps, such as its ConfigMap. Someone has to put it right.
 * - `stimulus` changes a setting, an input, or an object of a person's. It may stay, and should cause a reaction.
 * - `opaque` is a step whose effect we cannot see, such as `oc exec`. Only a symptom shows that it did anything.
 * - `node` kills a container, or stops a static pod or a kubelet. It must be seen to land, and all must then come back.
 */
export interface LandedFault {
  kind: 'damage' | 'stimulus' | 'opaque' | 'node';
  /** "Kind namespace/name". For an opaque fault, what was run. */
  object: string;
  verb?: Write['verb'] | undefined;
  sentAt: number;
  /** The fault's place in the spec or script. */
  line?: string | undefined;
  /** The operator that has to put the damage right. */
  operator?: string | undefined;
  /** The field managers whose fields have to come back. */
  managers?: string[] | undefined;
  /** An operator manages the field or made the object, so damage that stays is a failure, and not only a doubt. */
  isOwed?: boolean | undefined;
  /** Milliseconds for the repair, where that is not the deadline `heal`. */
  within?: number | undefined;
  /** We keep everyone from repairing it. */
  isHeld?: boolean | undefined;
  /** The object also has fields of others, which only our cleanup can bring back. */
  isShared?: boolean | undefined;
  /** The generation to which our write raised the object. */
  generation?: number | undefined;
  onNode?: NodeEffect | undefined;
}

/** What a node fault is meant to do. */
export interface NodeEffect {
  node: string;
  /** Milliseconds until its undo. A killed container has none. */
  lasts: number;
  /** The container that is to end. Without one, it is the kubelet that is to stop. */
  container?: { namespace: string; pod: string; name: string; id: string } | undefined;
}

/** What an assertion that was met shows of the cluster, or why it shows nothing. `at` is when it became true. */
export type Proof = { shows: 'reaction' | 'held'; at?: number | undefined } | { shows: 'nothing'; why: string };

/** An assertion that was met after the first write. */
export interface Assertion {
  title: string;
  /** The assertion's place in the spec or script. */
  line?: string | undefined;
  proof: Proof;
  /** The objects that it looked at, where they are known. */
  about?: string[] | undefined;
}

/** How a scenario's steps came to their end. */
export interface Ending {
  /** What cut them short, such as an assertion that failed. */
  stop?: { verdict: Exclude<Verdict, 'passed'>; reason: string } | undefined;
  /** What the scenario's own checks found. A recording does not hold their code. */
  ownFindings?: Finding[] | undefined;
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

/** One request by which a backend's availability is measured. */
export interface Sample {
  /** origin's name for it, such as "kube-api-new-connections". */
  backend: string;
  /** When the request began, and how many milliseconds it took. */
  at: number;
  ms: number;
  /** Why it failed, such as "ECONNREFUSED" or "status 503". */
  error?: string | undefined;
  /** The error is the fault of the machine that we run on, and so no downtime. */
  isOurs?: boolean | undefined;
}

/** The downtime that a scenario allows each of these backends, or each that is measured. */
export interface AvailabilityLimit {
  seconds: number;
  backends?: string[] | undefined;
  /** The limit's place in the spec. */
  line?: string | undefined;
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
  | { t: number; landed: LandedFault }
  | { t: number; heal: HealClaim }
  /** The operator has finished its work, also after a restart, and has left this object wrong. Its deadline ends here. */
  | { t: number; ignored: string }
  /** The scenario says that its write to this object is no damage. With `mustStay`, nobody may take it back. */
  | { t: number; intended: { object: string; mustStay: boolean } }
  /** An assertion about these objects begins. It gives them `within` ms, from now or else from our write. */
  | { t: number; awaits: { about: string[]; within: number; sinceWrite?: boolean | undefined } }
  | { t: number; asserted: Assertion }
  /** The assertion with this number, counted from 0, is false again in the end. With `mustLast`, that is a failure. */
  | { t: number; lapsed: { assertion: number; seen: string; mustLast?: boolean | undefined } }
  /** The author's steps are over, so no later one can give a fault more time or declare it. */
  | { t: number; stepsEnded: true }
  /** Nothing after this is judged. */
  | { t: number; ended: Ending }
  /** Our cleanup had to repair these objects. */
  | { t: number; repaired: string[] }
  /** A lab's audit log shows that this operator made a request at `at`. */
  | { t: number; request: { operator: string; at: number } }
  /** Everything that happened up to `tick` has been recorded. Only a tick can show that a deadline was missed. */
  | { t: number; tick: number }
  /** Changes to this resource between `from` and `t` may have been missed. */
  | { t: number; gap: { resource: string; namespace?: string | undefined; from: number } }
  /** The API stopped answering (true), or answers again (false). */
  | { t: number; outage: boolean }
  /** The samplers begin. `allowance` is the downtime, in seconds, that origin allows such a cluster. */
  | { t: number; sampling: { allowance: number } }
  | { t: number; sample: Sample }
  | { t: number; availabilityLimit: AvailabilityLimit }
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

/** When the state in an entry began, as far as blame goes: what we found was there before we came. */
export function onsetOf(entry: { t: number; initial?: boolean }): number {
  return entry.initial ? -Infinity : entry.t;
}
