import type { Entry } from '../history/entries.js';
import { Stop } from '../base/verdict.js';
import { describeRef, describeScope, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { resolveDuration } from '../openshift/deadlines.js';
import { formatDuration } from '../base/durations.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { Observation } from '../openshift/state.js';
import type { ScenarioResult, Step } from '../report/results.js';
import type { LiveState } from './live-state.js';
import { type Monitor, POLL } from './monitor.js';
import type { Invariant, Wait } from './driver.js';
import type { OwnWrite } from './own-writes.js';
import type { StepLog } from './step-log.js';

/** Waits on the history. No deadline is declared missed, and no quiet period kept, until the watches have caught up. */
export class Waiter {
  readonly recoveries: ScenarioResult['recoveries'] = [];
  /** When we last wrote, or saw the last of a recovery. A quiet period counts from then. */
  lastActivityAt = 0;
  private readonly recovered = new WeakSet<OwnWrite>();

  constructor(
    private readonly monitor: Monitor,
    private readonly state: LiveState,
    private readonly steps: Pick<StepLog, 'awaiting'>,
    private readonly nudge: (operator: Operator) => Promise<unknown>,
  ) {
    monitor.history.listen((entry) => {
      if ('wrote' in entry || 'landed' in entry || 'labFault' in entry) this.noteActivity(entry.t);
    });
  }

  noteActivity(t: number): void {
    this.lastActivityAt = Math.max(this.lastActivityAt, t);
  }

  async wait(wait: Wait, step: Step): Promise<void> {
    const { monitor, state } = this;
    const { history, deadlines, judge } = monitor;
    const within = resolveDuration(wait.within, deadlines);
    const overtime = resolveDuration(wait.overtime ?? '0s', deadlines);
    const steadyFor = resolveDuration(wait.steadyFor ?? '0s', deadlines);
    const write = wait.only && state.lastWriteTo(wait.only);
    const start = wait.sinceWrite && write ? write.sentAt : history.now();
    const concerned = this.concernedBy(wait);
    const elapsed = (to = history.now()) => (wait.otherwise ? to - start : judge.clock.elapsed(start, to, concerned));
    const notePause = (to: number) => (step.pausedMs = Math.max(0, to - start - elapsed(to)) || undefined);
    const setLimit = (ms: number | undefined) => Object.assign(step, { limitMs: ms, limit: ms && formatDuration(ms) });
    setLimit(within || undefined);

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
        const quietLeft =
          held === undefined ? Infinity : steadyFor - judge.clock.elapsed(held, history.now(), concerned);
        if (elapsed(held) > (stretched ?? within + overtime)) {
          notePause(history.now());
          if (stretched !== undefined) throw this.doubtOf(wait) ?? this.missed(wait, step, last);
          await monitor.catchUp();
          await wait.logs?.catchUp().then(look);
          stretched = elapsed();
        } else if (quietLeft <= 0 || (held !== undefined && wait.isFinal?.(state))) {
          await monitor.catchUp(wait.only && wait.proves ? wait.scopes : undefined);
          if (heldSince === held) return;
        } else {
          if (held === undefined) this.steps.awaiting(step.title, last.seen, within - elapsed());
          else this.steps.awaiting('Wait for steady state', last.seen, quietLeft);
          for (const operator of wait.nudges?.(state) ?? []) await this.nudge(operator);
          await changed();
          look();
        }
      }
    });
    const doubt = this.doubtOf(wait);
    if (doubt) throw doubt;
    const stayed = Math.min(steadyFor, history.now() - (heldSince ?? 0));
    if (steadyFor > 0) step.observed = `${last.seen}, and stayed so for ${formatDuration(stayed)}`;

    const waited = heldSince === heldAtFirst ? undefined : heldSince;
    const repairedAt = this.repairedAt(wait);
    const reached = repairedAt ?? waited;
    this.noteActivity(reached ?? heldSince ?? 0);
    if (reached === undefined) {
      // Nothing was awaited, so no figure is held to the limit.
      setLimit(undefined);
      step.measured = 'true from the start';
      return;
    }

    const disturbedAt = wait.otherwise ? start : (write?.sentAt ?? Math.min(start, state.lastWriteAt ?? start));
    step.measuredMs = Math.max(0, reached - disturbedAt);
    step.measured = formatDuration(step.measuredMs);
    const pausedMs = notePause(Math.max(start, reached));
    // The time is from the disturbance, and so must be the limit that stands beside it.
    const limitMs = within + start - disturbedAt;
    if (start - disturbedAt >= 1000) setLimit(limitMs);
    // The ledger has given it longer, as it does an operator that shows no sign of a sync.
    if (step.measuredMs > limitMs + (pausedMs ?? 0) && wait.overtime) setLimit(undefined);
    if (!wait.only || !write || repairedAt === undefined) return;
    if (
      wait.sinceWrite &&
      !wait.overtime &&
      waited === undefined &&
      elapsed(Math.min(repairedAt, this.storedAt(wait.only))) > within
    )
      throw new Stop(
        'failed',
        `Expected ${wait.subject} ${wait.expected} within ${step.limit}, but that took ${step.measured}.`,
      );
    if (this.recovered.has(write)) return;
    this.recovered.add(write);
    this.recoveries.push({ object: describeRef(wait.only), ms: reached - disturbedAt, limitMs, pausedMs });
  }

  async invariant(invariant: Invariant, step: Step): Promise<void> {
    const { monitor, state } = this;
    const { history } = monitor;
    const lasting = resolveDuration(invariant.lasting, monitor.deadlines);
    const start = history.now();
    let blind: string | undefined;
    step.limit = invariant.limit;

    const look = (entry?: Entry) => {
      const { holds, seen, measured } = invariant.test(state, entry);
      step.observed = seen;
      step.measured = measured;
      if (entry) blind ??= this.blindness(invariant, entry);
      if (holds) return;
      const message = `Expected ${invariant.subject} ${invariant.expected}, but at +${formatDuration(history.now())} ${seen}.`;
      throw this.doubtOf(invariant) ?? new Stop('failed', message);
    };
    await this.listening(look, async () => {
      await invariant.during?.();
      const since = history.now();
      await this.waitOut(
        step.title,
        () => lasting - monitor.judge.clock.elapsed(since, history.now(), this.concernedBy(invariant)),
      );
      await invariant.logs?.catchUp().then(() => look());
    });
    if (blind)
      throw new Stop(
        'inconclusive',
        `Expected ${invariant.subject} ${invariant.expected}, but changes to ${blind} were missed in a gap in the watch.`,
      );
    const doubt = this.doubtOf(invariant);
    if (doubt) throw doubt;
    step.measured ??= `held for ${formatDuration(history.now() - start)}`;
  }

  /** Lets `lasting` ms pass since the last activity, and longer while a check cannot tell a burst from a loop. */
  async keepQuiet(title: string, lasting: number): Promise<void> {
    const { history, judge, deadlines } = this.monitor;
    const latest = history.now() + lasting + deadlines.degraded;
    const undecidedFor = () => Math.min(judge.undecidedUntil(), latest) - history.now();
    const left = () => lasting - judge.clock.elapsed(this.lastActivityAt, history.now(), [...judge.involved]);
    do await this.waitOut(title, () => Math.max(left(), undecidedFor()));
    while (undecidedFor() > 0);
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

  /** Lets time pass until none is left, with the checks looking on. */
  private async waitOut(title: string, timeLeft: () => number): Promise<void> {
    const { stopping, history } = this.monitor;
    for (let left = timeLeft(); left > 0; left = timeLeft()) {
      this.steps.awaiting(title, 'nothing amiss so far', left);
      await history.clock.pause(Math.min(left, POLL), stopping.signal);
      stopping.signal.throwIfAborted();
    }
    await this.monitor.catchUp();
  }

  /** The operators whose change of leader stops this deadline. */
  private concernedBy(wait: Pick<Wait, 'operator' | 'only' | 'scopes' | 'proves'>): string[] {
    const { operator, only, scopes } = wait;
    const { operators } = this.monitor.judge;
    const damage = only && wait.proves === 'reaction' ? this.state.damageIn(only) : undefined;
    if (damage) return this.monitor.judge.ledger.pausesFor(damage.fault);
    if (operator) return [operator.name];
    const all = only
      ? operators.disturbedBy(only, this.state.original(only))
      : scopes.flatMap(({ namespace }) => operators.allIn(namespace));
    return all.map(({ name }) => name);
  }

  /** When someone else reconciled the object that a wait is about, after our write to it. */
  private repairedAt(wait: Wait): number | undefined {
    const { only, otherwise } = wait;
    const write = only && this.state.lastWriteTo(only);
    if (!only || !write || otherwise || (wait.proves && wait.proves !== 'reaction')) return undefined;
    // It may have been right for a while, and have changed in other ways since.
    const versions = this.state.writes.versionsAfter(only);
    if (wait.proves) return this.state.damageIn(only)?.standing().resolvedAt ?? versions.at(-1)?.t;
    const isRight = (object: KubeObject) => wait.test(this.state.with(only, object)).holds;
    const lastWrong = versions.findLastIndex(({ object }) => !isRight(object));
    return versions[lastWrong + 1]?.t ?? versions.at(-1)?.t;
  }

  /** When the server says that the object was last written. A slow watch may have shown that much later. */
  private storedAt(ref: Ref): number {
    const { creationTimestamp, managedFields = [] } = this.state.now.get(ref)?.metadata ?? {};
    const stamps = [creationTimestamp, ...managedFields.map(({ time }) => time)];
    return Math.max(...stamps.map((stamp) => Date.parse(stamp ?? '') || 0)) - this.monitor.history.startedAt;
  }

  private doubtOf({ subject, expected, doubt }: Wait | Invariant): Stop | undefined {
    const why = doubt?.(this.state);
    return why === undefined ? undefined : new Stop('inconclusive', `Expected ${subject} ${expected}. ${why}`);
  }

  private missed(
    { subject, expected, otherwise }: Wait,
    { limit, pausedMs }: Step,
    { holds, seen }: Observation,
  ): Stop {
    const paused = pausedMs ? `, and ${formatDuration(pausedMs)} more for a pause` : '';
    const deadline = limit ? ` within ${limit}${paused}` : '';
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
      const woken = new AbortController();
      wake = () => woken.abort();
      await history.clock.pause(POLL, woken.signal);
      stopping.signal.throwIfAborted();
    };
    look();
    const unlisten = history.listen((_, real) => {
      try {
        look(real);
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
