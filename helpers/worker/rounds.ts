import type { Definition } from '../../core/engine/definition.js';
import type { Driver } from '../../core/engine/driver.js';
import { Runner, type RunnerHost, type RunOutcome } from '../../core/engine/runner.js';
import type { Declined, Owner } from './owner.js';

export interface RoundOptions extends Partial<Pick<RunnerHost, 'step' | 'progress'>> {
  started?: (run: Runner) => void;
}

export interface Rounds {
  /** `specFrame` is the line of a stack at which the spec went wrong. */
  outcomes: (RunOutcome & { specFrame: string | undefined })[];
  /** The verdict that the owner gave without a further round. */
  declined?: Declined['declined'];
}

function hostFor(owner: Owner): RunnerHost {
  const stopping = new AbortController();
  owner.untilStopped().catch((reason: unknown) => stopping.abort(reason));
  return {
    stopped: stopping.signal,
    credentials: (refused) => owner.credentials(refused),
    mayWrite: () => owner.mayWrite(),
    cleanUp: () => owner.cleanUp(),
    progress: (progress) => void owner.progress(progress).catch(() => undefined),
  };
}

/** Runs a scenario in this process, as often as the owner asks for it. */
export async function runRounds(owner: Owner, definition: Definition, options: RoundOptions = {}): Promise<Rounds> {
  const { started, ...overrides } = options;
  const outcomes: Rounds['outcomes'] = [];
  let isDue = true;
  while (isDue) {
    const assignment = await owner.begin(definition.id);
    if ('declined' in assignment) return { outcomes, declined: assignment.declined };
    let calls: Driver['calls'] | undefined;
    const perform = (driver: Driver) => {
      ({ calls } = driver);
      return definition.perform(driver);
    };
    const run = new Runner({ ...definition, perform }, assignment, { ...hostFor(owner), ...overrides });
    started?.(run);
    const outcome = await run.outcome;
    outcomes.push({ ...outcome, specFrame: calls?.frameOf(outcome.error) });
    isDue = await owner.end({ result: outcome.result, wasRefused: outcome.wasRefused });
  }
  return { outcomes };
}
