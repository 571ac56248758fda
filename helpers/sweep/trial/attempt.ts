import { isDeepStrictEqual } from 'node:util';
import { InputError, messageOf } from '../../base/errors.js';
import type { Action } from '../../disrupt/action.js';
import { Vanished, type Receipt } from '../../disrupt/disruptor.js';
import type { Undone } from '../../disrupt/undo.js';
import { dataOf, hasData } from '../../kube/data.js';
import { hasStatus } from '../../kube/errors.js';
import { isAtLeast } from '../../kube/resources.js';
import type { Condition, KubeObject } from '../../kube/types.js';
import { complaintsOf } from '../../openshift/complaints.js';
import type { Case } from '../cases.js';
import { hasHealed, isWhole } from './healed.js';
import { worksInPasses } from '../../engine/nudger.js';
import type { TrialRecord } from './record.js';
import type { TrialSetting } from './setting.js';

/** In company, a case gets this part of the time to heal. If that is not enough, it is tried alone. */
const SHARE_IN_COMPANY = 0.6;
/** Of the time to heal, this part passes before a nudge, unless the operator falls still sooner. */
const SHARE_BEFORE_NUDGE = 0.4;
/** Of the time after which an operator is at rest, this part passes before what it made anew is disturbed again. */
const SHARE_AFTER_RENEWAL = 0.4;

/** `left`: it need not heal, and did not. `refused`: the server would not take the write, or it changed nothing. */
export type AttemptOutcome =
  'unstarted' | 'refused' | 'missing' | 'healed' | 'said so' | 'unhealed' | 'left' | 'cut short';

/** What the trial tells each attempt. */
export interface Company {
  record: TrialRecord;
  isAlone: boolean;
  /** The attempts whose objects are disturbed now. */
  open: Set<Attempt>;
  /** Whether a law has been broken, so that waiting any longer is of no use. */
  isCutShort: () => boolean;
}

/** One case in one trial: disturb, watch, undo. Times are on the trial's axis. */
export class Attempt {
  outcome: AttemptOutcome = 'unstarted';
  startedAt = 0;
  endedAt = 0;
  /** Why the server refused, or what is in doubt. */
  note: string | undefined;
  complaint: Condition | undefined;
  /** The writes of the nudge that it needed. */
  nudges: Action[] = [];
  nudgedAt = -Infinity;
  /** The operator was at work on other cases when it was nudged, and might have got to this one anyway. */
  wasBusy = false;
  /** A bad value may be on its way to the operand, and only a trial alone can tell. */
  mayBeExposed = false;
  readonly warnings = new Set<string>();
  undone: Undone[] = [];

  constructor(
    readonly subject: Case,
    private readonly setting: TrialSetting,
    private readonly company: Company,
  ) {}

  /** Whether company leaves its verdict open. */
  isInDoubt(): boolean {
    return this.mayBeExposed || ['unstarted', 'unhealed', 'missing'].includes(this.outcome);
  }

  async run(): Promise<void> {
    const { target, mustHeal, title } = this.subject;
    const { history, operator, disruptor, deadlines, monitor } = this.setting;
    const receipt = await this.disturb();
    if (!receipt) return;
    const fault = { object: target.name, operator: operator.name, what: `${title} ${target.name}` };
    if (mustHeal) history.note({ fault: { ...fault, state: 'made' } });
    this.outcome = await this.watch(receipt);
    if (this.outcome === 'said so' && mustHeal && !this.subject.hold)
      this.warnings.add('It did not heal. The operator turned Degraded, which keeps the law.');
    const seenAt = this.setting.activity.lastSeen(target.name) - this.company.record.origin;
    this.endedAt = this.outcome === 'healed' && seenAt >= this.startedAt ? seenAt : this.company.record.now();
    if (this.outcome !== 'healed' && this.outcome !== 'cut short') this.weighExposures();
    // The check gives its verdict at the tick.
    if (this.outcome === 'unhealed' && this.company.isAlone) await monitor.catchUp();
    if (mustHeal) history.note({ fault: { ...fault, state: this.outcome === 'healed' ? 'healed' : 'undone' } });
    this.undone = await disruptor.undo([target.ref], { patience: deadlines.recreate, signal: monitor.stopping.signal });
  }

  /** Looks where its bad values have got to. It is called once more when the operator has settled. */
  weighExposures(): void {
    const { target } = this.subject;
    const { history, operator, exposures } = this.setting;
    const isInput = target.role === 'input';
    for (const { what, isInUse, isRelayed, isAmbiguous } of exposures.of(target)) {
      if (isRelayed) {
        if (isInUse && (this.company.isAlone || !isAmbiguous))
          this.warnings.add(`The operator passes this input on unchecked: ${what}.`);
      } else if (!this.company.isAlone) this.mayBeExposed ||= isInput || this.outcome !== 'said so';
      else if (isInUse) history.note({ exposure: { object: target.name, operator: operator.name, what, isInput } });
    }
  }

  private async awaitTurn(): Promise<void> {
    const { setting, company } = this;
    const { object, ref, name, role } = this.subject.target;
    const waitWhile = async (isEarly: () => boolean, most: number) => {
      const limit = company.record.now() + most;
      while (isEarly() && company.record.now() < limit) await setting.glance();
    };
    // What fills a ConfigMap or Secret may be a controller that other cases have restarted.
    const isUnattended = () => setting.operandLeaders.whyIdle() !== undefined && !company.isCutShort();
    if (hasData(object)) await waitWhile(isUnattended, setting.deadlines.leaderTakeover);
    // What was undone a moment ago, or is made from something that was, may not be back yet.
    await waitWhile(() => !isWhole(object, setting.history.view.get(ref)), setting.deadlines.heal);
    // Two controllers may each make a new key for the last case, and the slower write would pass for a repair of this one.
    const isRenewed = role === 'owned' && !isDeepStrictEqual(dataOf(object), dataOf(setting.history.view.get(ref)));
    const rest = setting.deadlines.stillness * SHARE_AFTER_RENEWAL;
    const isFresh = () => setting.history.now() - setting.activity.lastSeen(name) < rest;
    if (isRenewed) await waitWhile(isFresh, setting.deadlines.stillness);
  }

  private async disturb(): Promise<Receipt | undefined> {
    const { target, action } = this.subject;
    const { disruptor } = this.setting;
    await this.awaitTurn();
    this.startedAt = this.endedAt = this.company.record.now();
    try {
      const receipt = await disruptor.perform(action);
      if (receipt.changed) return receipt;
      this.outcome = 'refused';
      this.note = 'The server stored nothing new.';
    } catch (error) {
      const isMissing = error instanceof Vanished;
      if (!isMissing && !(error instanceof InputError) && !hasStatus(error, 400, 403, 405, 422)) throw error;
      this.outcome = isMissing ? 'missing' : 'refused';
      this.note = messageOf(error);
    }
    this.undone = await disruptor.undo([target.ref]);
    return undefined;
  }

  private async watch(receipt: Receipt): Promise<AttemptOutcome> {
    const { setting, company, subject } = this;
    const { deadlines, activity, operator } = setting;
    const { record, isAlone } = company;
    const isInput = subject.target.role === 'input';
    const toHeal = deadlines.heal * (isAlone ? 1 : SHARE_IN_COMPANY);
    const limit = isInput ? deadlines.recreate : toHeal;
    const since = record.now();
    let complainedAt = Infinity;
    for (;;) {
      const elapsed = record.judge.clock.elapsed(since, record.now(), [operator.name]);
      if (this.hasHealed(receipt) && !isInput) return 'healed';
      if (company.isCutShort()) return 'cut short';
      this.complaint = this.findComplaint();
      complainedAt = this.complaint ? Math.min(complainedAt, record.now()) : Infinity;
      // A healthy operator complains for a moment of what it is about to repair.
      const hasSaidSo = record.now() - complainedAt >= deadlines.stillness * (subject.hold ? 1 : 2);
      const isStill = activity.stillFor(record.origin + this.startedAt) >= deadlines.stillness;
      const isAtRest = isStill && this.nudges.length > 0 && record.now() - this.nudgedAt >= deadlines.stillness;
      // What must heal gets all of its time when it is alone, in case a controller comes round only each minute.
      const hasHadEnough = isAtRest && !(subject.mustHeal && isAlone);
      const isOver = elapsed > limit || hasHadEnough || (hasSaidSo && (subject.mustHeal || !isInput));
      if (isOver && (record.now() >= record.judge.undecidedUntil() || elapsed > 2 * limit)) {
        if (this.hasHealed(receipt)) return 'healed';
        if (this.complaint) return 'said so';
        return subject.mustHeal ? 'unhealed' : 'left';
      }

      // An input gets a single nudge, since each of our writes makes the checks start counting anew.
      const isDue = isInput || worksInPasses(operator) || isStill || elapsed >= toHeal * SHARE_BEFORE_NUDGE;
      const isAgain = subject.mustHeal && !isInput && record.now() - this.nudgedAt >= 2 * deadlines.stillness;
      if (isDue && (this.nudges.length === 0 || isAgain)) {
        this.wasBusy = !isAlone && !isStill && !worksInPasses(operator);
        await setting.nudger.nudge();
        this.nudgedAt = record.now();
        this.nudges = setting.nudger.lastActions;
      }
      await setting.glance();
    }
  }

  private hasHealed({ uid, resourceVersion, before, after }: Receipt): boolean {
    const { target } = this.subject;
    const now: KubeObject | undefined = this.setting.history.view.get(target.ref);
    // Until the watch has shown our write, the object only looks well.
    const isAfterUs =
      now?.metadata.uid !== uid ||
      (resourceVersion !== undefined && isAtLeast(now.metadata.resourceVersion, resourceVersion));
    const isOlder =
      now !== undefined &&
      before !== undefined &&
      !isAtLeast(now.metadata.resourceVersion, before.metadata.resourceVersion);
    return isAfterUs && !isOlder && hasHealed(this.subject, before ?? target.object, after, now);
  }

  /** In company, a complaint is about the object only if a line of it names that one, and no other that is disturbed. */
  private findComplaint(): Condition | undefined {
    const { name } = this.subject.target.ref;
    const others = [...this.company.open].map(({ subject }) => subject.target.ref.name).filter((each) => each !== name);
    const isAbout = (line: string) => {
      const words = line.split(/[^\w.:-]+|:(?= )/);
      return words.includes(name) && !others.some((other) => words.includes(other));
    };
    const all = complaintsOf(this.setting.history.view, this.setting.operator);
    const named = all.find(({ message = '' }) => message.split('\n').some(isAbout));
    return named ?? (this.company.isAlone ? all[0] : undefined);
  }
}
