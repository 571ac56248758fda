import { announcedWrite, announcementIn } from '../history/announcements.js';
import {
  isObject,
  onsetOf,
  type Drift,
  type DriftedField,
  type Entry,
  type ObjectEntry,
  type WriteOutcome,
} from '../history/entries.js';
import { View } from '../history/view.js';
import { events } from '../kube/resources.js';
import type { Condition } from '../kube/types.js';
import { isBadCondition } from '../openshift/conditions.js';
import { OperatorIndex } from '../openshift/operators/operator-index.js';
import { clusterOperators, clusterVersions, type WithConditions } from '../openshift/resources.js';
import { nameOf } from './content-changes.js';

/** What has become of an object since our latest fault in it. */
export interface Repair {
  /** When that fault was sent. */
  since: number;
  /** As the fault left it, and as it is now. */
  first?: Drift;
  drift?: Drift;
  /** When `drift` was seen. */
  driftAt?: number;
  /** What the repair of the fault before it had regenerated. */
  earlier: DriftedField[];
  isUndone: boolean;
}

export interface BadCondition {
  /** The object that has it. */
  object: string;
  condition: Condition;
  since: number;
}

const MOST_CREATED = 5000;

/** Follows our faults, and what the operators do and say after them. A check and an assertion go by the same one. */
export class Repairs {
  readonly statuses = new View();
  private readonly repairs = new Map<string, Repair>();
  /** By operator, and then by object and type. */
  private readonly bad = new Map<string, Map<string, BadCondition>>();
  /**
   * The conditions that were False before any fault. The name of one such as `Paused` does not tell that False is good,
   * and its return to False must not pass for a report of our damage.
   */
  private readonly normallyFalse = new Set<string>();
  private readonly activeAt = new Map<string, number>();

  private readonly created = new Set<string>();

  constructor(private readonly operators: OperatorIndex) {}

  observe(entry: Entry): void {
    if (isObject(entry, events)) this.hear(entry.object.message);
    else if ('resource' in entry) this.observeStatus(entry);
    else if ('request' in entry) this.noteActivity(entry.request.operator, entry.request.at);
    else if ('log' in entry) {
      if (entry.log.includes('Created')) this.hear(announcementIn(entry.log)?.message);
      const writer = this.operators
        .allIn(entry.namespace)
        .find(({ deployment }) => entry.pod?.startsWith(`${deployment}-`));
      if (writer) this.noteActivity(writer.name, entry.at ?? entry.t);
    } else if ('wrote' in entry) this.observeWrite(entry.wrote);
    else if ('drift' in entry) {
      const repair = this.of(entry.drift.object);
      if (repair) Object.assign(repair, { first: repair.first ?? entry.drift, drift: entry.drift, driftAt: entry.t });
    }
  }

  of(object: string): Repair | undefined {
    return this.repairs.get(object);
  }

  /** Whether it is a ConfigMap or Secret that an operator says it created. */
  wasCreated(object: string): boolean {
    return this.created.has(object);
  }

  /** Whether the operator has logged, made a request or changed its status after this time. */
  hasSynced(operator: string, since: number): boolean {
    return (this.activeAt.get(operator) ?? -Infinity) > since;
  }

  /** The conditions that have turned bad since our fault in `object`, and still are. Those of that object are our own doing. */
  saidSince(operator: string | undefined, object: string): BadCondition[] {
    return this.badSince(operator, this.of(object)?.since ?? Infinity, object);
  }

  /** The operator's conditions that are bad, and have turned so at `since` or later, but for those of `object`. */
  badSince(operator: string | undefined, since: number, object: string): BadCondition[] {
    return [...(this.bad.get(operator ?? '')?.values() ?? [])].filter(
      (each) => each.since >= since && each.object !== object,
    );
  }

  isStillBad({ object, condition }: BadCondition): boolean {
    return [...this.bad.values()].some((conditions) => conditions.has(`${object} ${condition.type}`));
  }

  private hear(message = ''): void {
    const write = announcedWrite(message);
    // A numbered copy belongs to a revision, and is not made again.
    if (
      write?.verb === 'Created' &&
      /^(ConfigMap|Secret) (?!.*-\d+$)/.test(write.object) &&
      this.created.size < MOST_CREATED
    )
      this.created.add(write.object);
  }

  private noteActivity(operator: string, at: number): void {
    this.activeAt.set(operator, Math.max(at, this.activeAt.get(operator) ?? -Infinity));
  }

  private observeWrite({ object, purpose, sentAt }: WriteOutcome): void {
    const last = this.of(object);
    if (purpose === 'undo' && last) last.isUndone = true;
    if (purpose !== 'fault') return;
    const earlier = last?.drift?.fields.filter(({ mayBeGenerated }) => mayBeGenerated) ?? [];
    this.repairs.set(object, { since: sentAt, earlier, isUndone: false });
  }

  private observeStatus(entry: ObjectEntry<WithConditions>): void {
    const {
      resource,
      object: { metadata, status },
      t,
      initial,
    } = entry;
    let operator = this.operators.configuredBy(resource, metadata);
    if (resource === clusterOperators.id) operator = this.operators.named(metadata.name);
    if (resource === clusterVersions.id)
      operator = this.operators.all.find(({ source }) => source === 'ClusterVersion');
    if (!operator) return;

    this.statuses.observe(entry);
    const object = nameOf(entry);
    const known = this.bad.get(operator.name) ?? new Map<string, BadCondition>();
    const bad = new Map([...known].filter(([, each]) => each.object !== object));
    for (const condition of status?.conditions?.filter(isBadCondition) ?? []) {
      const key = `${object} ${condition.type}`;
      if (initial && condition.status === 'False') this.normallyFalse.add(key);
      if (this.normallyFalse.has(key)) continue;
      if (!known.has(key) && !initial) this.noteActivity(operator.name, t);
      bad.set(key, { object, condition, since: known.get(key)?.since ?? onsetOf(entry) });
    }
    this.bad.set(operator.name, bad);
  }
}
