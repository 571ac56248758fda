import { EventEmitter, once } from 'node:events';
import { groupBy } from '../../../core/base/group-by.js';
import type { OperatorWrite } from '../../../core/engine/fault-protocol.js';
import type { Ref } from '../../../core/kube/resources.js';
import type { Operator } from '../../../core/openshift/operators/operator.js';
import type { ScenarioResult } from '../../../core/report/results.js';
import type { Learned } from '../../../helpers/operator-faults/repair.js';
import type { Case } from '../cases.js';
import type { SweepPlan } from '../plan.js';
import { type AnyCase, isLearning, faultCasesOf, type FaultCase, learningCase, isFaultCase } from './fault-cases.js';
import { type Trigger, INSTALL } from './triggers.js';

/** The most cases that one sweep tries. They are slower than ordinary cases, and have found few bugs. */
export const MOST_FAULT_CASES = 24;
/** Each repair gets this many cases before any gets more. */
export const PER_TURN = 4;
/** Watching a repair takes as long as a case, and a late one seldom has a write that the earlier ones lacked. */
const MOST_REPAIRS = 12;

interface WriteSeries {
  trigger: Trigger;
  /** Absent until the repair has been learned. */
  cases?: FaultCase[];
  taken: number;
}

/** Reports, installer pods and revisions go with nearly every repair, in no fixed order. */
function significantWrites(writes: OperatorWrite[], { revisions }: Operator): OperatorWrite[] {
  const isRollout = ({ resource, name }: Ref) => revisions && (resource.kind === 'Pod' || /-\d+$/.test(name));
  return writes.filter(({ subresource, ref }) => subresource !== 'status' && !isRollout(ref));
}

const signature = (parts: string[]) => [...new Set(parts)].sort().join();

/** Chooses the repairs to disturb, and hands out their cases up to the cap. */
export class FaultQueue {
  /** What the operator wrote in each case, unless it has failed that or needed a nudge. */
  private readonly written = new Map<Case, OperatorWrite[]>();
  private readonly series: WriteSeries[] = [];
  private readonly learning = new Set<Trigger>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly keys = new Set<string>();
  private readonly unfinished: Set<Case>;
  private readonly considered = new Set<string>();

  constructor(private readonly plan: Pick<SweepPlan, 'operator' | 'cases' | 'triggers' | 'selects'>) {
    this.unfinished = new Set(plan.cases);
    const install = plan.triggers.find(({ name }) => name === INSTALL);
    if (install) this.series.push({ trigger: install, taken: 0 });
  }

  /** What did not fit under the cap. */
  get untried(): { repairs: number; cases: number } {
    this.choose();
    const cases = this.series.flatMap((each) => each.cases?.filter(({ key }) => !this.keys.has(key)) ?? []);
    return { repairs: this.series.filter((each) => !each.cases).length, cases: cases.length };
  }

  noteWrites(sweepCase: Case, writes: OperatorWrite[]): void {
    this.written.set(sweepCase, writes);
  }

  /** The installation takes longest, so it is tried beside the other cases. */
  early(): FaultCase | undefined {
    const [first] = this.series;
    return first?.trigger.name === INSTALL && first.taken < PER_TURN && !this.learning.has(first.trigger)
      ? this.takeFrom(first)
      : undefined;
  }

  /** A case that can start now. To be called once each case that shows a repair has started. */
  ready(): FaultCase | undefined {
    this.choose();
    const turnOf = ({ taken }: WriteSeries) => Math.floor(taken / PER_TURN);
    const learned = this.series.filter(({ trigger }) => !this.learning.has(trigger));
    for (const series of learned.sort((a, b) => turnOf(a) - turnOf(b))) {
      const next = this.takeFrom(series);
      if (next) return next;
    }
    return undefined;
  }

  /** As `ready`, but it waits for the cases that are running. Undefined when there are no more. */
  async next(): Promise<FaultCase | undefined> {
    for (;;) {
      const next = this.ready();
      if (next) return next;
      const mayGetMore = this.plan.triggers.length > 0 && this.keys.size < MOST_FAULT_CASES;
      if (!mayGetMore || this.learning.size + this.unfinished.size === 0) return undefined;
      await once(this.events, 'done');
    }
  }

  learn(trigger: Trigger, learned: Learned | undefined): void {
    const series = this.series.find((each) => each.trigger === trigger);
    if (!series || !learned) return;
    const { operator, selects } = this.plan;
    series.cases = faultCasesOf(operator, trigger, learned).filter(({ id, name }) => selects(trigger, name, id));
  }

  /** Any case has ended, with this result if it has one. */
  done(sweepCase: AnyCase, result: ScenarioResult | undefined): void {
    if (isFaultCase(sweepCase)) {
      const series = this.series.find(({ trigger }) => trigger === sweepCase.trigger);
      if (series) series.cases ??= [];
      if (isLearning(sweepCase)) this.learning.delete(sweepCase.trigger);
    } else {
      this.unfinished.delete(sweepCase);
      const isOwnWork = result?.verdict === 'passed' && !['after a nudge', 'said so'].includes(result.healing ?? '');
      if (!isOwnWork) this.written.delete(sweepCase);
    }
    this.events.emit('done');
  }

  /** One trigger for each distinct series: first those unlike any before them, and of those the longest. */
  private choose(): void {
    const candidates = this.plan.triggers.flatMap((trigger) => {
      const { base, name, target } = trigger;
      const kind = target.ref.resource.kind;
      if (name === INSTALL || (base && this.unfinished.has(base))) return [];
      // Where its case is not part of this sweep, nothing is known of the series.
      if (!base || !this.plan.cases.includes(base))
        return {
          trigger,
          length: base ? 0 : Infinity,
          shape: `${base?.patch ? 'patch' : name} ${kind}`,
          exact: `${base?.patch ? 'patch' : name} ${target.name}`,
        };
      const writes = significantWrites(this.written.get(base) ?? [], this.plan.operator);
      if (writes.length === 0) return [];
      const how = base.patch ? 'patch' : name;
      const identities = writes.map(({ identity }) => identity);
      const shape = signature([how, ...writes.map(({ verb, ref }) => `${verb} ${ref.resource.kind}`)]);
      return { trigger, length: new Set(identities).size, shape, exact: signature([how, ...identities]) };
    });
    const longestFirst = candidates
      .filter(({ exact }) => !this.considered.has(exact))
      .sort((a, b) => (a.length === b.length ? 0 : b.length - a.length));
    const distinct = [...groupBy(longestFirst, ({ exact }) => exact).values()].flatMap(([first]) => first ?? []);
    for (const { exact } of distinct) this.considered.add(exact);
    const ranked = [...groupBy(distinct, ({ shape }) => shape).values()].flatMap((alike) =>
      alike.map(({ trigger }, rank) => ({ trigger, rank })),
    );
    for (const { trigger } of ranked.sort((a, b) => a.rank - b.rank)) this.series.push({ trigger, taken: 0 });
  }

  private takeFrom(series: WriteSeries): FaultCase | undefined {
    const { trigger, cases } = series;
    // A repair that is being learned has its first turn set aside, or the cap could be used up before it is ready.
    const room = MOST_FAULT_CASES - this.keys.size - this.learning.size * PER_TURN;
    if (room <= 0) return undefined;
    if (!cases) {
      const learned = this.series.filter((other) => other.cases).length + this.learning.size;
      if (room < PER_TURN || learned >= MOST_REPAIRS) return undefined;
      this.learning.add(trigger);
      return learningCase(this.plan.operator, trigger);
    }
    const next = cases.find(({ key }) => !this.keys.has(key));
    if (!next) return undefined;
    this.keys.add(next.key);
    series.taken++;
    return next;
  }
}
