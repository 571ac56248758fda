import type { Availability } from '../checks/availability.js';
import type { NodeAccount } from '../checks/ledger/node-account.js';
import type { Repair } from '../checks/repairs.js';
import type { Fault } from '../faults/fault.js';
import type { Entry, Symptom } from '../history/entries.js';
import type { Unstamped } from '../history/live/history.js';
import type { Ref, Resource, Scope } from '../kube/resources.js';
import type { Condition, KubeObject } from '../kube/types.js';
import type { Deadlines, Duration } from '../openshift/deadlines.js';
import type { ClusterIdentity } from '../openshift/identify.js';
import type { OperatorIndex } from '../openshift/operators/operator-index.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { ClusterState, Observation } from '../openshift/state.js';
import type { Pulse } from './activity.js';
import type { Calls } from './calls.js';
import type { HiddenValues } from './hidden-values.js';
import type { OwnWrite } from './own-writes.js';
import type { Relay } from './relay.js';
import type { Damage } from '../checks/ledger/damage.js';

/** What an assertion can go by. Its objects are the real ones, so their text must be scrubbed before it is shown. */
export interface ScenarioState {
  now: ClusterState;
  /** The state at the baseline: after the preflight, and before the first write. */
  before: ClusterState;
  /** The state before the latest run of writes with no assertion between them. */
  beforeDisturbance: ClusterState;
  /** Epoch ms, by the cluster's clock. */
  time: number;
  /** When the scenario began, by the same clock. */
  startedAt: number;
  /** The earliest time that a log may give to a line from the latest run of writes. */
  logsSince: number;
  /** Our latest fault in this object, or its undo. */
  lastWriteTo(ref: Ref): OwnWrite | undefined;
  disturbed(): Ref[];
  repairOf: (ref: Ref) => Repair | undefined;
  /** The ledger's account of our latest fault in this object, if that was damage. */
  damageIn(ref: Ref): Damage | undefined;
  /** The operator's conditions that have turned bad since our fault in this object. `lasted` is in ms. */
  saidSince(operator: Operator, ref: Ref): { condition: Condition; lasted: number }[];
  pulseOf(operator: Operator): Pulse;
  readonly availability: Availability;
  /** The ledger's accounts of the faults on nodes, oldest first. */
  readonly nodeFaults: readonly NodeAccount[];
  /** A check has to go on watching, as to tell a burst from a loop. */
  readonly isUndecided: boolean;
  /** The object as it was before this scenario first wrote to it, or else at the baseline. */
  original(ref: Ref): KubeObject | undefined;
  /** The latest versions of all that this scope has held since it was first watched, deleted objects included. */
  everSeen(scope: Scope): KubeObject[];
  /** What was announced in this namespace, by log or Event, since our last write to `after`. */
  announced(namespace: string, after: Ref): string[];
  /** What the operator has logged since the latest run of writes began. `hole` says why that may not be all. */
  logged(operator: Operator): { lines: string[]; hole?: string | undefined };
  /** The symptoms that the scenario expects of the operator for now. */
  expected(operator: Operator): Symptom[];
}

interface Expectation {
  /** "Secret some-namespace/some-name" */
  subject: string;
  /** "to be recreated" */
  expected: string;
  scopes: Scope[];
  /** The one object that it is about, if so. */
  only?: Ref | undefined;
  /** Which objects of its one scope it is about. */
  includes?: ((object: KubeObject) => boolean) | undefined;
  /** The operator that it is about, if so. The scenario answers for it from then on. */
  operator?: Operator | undefined;
  /** Set if the expectation goes by pods' logs that are no part of the history. `catchUp` reads what they hold by now. */
  logs?: { namespace: string; catchUp(): Promise<void> } | undefined;
  /** Asked at the end, either way. It says why the outcome proves nothing, if it does not. */
  doubt?: ((state: ScenarioState) => string | undefined) | undefined;
}

/** Something that has to become true. */
export interface Wait extends Expectation {
  test(state: ScenarioState): Observation;
  within: Duration;
  /** And then stay true for this long. */
  steadyFor?: Duration;
  /** Ends `steadyFor` sooner, where a lab sees that the operator has nothing left to do. */
  isFinal?: ((state: ScenarioState) => boolean) | undefined;
  /** The verdict if it does not, where that is no fault of the cluster. Such a deadline never pauses. */
  otherwise?: 'inconclusive' | 'blocked';
  /** The wait is for the cluster's answer to our write to `only`, so the deadline runs from that write. */
  sinceWrite?: boolean;
  /** A check judges the deadline, and the wait gives up only this much later. */
  overtime?: Duration;
  /** The wait says that something has recovered, so the scenario fails if it is false again at the end. */
  mustLast?: boolean;
  /** What it shows, if it goes by more than the objects, whose past states would tell. */
  proves?: 'reaction' | 'held' | 'nothing' | undefined;
  /** The operators that are to be nudged now. */
  nudges?: ((state: ScenarioState) => Operator[]) | undefined;
}

/** Something that has to stay true. A gap in the watch matters if `only` changed in it; without one, any gap does. */
export interface Invariant extends Expectation {
  /** Called at the start, and then with each entry. `measured` is the figure that is held to `limit`, such as "2 lines". */
  test(state: ScenarioState, entry?: Entry): Observation & { measured?: string };
  /** Begins when `during` has finished. */
  lasting: Duration;
  during?: (() => Promise<unknown>) | undefined;
  limit?: string | undefined;
}

/** `is quiet` means that the caller has just seen the operator quiet, and `now` that no quiet period is needed. */
export type KeepWhen = 'after quiet' | 'is quiet' | 'now';

export interface StepOptions {
  /** The step's name in the report, in place of one such as "Delete Secret …". */
  title?: string | undefined;
  /** A sentence for the report on how this step differs from the bug report's own steps. */
  departure?: string | undefined;
}

export interface ActionOptions extends StepOptions {
  /** Admits that this write has no undo. The scenario must be declared `irreversible` too. */
  irreversible?: boolean;
}

export interface RepeatOptions extends StepOptions {
  /** The least number of rounds. It is required. */
  times: number;
  /** A function that must also return true before the rounds end. */
  until?: () => boolean;
  /** The least time between two writes. The default is `'repeatInterval'`. */
  every?: Duration;
  /** If the rounds have not ended by then, the scenario is inconclusive. The default is `'repeat'`. */
  within?: Duration;
}

/** Works out a fault. `read` gives the object as the server has it now, and refuses one that does not exist. */
export type MakeFault = (read: <T extends KubeObject>(ref: Ref<T>) => Promise<T>) => Promise<Fault>;

/** What verbs and assertions are made of. It acts on the live cluster or, in a rehearsal, only takes notes. */
export interface Driver {
  readonly cluster: ClusterIdentity;
  readonly operators: OperatorIndex;
  readonly runId: string;
  readonly state: ScenarioState;
  readonly calls: Calls;
  readonly hidden: HiddenValues;
  readonly deadlines: Deadlines;
  readonly relay: Relay;
  ms(duration: Duration): number;
  resolve(apiVersion: string, kind: string, namespace: string | undefined): Promise<Resource>;
  /** Makes `state` hold these scopes. */
  look(scopes: Scope[]): Promise<void>;
  /** Resolves once `state` shows every write that was begun before this call. */
  caughtUp(): Promise<void>;
  decline(verdict: 'not-applicable' | 'blocked', reason: string): void;
  /** Carries out a fault of any kind, as one step. */
  act(make: MakeFault, options: StepOptions): Promise<void>;
  deleteAll(scope: Promise<Scope>, selector: string | undefined, options: ActionOptions): Promise<void>;
  undo(refs: Promise<Ref[]>, options: StepOptions): Promise<void>;
  /** Makes an operator sync, this many times. */
  nudge(operator: Operator, times: number, options: StepOptions): Promise<void>;
  /** Adds to the history what a check is to judge. */
  note(entry: Unstamped<Entry>): void;
  accepts(ref: Ref, patch: object): Promise<boolean>;
  /** The ID of the key that signs a fresh token. */
  signingKeyId(): Promise<string | undefined>;
  repeat(round: () => Promise<unknown>, options: RepeatOptions): Promise<void>;
  wait(wait: Wait): Promise<void>;
  invariant(invariant: Invariant): Promise<void>;
  /** Requires these checks to pass. `when` says whether to wait for a quiet period first. */
  keep(checks: string[], when?: KeepWhen): Promise<void>;
  /** From now on the operator is expected to show these symptoms, and no others. */
  expectSymptoms(operator: Operator, symptoms: Symptom[]): void;
  /** Carries out one of Playwright's assertions on a plain value. A `soft` one fails the scenario only at its
   * end. One that polls has `tryOnce`, which resolves with whether it holds. */
  assertValue(assertion: () => unknown, soft: boolean, tryOnce?: () => Promise<boolean>): unknown;
}

export function titleOfExpectation({ subject, expected }: Expectation): string {
  return `Expect ${subject} ${expected}`;
}

export function titleOfKeep(checks: string[]): string {
  return `Expect ${checks.join(', ') || 'the standing checks'} to hold`;
}
