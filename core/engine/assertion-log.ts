import type { History } from '../history/live/history.js';
import { describeRef } from '../kube/resources.js';
import type { Observation } from '../openshift/state.js';
import { type Invariant, type ScenarioState, titleOfExpectation, type Wait } from './driver.js';
import { type Asserted, type Proof, proofOfWait, proofOfWindow } from './evidence.js';
import { LiveState } from './live-state.js';
import { PastStates } from './past-states.js';

interface Met extends Omit<Asserted, 'relapse'> {
  /** How many faults and undos had landed by then. */
  writes: number;
  test?: Wait['test'] | undefined;
}

/** The assertions that a scenario has met, each with what it proves. */
export class AssertionLog {
  private readonly met: Met[] = [];
  private readonly past: PastStates;
  private writes = 0;

  constructor(
    history: History,
    private readonly state: LiveState,
  ) {
    this.past = new PastStates(history);
    history.listen((entry) => {
      if ('wrote' in entry && entry.wrote.purpose !== 'nudge') this.writes++;
    });
  }

  add(title: string, line: string | undefined, proof: Proof): void {
    this.met.push({ title, line, proof, writes: this.writes });
  }

  addWait(wait: Wait, line: string | undefined): void {
    const { proves, steadyFor, mustLast } = wait;
    let proof: Proof = proves ? { shows: proves } : proofOfWait(this.samplesOf(wait));
    if (proof.shows === 'nothing' && steadyFor) proof = this.weighWindow(wait);
    // One that says what it proves goes by more than the objects, and a check watches over what follows it.
    this.met.push({
      title: titleOfExpectation(wait),
      line,
      proof,
      mustLast,
      writes: this.writes,
      test: proves ? undefined : (state) => wait.test(state),
    });
  }

  addWindow(invariant: Invariant, line: string | undefined): void {
    this.add(titleOfExpectation(invariant), line, this.weighWindow(invariant));
  }

  /** The state as our last write left it. A scope that is first watched later on is in it too. */
  stateAfterLastWrite(): ScenarioState {
    return Object.create(this.state, { now: { get: () => this.past.afterLastWrite() } }) as ScenarioState;
  }

  /** To be called at the scenario's end. */
  conclude(): Asserted[] {
    return this.met.map(({ test, writes, ...asserted }) => {
      const observed = test && writes === this.writes ? observe(test, this.state) : undefined;
      return { ...asserted, relapse: observed?.holds === false ? observed.seen : undefined };
    });
  }

  private samplesOf(wait: Wait): { holds: boolean; isOurs: boolean }[] {
    return Array.from(this.past.since(wait.operator ? undefined : wait.scopes), ({ state, isOurs }) => ({
      holds: observe((each) => wait.test(each), this.state.at(state)).holds,
      isOurs,
    }));
  }

  private weighWindow({ only, includes, scopes: [scope] }: Wait | Invariant): Proof {
    if (only) return proofOfWindow([this.past.isAsWeLeftIt(describeRef(only))]);
    const members =
      scope && includes
        ? this.state
            .everSeen(scope)
            .filter(includes)
            .map(({ metadata }) => describeRef({ ...scope, name: metadata.name }))
        : [];
    return proofOfWindow(members.map((member) => this.past.isAsWeLeftIt(member)));
  }
}

/** A scenario's own test may not be written for a state that it was never going to see. */
function observe(test: Wait['test'], state: ScenarioState): Observation {
  try {
    return test(state);
  } catch {
    return { holds: false, seen: 'its test threw an error' };
  }
}
