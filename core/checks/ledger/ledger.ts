import type { ProgressClock } from '../../history/clock.js';
import type { Allowances, Drift, Ending, Entry, HealClaim, LandedFault } from '../../history/entries.js';
import { describeObject, nodes } from '../../kube/resources.js';
import type { Deadlines } from '../../openshift/deadlines.js';
import type { OperatorIndex } from '../../openshift/operators/operator-index.js';
import { Repairs, type BadCondition } from '../repairs.js';
import type { Account, Books, LedgerSetting, MetAssertion } from './account.js';
import { Damage } from './damage.js';
import { NodeAccount } from './node-account.js';
import { Opaque } from './opaque.js';
import { OperatorWork } from './operator-work.js';
import { Stimulus } from './stimulus.js';
import { StoppedOperators } from './stopped-operators.js';
import { Symptoms } from './symptoms.js';

/**
 * Keeps an account for each fault of a scenario, from its history alone. An operator that ignores a fault is quiet, so
 * quiet proves nothing: a scenario passes only on an account that is resolved, and with no damage left open.
 */
export class Ledger implements Books {
  readonly operators: OperatorIndex;
  readonly clock: ProgressClock;
  readonly deadlines: Deadlines;
  readonly allow: Allowances;
  readonly involved: ReadonlySet<string>;
  readonly repairs: Repairs;
  readonly stopped: StoppedOperators;
  readonly accounts: Account[] = [];
  readonly nodeFaults: NodeAccount[] = [];
  readonly assertions: MetAssertion[] = [];
  readonly expectedDegraded = new Set<string>();
  stepsEndedAt: number | undefined;
  ending: Ending | undefined;
  hasNudged = false;
  /** The checks have been held through a quiet period since our last write. */
  hasBeenQuiet = false;
  /** The objects that our cleanup had to repair. */
  repairedByUs: string[] = [];

  private readonly work: OperatorWork;
  private readonly symptoms = new Symptoms();
  /** The account of our latest fault in each object. */
  private readonly latest = new Map<string, Account>();
  /** The objects whose writes the author has declared as no damage, each with whether the write must stay. */
  private readonly intended = new Map<string, boolean>();
  private readonly reportsBeforeWrite = new Map<string, BadCondition[]>();
  /** Damage that was reported and then taken back. Its operator has yet to clear the report. */
  private readonly reported: Damage[] = [];
  private isRepeating = false;
  private isInQuietPhase = false;

  constructor(setting: LedgerSetting) {
    ({ operators: this.operators, clock: this.clock, deadlines: this.deadlines } = setting);
    ({ allow: this.allow, involved: this.involved } = setting);
    this.repairs = new Repairs(setting.operators);
    this.stopped = new StoppedOperators(setting);
    this.work = new OperatorWork(setting);
  }

  observe(entry: Entry): void {
    this.repairs.observe(entry);
    this.stopped.observe(entry);
    this.symptoms.observe(entry);
    for (const account of this.nodeFaults) account.observe(entry);
    if (this.work.observe(entry) || 'involve' in entry)
      for (const account of this.accounts) if (account instanceof Stimulus) account.lookForUptake(this.work);

    if ('resource' in entry) for (const damage of this.reported) damage.observeConditions(entry.t);
    else if ('tick' in entry) for (const account of this.timed()) account.tick(entry.tick);
    else if ('drift' in entry) this.observeDrift(entry.drift, entry.t);
    else if (!('log' in entry)) {
      this.observeWrites(entry);
      this.observeSteps(entry);
    }
  }

  /** The account of our latest fault in an object. */
  of(object: string): Account | undefined {
    return this.latest.get(object);
  }

  damageIn(object: string): Damage | undefined {
    const account = this.of(object);
    return account instanceof Damage ? account : undefined;
  }

  /** The accounts that have time left. */
  pending(): Account[] {
    const all = new Set([...this.timed(), ...this.nodeFaults, ...this.reported]);
    return [...all].filter((each) => each.standing().outcome === 'pending');
  }

  wantsTick(now: number): boolean {
    return [...this.timed(), ...this.nodeFaults].some((account) => account.wantsTick(now));
  }

  undecidedUntil(): number {
    return Math.max(0, ...this.timed().map((account) => (account instanceof Damage ? account.undecidedUntil : 0)));
  }

  pausesFor(fault: LandedFault): string[] {
    return this.stopped.pausesFor(fault);
  }

  isStoppedForGood({ operator, object }: LandedFault): boolean {
    if (this.stepsEndedAt === undefined) return false;
    const willBeRepaired = (stop: string) => {
      const damage = this.damageIn(stop);
      if (!damage || damage.isClosed || damage.fault.isHeld) return false;
      // Its own operator may be stopped too, but a longer chain could only be a circle.
      return this.stopped.stopsOf(damage.fault.operator).every((other) => other === stop);
    };
    return this.stopped.stopsOf(operator).some((stop) => stop !== object && !willBeRepaired(stop));
  }

  isNodeDisturbedAt(t: number): boolean {
    // A ClusterOperator reports trouble this much late.
    const covers = (from: number, to = Infinity) => from <= t && t <= to + this.deadlines.degraded;
    if (this.nodeFaults.some((account) => covers(account.fault.sentAt, account.standing().resolvedAt))) return true;
    // A node shows as NotReady long after it was hit, so this counts from the step.
    const sentAt = this.accounts.find((account) => account instanceof Opaque)?.fault.sentAt;
    if (sentAt === undefined) return false;
    return this.symptoms.since(sentAt).some(({ kind, endedAt }) => kind === nodes.kind && covers(sentAt, endedAt));
  }

  private timed(): (Damage | Opaque)[] {
    return [...this.latest.values()].filter((account) => account instanceof Damage || account instanceof Opaque);
  }

  private observeWrites(entry: Entry): void {
    if ('write' in entry && entry.write.purpose !== 'nudge') {
      const object = describeObject(entry.write);
      this.reportsBeforeWrite.set(object, this.damageIn(object)?.reports() ?? []);
      // An undo may take several requests, and the operator may answer the first.
      if (entry.write.purpose === 'undo') this.close(object, entry.t, true);
    } else if ('write' in entry) {
      for (const account of this.timed()) if (account instanceof Damage) account.observeNudge(entry.t);
    } else if ('wrote' in entry) {
      const { object, purpose } = entry.wrote;
      if (purpose === 'nudge') this.hasNudged = true;
      else this.hasBeenQuiet = false;
      if (purpose === 'undo') this.close(object, entry.t, true);
    } else if ('landed' in entry) this.open(entry.landed);
    else if ('labFault' in entry) this.open({ kind: 'stimulus', object: entry.labFault, sentAt: entry.t });
    else if ('repetition' in entry) this.isRepeating = true;
    else if ('repaired' in entry) this.repairedByUs = entry.repaired;
  }

  private observeSteps(entry: Entry): void {
    const { t } = entry;
    if ('heal' in entry) this.claimHealing(entry.heal, t);
    else if ('ignored' in entry) this.damageIn(entry.ignored)?.endDeadline(t);
    else if ('intended' in entry) this.declare(entry.intended.object, entry.intended.mustStay, t);
    else if ('asserted' in entry) this.observeAssertion({ ...entry.asserted, t });
    else if ('lapsed' in entry) Object.assign(this.assertions[entry.lapsed.assertion] ?? {}, { lapse: entry.lapsed });
    else if ('awaits' in entry) {
      const { about, within, sinceWrite = false } = entry.awaits;
      for (const object of about) this.damageIn(object)?.grant(within, t, sinceWrite);
    } else if ('expects' in entry) {
      const { operator, symptoms } = entry.expects;
      if (symptoms.length > 0) this.expectedDegraded.add(operator);
      else this.expectedDegraded.delete(operator);
    } else if ('phase' in entry) this.isInQuietPhase = entry.phase === 'quiet';
    else if ('keep' in entry) this.hasBeenQuiet ||= this.isInQuietPhase;
    else if ('stepsEnded' in entry) this.stepsEndedAt = t;
    else if ('ended' in entry) this.ending = entry.ended;
  }

  private observeAssertion(assertion: MetAssertion): void {
    const { proof, about = [], t } = assertion;
    this.assertions.push(assertion);
    if (proof.shows === 'reaction') for (const object of about) this.damageIn(object)?.acceptNewValues(proof.at ?? t);
  }

  private observeDrift(drift: Drift, t: number): void {
    const account = this.of(drift.object);
    if (!drift.isOurs && (account instanceof Damage || account instanceof Stimulus)) account.observe(drift, t);
  }

  private open(fault: LandedFault): void {
    const { object, sentAt } = fault;
    const previous = this.of(object);
    const drift = this.repairs.of(object)?.first;
    this.hasBeenQuiet = false;
    if (fault.onNode) {
      const account = new NodeAccount(fault, fault.onNode, this.symptoms, this);
      this.accounts.push(account);
      this.nodeFaults.push(account);
      return;
    }
    // Removing a debug pod, or running the same command again, is part of the same fault.
    if (previous instanceof Opaque) return;
    if (previous instanceof Damage && !previous.isClosed && drift) {
      const isTakenBack = previous.healingIn(drift) === 'healed';
      // A setting beside the damage leaves that as open as it was.
      if (!isTakenBack && fault.kind === 'stimulus' && previous.standing().outcome !== 'resolved') return;
      this.close(object, sentAt, isTakenBack);
      if (isTakenBack) return;
    }
    const account = this.accountFor(fault);
    this.accounts.push(account);
    this.latest.set(object, account);
  }

  private accountFor(fault: LandedFault): Account {
    const { kind, object, isOwed } = fault;
    if (kind === 'opaque') return new Opaque(fault, this.symptoms, this);
    const isAllowed = this.allow.findings?.includes(`heals-or-says-so ${object}`) === true;
    // Where the lab disturbs the operator itself, `toEndLike()` says what has to come of a write to an input.
    const isDeclared = this.intended.has(object) || isAllowed || (this.isRepeating && !isOwed);
    const damage = kind === 'damage' && !isDeclared ? this.damageFor(fault) : undefined;
    if (damage) return damage;
    const stimulus = new Stimulus({ ...fault, kind: 'stimulus' }, this);
    stimulus.mustStay = this.intended.get(object) ?? false;
    stimulus.lookForUptake(this.work);
    return stimulus;
  }

  private damageFor(fault: LandedFault): Damage | undefined {
    const { first, earlier = [] } = this.repairs.of(fault.object) ?? {};
    return first && new Damage(fault, first, earlier, this.isRepeating, this);
  }

  private close(object: string, t: number, isTakenBack: boolean): void {
    const damage = this.damageIn(object);
    if (!damage || damage.isClosed) return;
    const reports = this.reportsBeforeWrite.get(object) ?? [];
    damage.close(t, isTakenBack, reports);
    if (reports.length > 0) this.reported.push(damage);
  }

  /** `toHeal()` makes damage of any write. */
  private claimHealing(claim: HealClaim, t: number): void {
    const { object } = claim;
    const [account, repair] = [this.of(object), this.repairs.of(object)];
    this.intended.delete(object);
    if (!account || !repair?.drift || repair.isUndone) return;
    const damage = account instanceof Damage ? account : this.damageFor(account.fault);
    if (!damage) return;
    this.replace(account, damage);
    damage.claimHealing(claim, t);
    if (damage !== account) damage.observe(repair.drift, repair.driftAt ?? t);
  }

  /** `toStay()` and `toBeContained()` make a stimulus of any write, whether it has landed yet or not. */
  private declare(object: string, mustStay: boolean, t: number): void {
    this.intended.set(object, mustStay);
    const account = this.of(object);
    if (!account || (account instanceof Damage && account.isClosed)) return;
    const stimulus = account instanceof Damage ? this.accountFor(account.fault) : account;
    if (!(stimulus instanceof Stimulus)) return;
    this.replace(account, stimulus);
    stimulus.mustStay = mustStay;
    const { drift, driftAt = t } = this.repairs.of(object) ?? {};
    if (drift) stimulus.observe(drift, driftAt);
  }

  private replace(old: Account, account: Account): void {
    this.accounts[this.accounts.lastIndexOf(old)] = account;
    this.latest.set(old.fault.object, account);
  }
}
