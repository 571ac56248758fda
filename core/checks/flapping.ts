import { formatDuration } from '../base/durations.js';
import { announcementIn, statusChangesIn } from '../history/announcements.js';
import { isObject, type Entry } from '../history/entries.js';
import { events } from '../kube/resources.js';
import type { CheckContext } from './check.js';
import { ReleaseChanges } from './release-changes.js';

const HOUR = 3_600_000;
/** Events are kept for this long. */
const WINDOW = 3 * HOUR;
/** In five public installs no condition turned bad more than 7 times. OpenShift's own CI allows an Event 20 repeats. */
const TIMES = { usual: 10, whileBusy: 21 };
/** Each new node turns several operators Progressing, so that is never more than a warning. */
const TIMES_PROGRESSING = 60;
const MOST_SPANS = 500;

interface Repeats {
  times: number;
  from: number;
  to: number;
}

interface Flaps {
  operator: string;
  /** Such as "Degraded=True". */
  state: string;
  /** By Event, or by the time of a log line. The log and the Events tell of the same changes, so they are never added. */
  inEvents: Map<string, Repeats>;
  inLog: Map<string, Repeats>;
}

/** The part of these spans that lies after `start`, with each one's repeats spread evenly. */
function totalSince(start: number, spans: Iterable<Repeats>): Repeats {
  const total = { times: 0, from: Infinity, to: -Infinity };
  for (const { times, from, to } of spans) {
    if (to < start) continue;
    total.times += from >= start ? times : Math.ceil((times * (to - start)) / (to - from));
    total.from = Math.min(total.from, Math.max(from, start));
    total.to = Math.max(total.to, to);
  }
  return total;
}

/** A ClusterOperator that keeps turning bad and good again, which one look at it may miss. Its operator announces each turn. */
export class Flapping {
  private readonly flaps = new Map<string, Flaps>();
  private readonly unjudged = new Set<Flaps>();
  private readonly releases: ReleaseChanges;

  constructor(private readonly context: CheckContext) {
    this.releases = new ReleaseChanges(context);
  }

  observe(entry: Entry): void {
    const { context } = this;
    if (!context.judgesPast) return;
    this.releases.observe(entry);
    if ('tick' in entry) {
      for (const flaps of this.unjudged) this.judge(flaps, entry.tick);
      this.unjudged.clear();
    } else if ('log' in entry) {
      const { log, t, at = t } = entry;
      if (!log.includes('OperatorStatusChanged') || Number.isNaN(at)) return;
      this.add(announcementIn(log)?.message ?? '', 'inLog', `${at}`, { times: 1, from: at, to: at });
    } else if (isObject(entry, events) && entry.object.reason === 'OperatorStatusChanged') {
      const { message = '', count = 1, firstTimestamp, lastTimestamp, metadata } = entry.object;
      const to = context.timeOf(lastTimestamp);
      if (to === undefined) return;
      // A combined Event counts many messages, and shows only the last.
      const isCombined = message.startsWith('(combined');
      const from = isCombined ? to : Math.min(to, context.timeOf(firstTimestamp) ?? to);
      this.add(message, 'inEvents', metadata.name, { times: isCombined ? 1 : count, from, to });
    }
  }

  private add(message: string, source: 'inEvents' | 'inLog', id: string, span: Repeats): void {
    for (const { operator, state } of statusChangesIn(message)) {
      const key = `${operator} ${state}`;
      const flaps = this.flaps.get(key) ?? { operator, state, inEvents: new Map(), inLog: new Map() };
      this.flaps.set(key, flaps);
      const spans = flaps[source].set(id, span);
      const [oldest = ''] = spans.keys();
      if (spans.size > MOST_SPANS) spans.delete(oldest);
      this.unjudged.add(flaps);
    }
  }

  private judge({ operator, state, inEvents, inLog }: Flaps, now: number): void {
    const { context } = this;
    const byEvents = totalSince(now - WINDOW, inEvents.values());
    const byLog = totalSince(now - WINDOW, inLog.values());
    const { times, from, to } = byLog.times > byEvents.times ? byLog : byEvents;
    const isProgressing = state.startsWith('Progressing');
    const limit = isProgressing ? TIMES_PROGRESSING : this.releases.wasBusy(from, to) ? TIMES.whileBusy : TIMES.usual;
    if (times < limit) return;

    const isOver = now - to > HOUR;
    const object = `ClusterOperator ${operator}`;
    const tally = `${times} times in ${formatDuration(to - from)}`;
    const remark = isOver ? `it stopped at ${context.when(to)}` : `expected ${limit - 1} at most`;
    context.fail({
      key: `${object} ${state} flaps`,
      operator,
      object,
      since: from,
      began: from,
      isWarning: isOver || isProgressing,
      message: `${object} is flapping: it turned ${state} ${tally}; ${remark}.`,
      measured: tally,
      limit: `${limit - 1}`,
    });
  }
}
