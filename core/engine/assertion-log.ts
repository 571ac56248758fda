import type { Assertion } from '../history/entries.js';
import type { History } from '../history/live/history.js';
import { describeRef, isSameScope } from '../kube/resources.js';
import type { Observation } from '../openshift/state.js';
import { type Invariant, type ScenarioState, titleOfExpectation, type Wait } from './driver.js';
import { nothing, type Proof, proofOfWait, proofOfWindow, type Sample } from './evidence.js';
import type { HiddenValues } from './hidden-values.js';
import type { LiveState } from './live-state.js';
import { PastStates } from './past-states.js';

interface Met {
  /** How many faults and undos had landed by then. */
  writes: number;
  test?: Wait['test'] | undefined;
  mustLast?: boolean | undefined;
}

/** Works out what each assertion that a scenario has met shows of the cluster, and notes that in the history. */
export class AssertionLog {
  private readonly met: Met[] = [];
  private readonly past: PastStates;
  private writes = 0;

  constructor(
    private readonly history: History,
    private readonly state: LiveState,
    private readonly hidden: HiddenValues,
  ) {
    this.past = new PastStates(history);
    history.listen((entry) => {
      if ('wrote' in entry && entry.wrote.purpose !== 'nudge') this.writes++;
    });
  }

  add(assertion: Assertion, { test, mustLast }: Omit<Met, 'writes'> = {}): void {
    this.met.push({ writes: this.writes, test, mustLast });
    this.history.note({ asserted: { ...assertion, title: this.history.scrubber.scrub(assertion.title) } });
  }

  addWait(wait: Wait, line: string | undefined): void {
    const { proves, mustLast } = wait;
    const assertion = {
      title: titleOfExpectation(wait),
      line,
      proof: this.weighWait(wait),
      about: this.disturbedIn(wait),
    };
    // A wait with `proves` depends on logs or time, so it is not tested again at the end. A check covers a relapse.
    this.add(assertion, { mustLast, test: proves ? undefined : (state) => wait.test(state) });
  }

  addWindow(invariant: Invariant, line: string | undefined): void {
    this.add({ title: titleOfExpectation(invariant), line, proof: this.weighWindow(invariant) });
  }

  /** The object that a wait is about, or those members of its collection that we have disturbed. */
  disturbedIn({ only, operator, scopes }: Wait): string[] {
    if (only) return [describeRef(only)];
    const refs = operator ? [] : this.state.disturbed();
    return refs.filter((ref) => scopes.some((scope) => isSameScope(scope, ref))).map(describeRef);
  }

  /** The state as our last write left it. A scope that is first watched later on is in it too. */
  stateAfterLastWrite(): ScenarioState {
    return Object.create(this.state, { now: { get: () => this.past.afterLastWrite() } }) as ScenarioState;
  }

  /** To be called at the scenario's end. Notes each assertion that is false again, with no later write of ours to explain it. */
  noteLapses(): void {
    for (const [assertion, { test, writes, mustLast }] of this.met.entries()) {
      const observed = test && writes === this.writes ? observe(test, this.state) : undefined;
      if (observed?.holds === false)
        this.history.note({ lapsed: { assertion, mustLast, seen: this.hidden.scrub(observed.seen) } });
    }
  }

  private weighWait(wait: Wait): Proof {
    if (wait.proves === 'nothing') return nothing('it would also be met if no operator did anything');
    if (wait.proves) return { shows: wait.proves };
    const proof = proofOfWait(this.samplesOf(wait));
    return proof.shows === 'nothing' && wait.steadyFor ? this.weighWindow(wait) : proof;
  }

  private samplesOf(wait: Wait): Sample[] {
    return Array.from(this.past.since(wait.operator ? undefined : wait.scopes), ({ state, ...sample }) => ({
      holds: observe((past) => wait.test(past), this.state.at(state)).holds,
      ...sample,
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
