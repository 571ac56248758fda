import { announcedWrite, announcementIn } from '../history/announcements.js';
import { isObject, type Entry, type ObjectEntry } from '../history/entries.js';
import { View } from '../history/view.js';
import { configMaps, events, secrets } from '../kube/resources.js';
import type { Condition, Secret } from '../kube/types.js';
import { complaintsOf } from '../openshift/complaints.js';
import type { Operator } from '../openshift/operators/operator.js';
import { clusterOperators, clusterVersions } from '../openshift/resources.js';
import type { CheckContext } from './check.js';
import { nameOf } from './content-changes.js';

const MOST_OBJECTS = 5000;
/** Our own ConfigMap, which only wakes an operator. */
const PROBE = 'ocp-recovery-probe';

/** What a scenario has done to a ConfigMap or Secret that an operator made. */
export interface Damage {
  object: string;
  operator: Operator;
  /** The keys that have lost their values. There are none once it is whole again. */
  lostKeys: string[];
  isMissing: boolean;
}

const filledKeysOf = ({ data = {} }: Secret) => Object.keys(data).filter((key) => data[key]);

/**
 * A scenario often disturbs what nothing is meant to heal. So this follows only the ConfigMaps and Secrets that an
 * operator says it created, and only their loss and that of their values.
 */
export class OwnObjects {
  private readonly statuses = new View();
  private readonly created = new Set<string>();
  private readonly written = new Set<string>();
  /** The keys that each had filled before our first write to it. */
  private readonly filled = new Map<string, string[]>();

  constructor(private readonly context: CheckContext) {}

  /** Returns the state of an object that we have written to, if the entry shows one. */
  observe(entry: Entry): Damage | undefined {
    if (this.context.snapshot || this.context.judgesPast) return undefined;
    if ('log' in entry && entry.log.includes('Created')) this.hear(announcementIn(entry.log)?.message);
    else if (isObject(entry, events)) this.hear(entry.object.message);
    else if (isObject(entry, configMaps) || isObject(entry, secrets)) return this.observeData(entry);
    else if ('resource' in entry) {
      const isStatus = [clusterOperators.id, clusterVersions.id].includes(entry.resource);
      if (isStatus || this.context.operators.configuredBy(entry.resource, entry.object.metadata))
        this.statuses.observe(entry);
    } else if ('write' in entry && entry.write.name !== PROBE) {
      const { kind, namespace, name } = entry.write;
      this.written.add(`${kind} ${namespace ? `${namespace}/` : ''}${name}`);
    }
    return undefined;
  }

  /** A write to anything else may be the very reason why this object cannot heal. */
  isOnlyOneWritten(object: string): boolean {
    return this.written.size === 1 && this.written.has(object);
  }

  complaintOf(name: string): Condition | undefined {
    const operator = this.context.operators.named(name);
    return operator && complaintsOf(this.statuses, operator)[0];
  }

  private hear(message = ''): void {
    const write = announcedWrite(message);
    // A numbered copy belongs to a revision, and is not made again.
    if (write?.verb === 'Created' && !/-\d+$/.test(write.object) && this.created.size < MOST_OBJECTS)
      this.created.add(write.object);
  }

  private observeData(entry: ObjectEntry<Secret>): Damage | undefined {
    const object = nameOf(entry);
    const operator = this.context.operators.of(entry.object);
    if (!operator || /-\d+$/.test(object)) return undefined;
    const isMissing = entry.type === 'DELETED';
    const now = isMissing ? [] : filledKeysOf(entry.object);
    if (!this.written.has(object)) {
      if (isMissing) this.filled.delete(object);
      else this.filled.set(object, now);
      return undefined;
    }
    if (!this.created.has(object)) return undefined;
    return {
      object,
      operator,
      isMissing,
      lostKeys: (this.filled.get(object) ?? []).filter((key) => !now.includes(key)),
    };
  }
}
