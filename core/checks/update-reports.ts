import { announcedWrite, announcementIn } from '../history/announcements.js';
import { isObject, type Entry, type LogEntry, type ObjectEntry } from '../history/entries.js';
import { loggedUpdate } from '../history/logged-updates.js';
import { events } from '../kube/resources.js';
import type { KubeEvent } from '../kube/types.js';
import { isLeaderLock } from '../openshift/names.js';
import type { Operator } from '../openshift/operators/operator.js';
import { clusterVersionOperator } from '../openshift/operators/overrides.js';
import type { CheckContext } from './check.js';

/** The channel of an operator that does not announce its updates as library-go does. */
export const OWN_WORDS = 'operator log, in its own words';

/** An operator's word that it has updated an object, `times` times between `from` and `to`. */
export interface UpdateReport {
  /** "Secret namespace/name" */
  object: string;
  operator: Operator | undefined;
  channel: 'operator log' | typeof OWN_WORDS | 'cluster-version log' | 'Events';
  /** The log line that says so. */
  line?: string;
  times: number;
  from: number;
  to: number;
}

const COMBINED = '(combined from similar events): ';
/** The cluster-version operator emits no Event for a write, and logs it in words of its own. */
const RECONCILED = /\] Updating (\w+) (\S+) (?:due to diff|with empty diff)/;
const LOGGED_NAMESPACE = /Namespace:"([a-z0-9-]+)"/;

const isLock = (object: string) => isLeaderLock(object.replace(/.*[ /]/, ''));

function updatedIn(reason: string | undefined, message = '') {
  if (!reason?.endsWith('Updated')) return undefined;
  const combined = message.startsWith(COMBINED);
  const { verb, object = '' } = announcedWrite(combined ? message.slice(COMBINED.length) : message) ?? {};
  if (verb !== 'Updated' || reason !== `${object.split(' ')[0]}Updated` || isLock(object)) return undefined;
  return { object, combined };
}

/** Finds `<Kind>Updated` in log lines and Events. An Event folds repeats into a count, so only its rise is news. */
export class UpdateReports {
  private readonly counts = new Map<string, { count: number; at: number }>();

  constructor(private readonly context: CheckContext) {}

  in(entry: Entry): UpdateReport | undefined {
    if ('log' in entry)
      return entry.log.includes('pdat')
        ? (this.inLog(entry) ?? this.inVersionLog(entry) ?? this.inOwnWords(entry))
        : undefined;
    return isObject(entry, events) ? this.inEvent(entry) : undefined;
  }

  private inLog({ t, at = t, log, namespace, pod }: LogEntry): UpdateReport | undefined {
    const { reason, message } = announcementIn(log) ?? {};
    const updated = updatedIn(reason, message);
    if (!updated || Number.isNaN(at)) return undefined;
    const operator = this.context.operators.in(namespace ?? LOGGED_NAMESPACE.exec(log)?.[1], pod);
    return { object: updated.object, operator, channel: 'operator log', line: log, times: 1, from: at, to: at };
  }

  private inVersionLog({ t, at = t, log, namespace }: LogEntry): UpdateReport | undefined {
    const [, kind, path] = RECONCILED.exec(log) ?? [];
    if (!path || Number.isNaN(at) || (namespace ?? clusterVersionOperator.home) !== clusterVersionOperator.home)
      return undefined;
    const { operators } = this.context;
    const [name, within] = path.split('/').reverse();
    const operator = operators.in(within, name) ?? operators.named(clusterVersionOperator.name);
    const object = `${kind === 'CRD' ? 'CustomResourceDefinition' : kind} ${path.replace(/^\//, '')}`;
    return { object, operator, channel: 'cluster-version log', line: log, times: 1, from: at, to: at };
  }

  private inOwnWords({ t, at = t, log, namespace, pod }: LogEntry): UpdateReport | undefined {
    const object = announcementIn(log) ? undefined : loggedUpdate(log);
    if (!object || Number.isNaN(at) || isLock(object)) return undefined;
    const operator = this.context.operators.in(namespace ?? /([^ ]+)\//.exec(object)?.[1], pod);
    return { object, operator, channel: OWN_WORDS, line: log, times: 1, from: at, to: at };
  }

  private inEvent({ t, type, initial, object: event }: ObjectEntry<KubeEvent>): UpdateReport | undefined {
    const updated = updatedIn(event.reason, event.message);
    const { namespace, name, uid = `${namespace}/${name}` } = event.metadata;
    if (type === 'DELETED') this.counts.delete(uid);
    if (!updated || type === 'DELETED') return undefined;
    const count = event.count ?? 1;
    const to = initial
      ? Math.min(this.context.timeOf(event.lastTimestamp) ?? -1, this.context.snapshot ? Infinity : -1)
      : t;
    const before = this.counts.get(uid);
    this.counts.set(uid, { count, at: to });
    // A combined Event counts many messages, and shows only the last.
    const times = Math.min(count - (before?.count ?? 0), updated.combined ? 1 : Infinity);
    if (times <= 0) return undefined;
    const from = times === 1 ? to : Math.min(to, before?.at ?? this.context.timeOf(event.firstTimestamp) ?? to);
    return { object: updated.object, operator: this.context.operators.of(event), channel: 'Events', times, from, to };
  }
}
