import type { Finding } from '../../base/verdict.js';
import type { JudgedProblem } from '../../checks/judge.js';
import { noHotLoop } from '../../checks/no-hot-loop.js';
import { noPanic } from '../../checks/no-panic.js';
import { isObject, type Entry } from '../../history/entries.js';
import { configMaps, describeRef, secrets } from '../../kube/resources.js';
import { revisionOfCopy } from '../../openshift/names.js';
import type { ScenarioResult } from '../../report/results.js';
import { gatherEvidence } from '../../engine/exhibits.js';
import { areDependent } from '../batches.js';
import type { Case } from '../cases.js';
import { LAW_CHECKS, SETTLES } from '../laws.js';
import { spoiledKeys } from '../../engine/values.js';
import { Attempt } from './attempt.js';
import { TrialRecord } from './record.js';
import type { TrialSetting } from './setting.js';
import { expectSymptoms, keepQuiet, settle } from './settle.js';

export interface TrialOptions {
  /** How long a quiet period follows. */
  quietFor: number;
  /** How long the operator may take to settle. */
  settleWithin: number;
  /** An operator that is still and healthy counts as settled while its operand rolls out, until a quiet period ends. */
  skipsRollout: boolean;
  /** It goes on after a broken law, to find them all. */
  isBaseline?: boolean;
}

/** Some cases disturbed together and undone, and what the operator made of them. */
export class Trial {
  readonly record: TrialRecord;
  readonly attempts: Attempt[];
  problems: JudgedProblem[] = [];
  /** The first problem showed only in the quiet period. */
  neededQuiet = false;
  evidence: ScenarioResult['evidence'] = [];
  private findings: Finding[] | undefined;
  /** It judges what comes after the cases. */
  private aftermath: TrialRecord;
  private readonly isRestless: boolean;
  private readonly open = new Set<Attempt>();
  private troubledAt = Infinity;

  constructor(
    private readonly setting: TrialSetting,
    cases: Case[],
    private readonly options: TrialOptions,
  ) {
    const isAlone = cases.length <= 1;
    // Case after case on one object flips all that is made from it, which looks like a loop. A real one goes on afterwards.
    const isRestless = !isAlone && cases.some(({ target }) => target.role === 'owned');
    const checks = LAW_CHECKS.filter((check) => !isRestless || check !== noHotLoop);
    const record = new TrialRecord(setting, cases[0]?.id ?? 'undisturbed', isAlone, checks);
    this.record = this.aftermath = record;
    this.isRestless = isRestless;
    // In company, those that can still heal get a moment for it, which tells the likely causes from the rest.
    const grace = isRestless ? setting.deadlines.stillness : 0;
    const isCutShort = () => this.isTroubled() && record.now() - this.troubledAt >= grace;
    this.attempts = cases.map((each) => new Attempt(each, setting, { record, isAlone, open: this.open, isCutShort }));
  }

  async run(): Promise<this> {
    const { setting, record, attempts } = this;
    const { history, client, operator, monitor, deadlines } = setting;
    const unlisten = history.listen((_entry, real) => this.notePassing(real));
    try {
      expectSymptoms(setting, ['Degraded', 'unavailable']);
      history.note({ phase: 'disturbance' });
      await this.attemptAll();
      const unsettled = this.isTroubled() ? undefined : await this.awaitCalm();
      this.problems = unsettled ? [this.unsettled(unsettled)] : this.problemsSoFar();
      if (this.problems.length > 0 && attempts.length <= 1) {
        const signal = AbortSignal.any([monitor.stopping.signal, AbortSignal.timeout(deadlines.request)]);
        this.evidence = await gatherEvidence(client, history, [operator], signal);
      }
      return this;
    } finally {
      unlisten();
      for (const each of new Set([record, this.aftermath])) each.close();
    }
  }

  /** Why the checks could not see enough to pass anything, if they could not. */
  blindness(): string | undefined {
    this.findings ??= this.record.judge.finish().findings;
    return this.findings.find(({ verdict }) => verdict === 'inconclusive')?.message;
  }

  /** Whether it was a batch of owned objects in which the operator logged a panic, and worked on without a break. */
  isShruggedOff(): boolean {
    const { record, problems, setting } = this;
    const now = record.now();
    const hasPaused = record.judge.clock.elapsed(0, now, [setting.operator.name]) < now;
    return this.isRestless && !hasPaused && problems.length > 0 && problems.every(({ check }) => check === noPanic.id);
  }

  private problemsSoFar(): JudgedProblem[] {
    const { record, aftermath } = this;
    if (aftermath === record) return record.problems();
    return [...record.problems(), ...aftermath.problems()];
  }

  private isTroubled(): boolean {
    if (this.troubledAt === Infinity && this.problemsSoFar().length > 0) this.troubledAt = this.record.now();
    return this.troubledAt < Infinity;
  }

  /** Each case begins as soon as nothing that it depends on is disturbed. */
  private async attemptAll(): Promise<void> {
    const waiting = new Set(this.attempts);
    const { open } = this;
    const isInWay = ({ subject: { target } }: Attempt, { subject: other }: Attempt) =>
      target === other.target || (target.role === 'owned' && areDependent(target, other.target));
    const mayStart = () =>
      waiting.size > 0 && !this.isTroubled() && !this.areAllOnDoubtfulObjects([...open, ...waiting]);
    while (open.size > 0 || mayStart()) {
      for (const attempt of mayStart() ? waiting : []) {
        if ([...open].some((other) => isInWay(attempt, other))) continue;
        waiting.delete(attempt);
        open.add(attempt);
        attempt.run().then(
          () => open.delete(attempt),
          (error: unknown) => this.setting.monitor.stopping.abort(error),
        );
      }
      await this.setting.glance();
    }
  }

  /** An object that has left one case in doubt is likely to leave the next, so a batch does not go on for its sake. */
  private areAllOnDoubtfulObjects(left: Attempt[]): boolean {
    const doubts = this.attempts.filter((each) => !left.includes(each) && each.isInDoubt());
    return left.every(({ subject }) => doubts.some((doubt) => doubt.subject.target === subject.target));
  }

  private async awaitCalm(): Promise<string | undefined> {
    const { setting, record, attempts, options } = this;
    if (this.isRestless) this.aftermath = new TrialRecord(setting, 'aftermath', false, [noHotLoop]);
    setting.history.note({ phase: 'recovery' });
    // Some controllers would not see for a minute that their input is back.
    if (attempts.some(({ subject }) => subject.target.role === 'input')) await setting.nudger.nudge();
    const unsettled = options.isBaseline ? undefined : await settle(setting, record, options, () => this.isTroubled());
    if (unsettled || this.isTroubled()) return unsettled;
    const landed = attempts.filter(({ outcome }) => outcome !== 'refused');
    for (const attempt of landed) attempt.weighExposures();
    if (options.quietFor === 0 || this.isTroubled()) return undefined;
    await keepQuiet(setting, record, options.quietFor, () => !options.isBaseline && this.isTroubled());
    const toTheEnd = { ...options, skipsRollout: false };
    const after = options.isBaseline ? undefined : await settle(setting, record, toTheEnd, () => this.isTroubled());
    this.neededQuiet = this.isTroubled();
    return after;
  }

  private unsettled(what: string): JudgedProblem {
    const { name } = this.setting.operator;
    const at = this.record.now();
    const message = `The ${name} operator did not settle: ${what}; expected it to.`;
    return { check: SETTLES, key: SETTLES, operator: name, since: at, at, counts: true, message };
  }

  /** A copy is made a while after its source was read, so it is put down to the last case that spoiled the source. */
  private notePassing(entry: Entry): void {
    if (!(isObject(entry, configMaps) || isObject(entry, secrets)) || entry.type !== 'ADDED') return;
    const { namespace, name } = entry.object.metadata;
    const cause = this.attempts.findLast(({ subject: { target, patch }, startedAt }) => {
      const { ref, role, object } = target;
      const isCopy =
        ref.resource.id === entry.resource && ref.namespace === namespace && revisionOfCopy(name, ref.name);
      return (
        isCopy &&
        role === 'owned' &&
        startedAt > 0 &&
        patch &&
        'data' in patch &&
        spoiledKeys(object, entry.object).length > 0
      );
    });
    cause?.warnings.add(
      `A bad value passed through a revision, in ${describeRef({ ...cause.subject.target.ref, name })}.`,
    );
  }
}
