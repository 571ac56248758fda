import { Judge, type JudgedProblem } from '../../checks/judge.js';
import type { Entry, Header } from '../../history/entries.js';
import { LAW_CHECKS } from '../laws.js';
import type { TrialSetting } from './setting.js';

/** The same entry on an axis that begins at `origin`. */
function shifted(entry: Entry, origin: number): Entry {
  const t = Math.max(0, entry.t - origin);
  if ('tick' in entry) return { t, tick: entry.tick - origin };
  if ('gap' in entry) return { t, gap: { ...entry.gap, from: Math.max(0, entry.gap.from - origin) } };
  return 'log' in entry && entry.at !== undefined ? { ...entry, t, at: entry.at - origin } : { ...entry, t };
}

/** One trial's part of the sweep's history, with a judge of its own. It stands alone, as a scenario's does. */
export class TrialRecord {
  readonly header: Header;
  readonly judge: Judge;
  /** Kept only where a recording may be wanted. */
  readonly entries: Entry[] = [];
  /** When it began, on the sweep's axis. */
  readonly origin: number;
  private readonly unlisten: () => void;
  private isTicking = false;

  constructor(
    private readonly setting: TrialSetting,
    id: string,
    private readonly keepsEntries: boolean,
    checks = LAW_CHECKS,
  ) {
    const { history, monitor, operator } = setting;
    this.origin = history.now();
    this.header = {
      ...monitor.header,
      startedAt: new Date(history.startedAt + this.origin).toISOString(),
      scenario: { id, operators: [operator.name], readOnly: false, allow: {} },
    };
    this.judge = new Judge(this.header, checks);
    for (const entry of setting.present()) this.observe(entry);
    this.unlisten = history.listen((entry) => this.observe(entry));
    const t = this.origin;
    this.observe({ t, involve: operator.name });
    // What the checks make of the state that they were given must not count as new.
    this.observe({ t, tick: t });
    this.observe({ t, phase: 'baseline' });
  }

  now(): number {
    return this.setting.history.now() - this.origin;
  }

  /** The laws that have been broken so far, causes first. */
  problems(): JudgedProblem[] {
    const { targets, history, monitor } = this.setting;
    if (!this.isTicking && this.judge.wantsTick(this.now())) {
      this.isTicking = true;
      // The monitor keeps the reason for a failure, and the next glance throws it.
      monitor.catchUp().then(
        () => (this.isTicking = false),
        (error: unknown) => monitor.stopping.abort(error),
      );
    }
    // A loop on a target in another operator's namespace is put down to that operator.
    for (const { check, operator, object } of this.judge.problems()) {
      const isOurs = check === 'no-hot-loop' && targets.some(({ name }) => name === object);
      if (isOurs && operator && !this.judge.involved.has(operator)) history.note({ involve: operator });
    }
    return this.judge.problems().filter((problem) => problem.counts && !this.setting.isStanding(problem));
  }

  close(): void {
    this.observe({ t: this.setting.history.now(), phase: 'evidence' });
    this.unlisten();
  }

  private observe(entry: Entry): void {
    const own = shifted(entry, this.origin);
    if (this.keepsEntries) this.entries.push(own);
    this.judge.observe(own);
  }
}
