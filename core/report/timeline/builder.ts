import type { DowntimeFigures } from '../../openshift/downtime.js';
import type { Entry, Header } from '../../history/entries.js';
import { OperatorIndex } from '../../openshift/operators/operator-index.js';
import { EventRows } from './events.js';
import { ObjectRows } from './objects.js';
import { OperatorRows } from './operators.js';
import { outageRows } from './outages.js';
import { Track, type Row } from './track.js';

const MOST_PHASES = 64;
const VIEW = 'Our view of the cluster';
export const GAPS = 'changes may have been missed';

/** A scenario's history, boiled down to what one picture can show. Times are milliseconds since it began. */
export interface Timeline {
  end: number;
  phases: { phase: string; at: number }[];
  rows: Row[];
}

/** Reduces a history to its timeline, in memory that does not grow with the history. */
export class TimelineBuilder {
  #end = 0;
  readonly #phases: Timeline['phases'] = [];
  readonly #objects = new ObjectRows();
  readonly #operators = new OperatorRows();
  readonly #events = new EventRows();
  readonly #outages = new Track(VIEW, 'API not answering');
  readonly #gaps = new Track(VIEW, GAPS);
  readonly #logHoles = new Track(VIEW, 'operator log not read in full');
  readonly #unread = new Set<string>();

  /** The header is optional. With it, operators that the scenario left alone are drawn only if their revisions changed. */
  observe(entry: Entry | Header): void {
    const { t } = entry;
    if (t > this.#end) this.#end = t;
    if ('object' in entry) {
      const initial = entry.initial ?? (t === 0 && entry.type === 'ADDED');
      if (entry.resource === 'events') return this.#events.observe(entry, initial);
      this.#objects.observe(entry, initial);
      this.#operators.observe(entry, initial);
    } else if ('log' in entry) this.#events.log(entry);
    else if ('write' in entry) this.#objects.write(t, entry.write);
    else if ('outage' in entry) this.#outages.enter(t, entry.outage ? 'bad' : undefined, 'down');
    else if ('gap' in entry) this.#gaps.span(entry.gap.from, t, 'unseen', entry.gap.resource);
    else if ('startedAt' in entry) this.#begin(entry);
    else if ('involve' in entry) this.#operators.disturbed?.push(entry.involve);
    else if ('logRead' in entry) {
      // By namespace, so that a pod's successor takes its place.
      if (entry.logRead.whole) this.#unread.delete(entry.logRead.namespace);
      else this.#unread.add(entry.logRead.namespace);
      this.#logHoles.enter(t, this.#unread.size > 0 ? 'unseen' : undefined);
    } else if ('phase' in entry && entry.phase !== this.#phases.at(-1)?.phase) {
      if (this.#phases.length === MOST_PHASES) this.#phases.pop();
      this.#phases.push({ phase: entry.phase, at: Math.round(t) });
    }
  }

  finish(figures: DowntimeFigures = {}): Timeline {
    const end = Math.round(this.#end);
    const view = [this.#outages, this.#gaps, this.#logHoles].map((track) => track.row(end));
    return {
      end,
      phases: [...this.#phases],
      rows: [
        ...this.#objects.rows(end),
        ...this.#events.rows(end),
        ...this.#operators.rows(end),
        ...outageRows(figures, end),
        ...view.filter(({ spans }) => spans.length > 0),
      ],
    };
  }

  #begin({ operators, scenario }: Header): void {
    const index = new OperatorIndex(operators);
    this.#operators.index = index;
    this.#objects.index = index;
    this.#operators.disturbed = scenario && [...scenario.operators];
  }
}
