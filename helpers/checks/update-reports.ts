import { announcementIn } from '../history/announcements.js';
import { isObject, type Entry, type LogEntry, type ObjectEntry } from '../history/entries.js';
import { events } from '../kube/resources.js';
import type { KubeEvent } from '../kube/types.js';
import { isLeaderLock } from '../openshift/names.js';
import { operatorIn, type Operator } from '../openshift/operators/known.js';
import type { CheckContext } from './check.js';

/** An operator's word that it has updated an object, `times` times between `from` and `to`. */
export interface UpdateReport {
  /** "Secret namespace/name" */
  object: string;
  operator: Operator | undefined;
  channel: 'operator log' | 'Events';
  times: number;
  from: number;
  to: number;
}

const UPDATED =
  /^(\(combined from similar events\): )?Updated (\w+)[\w.]*\/([^\s:]\S*?)(?: -n ([a-z0-9-]+))?(?::?$|:?\s|:\\n)/;
const LOGGED_NAMESPACE = /Namespace:"([a-z0-9-]+)"/;

function updatedIn(reason: string | undefined, message: string | undefined) {
  const [, combined, kind, name, namespace] = (reason?.endsWith('Updated') && UPDATED.exec(message ?? '')) || [];
  if (!name || reason !== `${kind}Updated` || isLeaderLock(name)) return undefined;
  return { object: `${kind} ${namespace ? `${namespace}/` : ''}${name}`, combined: combined !== undefined };
}

/** Finds `<Kind>Updated` in log lines and Events. An Event folds repeats into a count, so only its rise is news. */
export class UpdateReports {
  private readonly counts = new Map<string, { count: number; at: number }>();

  constructor(private readonly context: CheckContext) {}

  in(entry: Entry): UpdateReport | undefined {
    if ('log' in entry) return entry.log.includes('Updated') ? this.inLog(entry) : undefined;
    return isObject(entry, events) ? this.inEvent(entry) : undefined;
  }

  private inLog({ t, at = t, log, namespace }: LogEntry): UpdateReport | undefined {
    const { reason, message } = announcementIn(log) ?? {};
    const updated = updatedIn(reason, message);
    if (!updated || Number.isNaN(at)) return undefined;
    const operator = operatorIn(namespace ?? LOGGED_NAMESPACE.exec(log)?.[1]);
    return { object: updated.object, operator, channel: 'operator log', times: 1, from: at, to: at };
  }

  private inEvent({ t, type, initial, object: event }: ObjectEntry<KubeEvent>): UpdateReport | undefined {
    const updated = updatedIn(event.reason, event.message);
    const { uid = event.metadata.name, namespace } = event.metadata;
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
    return { object: updated.object, operator: operatorIn(namespace), channel: 'Events', times, from, to };
  }
}
