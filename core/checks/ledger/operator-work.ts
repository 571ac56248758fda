import type { Entry, LandedFault, ObjectEntry } from '../../history/entries.js';
import { isKubernetes, isPerson, lastWriteOf } from '../../kube/managed-fields.js';
import { describeObject, events, leases, pods } from '../../kube/resources.js';
import { isLeaderLock } from '../../openshift/names.js';
import type { OperatorConfig } from '../../openshift/resources.js';
import { ContentChanges, nameOf } from '../content-changes.js';
import type { LedgerSetting } from './account.js';

/** Kinds that change whether or not an operator is at work. */
const NO_WORK = [events.id, leases.id, pods.id, 'endpoints', 'endpointslices.discovery.k8s.io'];

/** Looks for signs that an operator has taken up a change: it writes one of its objects, or reports the new generation. */
export class OperatorWork {
  private readonly changes = new ContentChanges(() => undefined);
  /** The objects that we have written, and those that were changing by themselves before our first fault. */
  private readonly ignored = new Set<string>();
  private readonly latest = new Map<string, { t: number; object: string }>();
  /** By the configuration resource. */
  private readonly generations = new Map<string, { t: number; operator: string; observed: number }>();
  private hasFault = false;

  constructor(private readonly setting: LedgerSetting) {}

  /** Returns whether the entry is such a sign. */
  observe(entry: Entry): boolean {
    if ('write' in entry) this.ignored.add(describeObject(entry.write));
    this.hasFault ||= 'write' in entry && entry.write.purpose === 'fault';
    if (!('resource' in entry) || NO_WORK.includes(entry.resource)) return false;
    const isNewGeneration = this.observeGeneration(entry);
    return this.observeChange(entry) || isNewGeneration;
  }

  /** The sign that an operator of the scenario has taken up this fault, if there is one. */
  answerTo({ object, sentAt, generation }: LandedFault): { t: number; shown: string } | undefined {
    for (const [operator, { t, object: written }] of this.latest)
      if (t >= sentAt && this.setting.involved.has(operator))
        return { t, shown: `the ${operator} operator then wrote ${written}` };
    const reported = this.generations.get(object);
    if (!reported || generation === undefined || reported.observed < generation) return undefined;
    return { t: reported.t, shown: `the ${reported.operator} operator reported that it had seen the change` };
  }

  private observeGeneration(entry: ObjectEntry<OperatorConfig>): boolean {
    const operator = this.setting.operators.configuredBy(entry.resource, entry.object.metadata)?.name;
    const observed = entry.object.status?.observedGeneration;
    if (!operator || !observed || this.generations.get(nameOf(entry))?.observed === observed) return false;
    this.generations.set(nameOf(entry), { t: entry.t, operator, observed });
    return true;
  }

  private observeChange(entry: ObjectEntry): boolean {
    const isChange = this.changes.observe(entry) || entry.type === 'ADDED';
    const object = nameOf(entry);
    if (!isChange || entry.initial || this.ignored.has(object) || isLeaderLock(object)) return false;
    if (!this.hasFault) this.ignored.add(object);
    const writer = lastWriteOf(entry.object)?.manager;
    const operator = this.setting.operators.of(entry.object);
    if (!this.hasFault || !operator || isKubernetes(writer) || isPerson(writer)) return false;
    this.latest.set(operator.name, { t: entry.t, object });
    return true;
  }
}
