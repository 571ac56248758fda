import { isDeepStrictEqual } from 'node:util';
import { formatDuration } from '../../base/durations.js';
import type { Drift, DriftedField, HealClaim, LandedFault } from '../../history/entries.js';
import { describeCondition } from '../../openshift/resources.js';
import { describeDrift, healingOf, openFields, type Healing } from '../healed.js';
import type { BadCondition } from '../repairs.js';
import type { Account, Books, Standing } from './account.js';

const isLost = ({ isOurs, now }: DriftedField) => isOurs === true || now === 'absent' || now === 'empty';

/**
 * The account of one deletion or change of what an operator keeps. It is resolved when someone else has put the object
 * right in time, and it stays so until we write to that object again.
 */
export class Damage implements Account {
  /** The author has said that the object must heal, so no later step can excuse it. */
  claim: HealClaim | undefined;
  /** When we first nudged an operator while the object was wrong. A repair that waits for that shows a missing watch. */
  nudgedAt: number | undefined;
  /** As our write left the object. */
  private readonly first: Drift;
  private drift: Drift;
  /** When the object was first as it should be, or as it should be but for values that may be generated. */
  private restoredAt: number | undefined;
  private storedAt: number | undefined;
  private hasHealed = false;
  /** The longest time that an assertion about the object has given it. */
  private granted = 0;
  /** The operator showed no sign of a sync within `heal`, so it gets a whole resync period. */
  private isAsleep = false;
  /** How much of its time had passed when the operator was seen to be done with it. */
  private ignoredAfter: number | undefined;
  /** The latest tick at which the object was still wrong after its limit. */
  private overdueAt: number | undefined;
  private relapsedAt: number | undefined;
  private relapse: string | undefined;
  /** When we wrote to the object again, and the conditions in which its operator was reporting the damage then. */
  private closed: { t: number; isTakenBack: boolean; reports: BadCondition[] } | undefined;
  private reportClearedAt: number | undefined;

  constructor(
    public fault: LandedFault,
    drift: Drift,
    /** What the repair before this one had regenerated. */
    private readonly earlier: DriftedField[],
    /** The lab is making the operator crash or miss events, so only where it ends is judged. */
    private readonly isRepeated: boolean,
    private readonly books: Books,
  ) {
    this.first = this.drift = drift;
  }

  get healing(): Healing {
    return this.healingIn(this.drift);
  }

  get state(): 'repaired' | 'reported' | 'missing' | 'different' | 'relapsed' {
    if (this.closed?.reports.length) return 'reported';
    if (this.relapse) return 'relapsed';
    if (this.healing === 'healed') return 'repaired';
    return this.drift.isMissing ? 'missing' : 'different';
  }

  /** Our write changed nothing that has to come back. */
  get isHarmless(): boolean {
    return this.healingIn(this.first) === 'healed';
  }

  /** Set if the object is just as wrong as our write left it. */
  get neglect(): 'untouched' | 'after a restart' | undefined {
    if (
      this.hasHealed ||
      !isDeepStrictEqual([this.drift.isMissing, this.drift.fields], [this.first.isMissing, this.first.fields])
    )
      return undefined;
    return this.ignoredAfter === undefined ? 'untouched' : 'after a restart';
  }

  get isClosed(): boolean {
    return this.closed !== undefined;
  }

  /** "spec.replicas is 0 (it was 1)" */
  get difference(): string {
    return describeDrift(this.drift, this.earlier, this.fault.managers ?? []);
  }

  /** The milliseconds that the repair may take, pauses aside. */
  get limit(): number {
    const { heal, resync } = this.books.deadlines;
    const usual = this.fault.within ?? (this.isAsleep ? Math.max(heal, resync) : heal);
    return this.ignoredAfter ?? this.claim?.within ?? Math.max(usual, this.granted);
  }

  /** Until when a quiet period has to go on, to see whether a relapse lasts. */
  get undecidedUntil(): number {
    const isWatched = this.relapsedAt !== undefined && !this.closed && !this.relapse;
    return isWatched ? (this.relapsedAt ?? 0) + this.grace : 0;
  }

  healingIn(drift: Drift): Healing {
    return healingOf(drift, this.earlier, this.fault.managers ?? []);
  }

  claimHealing(claim: HealClaim, t: number): void {
    const { operator, managers } = claim;
    this.claim = claim;
    this.fault = { ...this.fault, kind: 'damage', operator, managers, isOwed: true, isHeld: false };
    // Other managers may count now, so the object is looked at afresh.
    if (this.healing === 'drifted' && !this.relapse) [this.hasHealed, this.relapsedAt] = [false, undefined];
    this.observe(this.drift, t);
  }

  /** An assertion about the object has begun at `t`. One that has to wait counts its time from its own start. */
  grant(within: number, t: number, sinceWrite: boolean): void {
    const head = sinceWrite || this.restoredAt !== undefined ? 0 : this.elapsed(t);
    this.granted = Math.max(this.granted, head + within);
  }

  endDeadline(t: number): void {
    this.ignoredAfter = this.elapsed(t);
  }

  observe(drift: Drift, t: number): void {
    if (this.closed) return;
    this.drift = drift;
    const { healing } = this;
    if (this.hasHealed) {
      this.relapsedAt = this.hasRelapsed() ? (this.relapsedAt ?? t) : undefined;
    } else if (healing === 'drifted') {
      this.restoredAt = this.storedAt = undefined;
    } else if (drift !== this.first && !this.isHarmless) {
      this.restoredAt ??= t;
      this.storedAt ??= drift.storedAt;
      this.hasHealed = healing === 'healed' && !this.isRepeated;
    }
  }

  /** An assertion has shown the object reacting to a later setting, so its new values are what the author expects. */
  acceptNewValues(reactedAt: number): void {
    const { accounts } = this.books;
    const hasLaterSetting = accounts.some(({ fault }) => fault.kind === 'stimulus' && fault.sentAt > this.fault.sentAt);
    const isAboutRelapse = this.relapsedAt !== undefined && reactedAt > (this.restoredAt ?? Infinity);
    if (!isAboutRelapse || !hasLaterSetting || !this.hasOnlyThirdValues()) return;
    this.relapse = this.relapsedAt = undefined;
    this.close(reactedAt, false, []);
  }

  observeNudge(t: number): void {
    if (!this.closed && this.restoredAt === undefined) this.nudgedAt ??= t;
  }

  /** We are writing to the object again. `reports` are from just before, since the operator may answer at once. */
  close(t: number, isTakenBack: boolean, reports: BadCondition[]): void {
    this.closed ??= { t, isTakenBack, reports: isTakenBack && !this.hasHealed ? reports : [] };
    this.observeConditions(t);
  }

  observeConditions(t: number): void {
    if (this.closed?.reports.length)
      this.reportClearedAt = this.unclearedReport() ? undefined : (this.reportClearedAt ?? t);
  }

  /** The conditions that have turned bad since the fault, where the scenario accepts those in place of a repair. */
  reports(): BadCondition[] {
    const { repairs, expectedDegraded, allow, stepsEndedAt } = this.books;
    const { operator, sentAt, object } = this.fault;
    if (this.claim) return this.claim.orSaySo ? repairs.badSince(operator, sentAt, object) : [];
    // No step is left that could take the damage back, and see the report cleared.
    if (stepsEndedAt !== undefined) return [];
    const allowed = repairs
      .badSince(operator, sentAt, object)
      .filter(({ condition }) => allow.conditions?.includes(condition.type));
    return [...[...expectedDegraded].flatMap((name) => repairs.badSince(name, sentAt, object)), ...allowed];
  }

  wantsTick(now: number): boolean {
    return this.isRelapseDue(now) || (this.isDue(now) && !this.isLate());
  }

  /** Everything up to `t` has been seen. */
  tick(t: number): void {
    if (this.isRelapseDue(t))
      this.relapse = `was repaired, but did not stay so: at +${formatDuration(this.relapsedAt ?? t)} ${this.difference}`;
    if (!this.isDue(t) || this.isLate()) return;
    const { operator, sentAt, within } = this.fault;
    this.isAsleep ||= within === undefined && operator !== undefined && !this.books.repairs.hasSynced(operator, sentAt);
    if (this.isDue(t)) this.overdueAt = t;
  }

  standing(): Standing {
    const { closed, restoredAt, fault } = this;
    const took = (t: number) => formatDuration(Math.max(0, t - fault.sentAt));
    if (closed?.reports[0]) return this.standingOfReport(closed.reports[0]);
    if (this.isLate()) return this.standingOfLateness();
    if (this.relapse) return { outcome: this.blame(), shown: this.relapse };
    if (restoredAt !== undefined && (this.hasHealed || this.isRepeated)) {
      if (this.relapsedAt !== undefined && !closed)
        return { outcome: 'pending', shown: `was repaired, but is wrong again: ${this.difference}` };
      return { outcome: 'resolved', shown: `recovered in ${took(restoredAt)}`, resolvedAt: restoredAt };
    }
    if (closed)
      return {
        outcome: 'set-up',
        shown: `was ${closed.isTakenBack ? 'put back' : 'written again'} by the scenario itself`,
      };
    if (this.isHarmless) return { outcome: 'set-up', shown: 'lost nothing that its operator manages' };
    if (fault.isHeld) return { outcome: 'set-up', shown: 'was held by the scenario, so that nobody could repair it' };
    if (this.books.isStoppedForGood(fault))
      return {
        outcome: 'set-up',
        shown: `could not recover, as the scenario left the ${fault.operator} operator stopped`,
      };
    if (restoredAt !== undefined)
      return {
        outcome: 'pending',
        shown: `came back with new values, which may not be generated ones: ${this.difference}`,
      };
    return { outcome: 'pending', shown: `has not recovered: ${this.difference}` };
  }

  private standingOfReport({ condition }: BadCondition): Standing {
    const uncleared = this.unclearedReport();
    if (uncleared)
      return {
        outcome: 'pending',
        shown: `was put back, but its operator still says ${describeCondition(uncleared.condition)}`,
      };
    const shown = `was reported as ${condition.type}=${condition.status}, which cleared once the scenario had put it back`;
    return { outcome: 'resolved', shown, resolvedAt: this.reportClearedAt };
  }

  private standingOfLateness(): Standing {
    const { fault, limit, restoredAt, claim } = this;
    const ms = (restoredAt ?? this.overdueAt ?? fault.sentAt) - fault.sentAt;
    const silence = claim?.orSaySo ? `, and no condition of the ${fault.operator} operator says so` : '';
    const when = this.ignoredAfter === undefined ? `in ${formatDuration(ms)}` : 'by any sync, even after a restart';
    const shown =
      restoredAt === undefined
        ? `was not reconciled ${when}${silence}: ${this.difference}`
        : `was reconciled only after ${formatDuration(ms)}, and its limit is ${formatDuration(limit)}`;
    return { outcome: this.blame(), shown, overdue: { ms, limit } };
  }

  /** After another fault, a third value may be the new right one. Our own value or a lost one cannot be. */
  private blame(): 'failed' | 'open' {
    const faults = this.books.accounts.map(({ fault }) => fault);
    const hasOtherCause = this.hasHealed
      ? faults.some(({ object }) => object !== this.fault.object)
      : !this.claim && faults.some(({ kind }) => kind === 'stimulus');
    return this.fault.isOwed && !(hasOtherCause && this.hasOnlyThirdValues()) ? 'failed' : 'open';
  }

  private hasOnlyThirdValues(): boolean {
    return this.healing !== 'healed' && !this.hasLosses();
  }

  private hasLosses(): boolean {
    return this.drift.isMissing || openFields(this.drift, this.earlier, this.fault.managers ?? []).some(isLost);
  }

  /** A later fault may rightly change an annotation of the object, such as the hash of a new certificate. */
  private hasRelapsed(): boolean {
    if (this.healing === 'healed') return false;
    if (this.hasLosses()) return true;
    const hasLaterFault = this.books.accounts.some(({ fault }) => fault.sentAt > this.fault.sentAt);
    const changed = openFields(this.drift, this.earlier, this.fault.managers ?? []);
    return !hasLaterFault || changed.some(({ path }) => !path.includes('annotations.'));
  }

  /**
   * How long the object may be wrong again. Two controllers may repair it in turn, and a pod's successor may roll. The
   * repair of other damage may pass through it too: a lost config takes the flags out of a pod's manifest for a revision.
   */
  private get grace(): number {
    const { object } = this.fault;
    const hasOtherDamage = this.books.accounts.some(({ fault }) => fault.object !== object);
    const mayTakeLong = object.startsWith('Pod ') || (hasOtherDamage && this.hasOnlyThirdValues());
    return mayTakeLong ? this.limit : this.books.deadlines.stillness;
  }

  private isRelapseDue(now: number): boolean {
    const { relapsedAt } = this;
    if (relapsedAt === undefined || this.relapse || this.closed) return false;
    return this.books.clock.elapsed(relapsedAt, now, this.books.pausesFor(this.fault)) >= this.grace;
  }

  private isDue(now: number): boolean {
    if (this.closed || this.restoredAt !== undefined || this.fault.isHeld || this.healing === 'healed') return false;
    return this.elapsed(now) >= this.limit && this.reports().length === 0;
  }

  /** A watch may lag, so a repair is late only if a tick has shown it missing after the limit, or the server's stamp is late. */
  private isLate(): boolean {
    const { overdueAt, restoredAt, storedAt, limit } = this;
    if (restoredAt === undefined) return overdueAt !== undefined && this.elapsed(overdueAt) >= limit;
    const isStampedLate = this.claim?.within !== undefined && storedAt !== undefined && this.elapsed(storedAt) > limit;
    return this.elapsed(restoredAt) > limit && (overdueAt !== undefined || isStampedLate);
  }

  private elapsed(to: number): number {
    const from = this.isRepeated ? (this.books.stepsEndedAt ?? to) : this.fault.sentAt;
    return to <= from ? 0 : this.books.clock.elapsed(from, to, this.books.pausesFor(this.fault));
  }

  private unclearedReport(): BadCondition | undefined {
    return this.closed?.reports.find((report) => this.books.repairs.isStillBad(report));
  }
}
