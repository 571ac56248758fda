import type { Action } from '../../disrupt/action.js';
import type { Entry } from '../../history/entries.js';
import type { Scrubber } from '../../history/scrubber.js';
import { describeRef, type Ref, type Resource, type Scope } from '../../kube/resources.js';
import type { Duration } from '../../openshift/deadlines.js';
import type { ClusterIdentity } from '../../openshift/identify.js';
import type { ClusterState, Observation } from '../../openshift/state.js';

/** What a condition can go by. */
export interface ScenarioState {
  now: ClusterState;
  /** The state at the baseline. */
  before: ClusterState;
  /** Epoch ms, by the cluster's clock. */
  time: number;
  /** The UID of the object that this scenario last deleted under that name. */
  deletedUid(ref: Ref): string | undefined;
  /** What was announced in this namespace, by log or Event, since our last write to `after`. */
  announced(namespace: string, after: Ref): string[];
}

interface Expectation {
  /** "Secret some-namespace/some-name" */
  subject: string;
  /** "to be recreated" */
  expected: string;
  scopes: Scope[];
}

/** Something that has to become true. */
export interface Wait extends Expectation {
  test(state: ScenarioState): Observation;
  within: Duration;
  /** And then stay true for this long. */
  steadyFor?: Duration;
  /** The verdict if it does not, where that is no fault of the cluster. Such a deadline never pauses. */
  otherwise?: 'inconclusive' | 'blocked';
  /** It is this object's return from our deletion, which the report tabulates. */
  recoveryOf?: Ref;
}

/** Something that has to stay true. */
export interface Invariant extends Expectation {
  /** Called at the start, and then with each entry. */
  test(state: ScenarioState, entry?: Entry): Observation;
  /** A gap matters only if this object changed in it. Without one, any gap in `scopes` matters. */
  only?: Ref;
  /** Begins when `during` has finished. */
  lasting: Duration;
  during?: (() => Promise<void>) | undefined;
  limit?: string;
}

export interface StepOptions {
  /** For the report, in place of "Delete Secret …". */
  title?: string | undefined;
  /** How this step departs from the bug report's own steps. */
  departure?: string | undefined;
}

export interface RepeatOptions extends StepOptions {
  /** At least this many rounds. */
  times: number;
  /** And go on until this holds. */
  until?: () => boolean;
  /** The least time between two writes. */
  every?: Duration;
  /** If it is not done by then, the scenario is inconclusive. */
  within?: Duration;
}

/** What a scenario's body acts on: the live cluster, or a rehearsal that only takes notes. */
export interface Driver {
  readonly cluster: ClusterIdentity;
  readonly runId: string;
  readonly scrubber: Scrubber;
  readonly state: ScenarioState;
  ms(duration: Duration): number;
  resolve(apiVersion: string, kind: string, namespace: string | undefined): Promise<Resource>;
  /** Makes `state` hold these scopes. */
  look(scopes: Scope[]): Promise<void>;
  /** Puts an operator under the standing checks. */
  involve(operator: string): void;
  decline(verdict: 'not-applicable' | 'blocked', reason: string): void;
  act(action: Action, options: StepOptions): Promise<void>;
  deleteAll(
    scope: Scope,
    selector: string | undefined,
    options: StepOptions & { irreversible?: boolean | undefined },
  ): Promise<void>;
  accepts(ref: Ref, patch: object): Promise<boolean>;
  repeat(round: () => Promise<void>, options: RepeatOptions): Promise<void>;
  wait(wait: Wait): Promise<void>;
  invariant(invariant: Invariant): Promise<void>;
  keep(checks: string[]): Promise<void>;
}

export function titleOfAction({ verb, ref }: Action, { title }: StepOptions): string {
  return title ?? `${verb.replace(/^./, (letter) => letter.toUpperCase())} ${describeRef(ref)}`;
}

export function titleOfExpectation({ subject, expected }: Expectation): string {
  return `Expect ${subject} ${expected}`;
}

export function titleOfKeep(checks: string[]): string {
  return `Expect ${checks.join(', ') || 'the standing checks'} to hold`;
}
