import type { Entry } from '../../history/entries.js';
import { Stop } from '../../base/verdict.js';
import { pause } from '../../base/pause.js';
import { describeRef, describeScope } from '../../kube/resources.js';
import { resolveDuration } from '../../openshift/deadlines.js';
import { formatDuration } from '../../base/durations.js';
import type { Observation } from '../../openshift/state.js';
import type { ScenarioResult, Step } from '../../report/results.js';
import type { LiveState } from './live-state.js';
import { GLANCE, type Monitor } from './monitor.js';
import type { Invariant, Wait } from '../api/driver.js';
import type { StepLog } from './step-log.js';

/** Waits on the history. No deadline is declared missed, and no quiet period kept, until the watches have caught up. */
export class Waiter {
  readonly recoveries: ScenarioResult['recoveries'] = [];
  /** When we last wrote, or saw the last of a recovery. */
  stirredAt = 0;

  constructor(
    private readonly monitor: Monitor,
    private readonly state: LiveState,
    private readonly steps: StepLog,
  ) {}

  async wait(wait: Wait, step: Step): Promise<void> {
    const { monitor, state } = this;
    const { history, deadlines, judge } = monitor;
    const within = resolveDuration(wait.within, deadlines);
    const steadyFor = resolveDuration(wait.steadyFor ?? '0s', deadlines);
    const start = (wait.recoveryOf && state.landedAt(wait.recoveryOf)) ?? history.now();
    const elapsed = (to = history.now()) => (wait.otherwise ? to - start : judge.clock.elapsed(start, to));
    step.limit = within > 0 ? formatDuration(within) : undefined;

    let last = wait.test(state);
    let heldSince = last.holds ? history.now() : undefined;
    const heldAtFirst = heldSince;
    const isMet = () => heldSince !== undefined && steadyFor === 0;
    const look = () => {
      const now = isMet() ? last : wait.test(state);
      if (!now.holds) heldSince = undefined;
      else if (heldSince === undefined || now.mark !== last.mark) heldSince = history.now();
      step.observed = (last = now).seen;
    };

    await this.listening(look, async (changed) => {
      // What only catching up brings to light may have been true in time, so the deadline stretches that far, once.
      let stretched = wait.otherwise ? within : undefined;
      while (!isMet()) {
        const held = heldSince;
        const quietLeft = held === undefined ? Infinity : steadyFor - judge.clock.elapsed(held, history.now());
        if (elapsed(held) > (stretched ?? within)) {
          if (stretched !== undefined) throw this.missed(wait, step, last);
          await monitor.catchUp();
          stretched = elapsed();
        } else if (quietLeft <= 0) {
          await monitor.catchUp();
          if (heldSince === held) return;
        } else {
          if (held === undefined) this.steps.awaiting(step.title, last.seen, within - elapsed());
          else this.steps.awaiting('Expect nothing to stir', last.seen, quietLeft);
          await changed();
          look();
        }
      }
    });

    const reached = (wait.recoveryOf && state.now.seenSince(wait.recoveryOf)) ?? heldSince ?? history.now();
    const took = Math.max(0, elapsed(reached));
    step.measured = reached === heldAtFirst && !wait.recoveryOf ? 'no wait' : formatDuration(took);
    if (steadyFor > 0) step.observed = `${last.seen}, and stayed so for ${formatDuration(steadyFor)}`;
    if (wait.recoveryOf) this.recoveries.push({ object: describeRef(wait.recoveryOf), ms: took, limitMs: within });
    this.stirredAt = Math.max(this.stirredAt, reached);
  }

  async invariant(invariant: Invariant, step: Step): Promise<void> {
    const { monitor, state } = this;
    const { history } = monitor;
    const lasting = resolveDuration(invariant.lasting, monitor.deadlines);
    const start = history.now();
    let blind: string | undefined;
    step.limit = invariant.limit;

    const look = (entry?: Entry) => {
      const { holds, seen } = invariant.test(state, entry);
      step.observed = seen;
      if (invariant.limit) step.measured = seen;
      if (entry) blind ??= this.blindness(invariant, entry);
      if (!holds)
        throw new Stop(
          'failed',
          `Expected ${invariant.subject} ${invariant.expected}, but at +${formatDuration(history.now())} ${seen}.`,
        );
    };
    await this.listening(look, async () => {
      await invariant.during?.();
      await this.sit(step.title, history.now(), lasting);
    });
    if (blind)
      throw new Stop(
        'inconclusive',
        `Expected ${invariant.subject} ${invariant.expected}, but changes to ${blind} were missed in a gap in the watch.`,
      );
    step.measured ??= `held for ${formatDuration(history.now() - start)}`;
  }

  /** Lets `lasting` ms pass from `since`, with the checks looking on. */
  async sit(title: string, since: number, lasting: number): Promise<void> {
    const { history, judge, stopping } = this.monitor;
    for (let left; (left = lasting - judge.clock.elapsed(since, history.now())) > 0;) {
      this.steps.awaiting(title, 'nothing amiss so far', left);
      await pause(Math.min(left, GLANCE), stopping.signal);
      stopping.signal.throwIfAborted();
    }
    await this.monitor.catchUp();
  }

  /** Resolves when the history shows what `test` looks for, or has caught up without showing it. */
  async see(test: () => boolean): Promise<void> {
    const { history, deadlines } = this.monitor;
    const giveUp = history.now() + Math.min(2000, deadlines.request);
    await this.listening(
      () => undefined,
      async (changed) => {
        while (!test() && history.now() < giveUp) await changed();
      },
    );
    if (!test()) await this.monitor.catchUp();
  }

  private missed({ subject, expected, otherwise }: Wait, { limit }: Step, { holds, seen }: Observation): Stop {
    const deadline = limit ? ` within ${limit}` : '';
    const when = formatDuration(this.monitor.history.now());
    return new Stop(
      otherwise ?? 'failed',
      `Expected ${subject} ${expected}${deadline}, but at +${when} ${holds ? `it was still changing (${seen})` : seen}.`,
    );
  }

  private blindness({ only, scopes }: Invariant, entry: Entry): string | undefined {
    const present = only && this.state.now.get(only);
    if (
      only &&
      'resource' in entry &&
      entry.afterGap &&
      entry.resource === only.resource.id &&
      entry.object.metadata.name === only.name
    )
      return describeRef(only);
    if (present || !('gap' in entry)) return undefined;
    const scope = scopes.find(
      ({ resource, namespace }) => resource.id === entry.gap.resource && namespace === entry.gap.namespace,
    );
    return scope && describeScope(scope);
  }

  /** Runs `work` while `look` sees every entry. What `look` throws ends the scenario at once. */
  private async listening(
    look: (entry?: Entry) => void,
    work: (changed: () => Promise<void>) => Promise<void>,
  ): Promise<void> {
    const { history, stopping } = this.monitor;
    let wake = () => {};
    const changed = async () => {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((wake = resolve), GLANCE)));
      clearTimeout(timer);
      stopping.signal.throwIfAborted();
    };
    look();
    const unlisten = history.listen((entry) => {
      try {
        look(entry);
      } catch (error) {
        stopping.abort(error);
      }
      wake();
    });
    try {
      await this.monitor.unlessStopped(work(changed));
    } finally {
      unlisten();
    }
  }
}
