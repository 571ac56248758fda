/** How a stretch of a row is drawn. `mixed` stands for several stretches that were too short to keep apart. */
export const STATES = ['steady', 'absent', 'busy', 'bad', 'unseen', 'mixed'] as const;
export type State = (typeof STATES)[number];

/** In the order of drawing. */
export const MARKS = ['changed', 'deleted', 'created', 'fault', 'write', 'logged', 'event'] as const;
export type Mark = (typeof MARKS)[number];

export type Span = [from: number, to: number, state: State, text: string];
/** Something that happened `count` times, first at `from` and last at `to`. */
export type Burst = [from: number, to: number, count: number];

export interface Row {
  section: string;
  label: string;
  /** The name of the object that the row is about, by which a finding is matched to it. */
  subject?: string | undefined;
  /** The ClusterOperator whose condition the row shows, if any. `subject` is then the condition's type. */
  clusterOperator?: string | undefined;
  spans: Span[];
  marks: Partial<Record<Mark, Burst[]>>;
}

const MOST = 48;
const LONGEST_TEXT = 100;

/** Joins the neighbours that together cover the least time, so that detail goes where a picture could not show it. */
function downsample<T extends Span | Burst>(items: T[], join: (a: T, b: T) => T): T[] {
  if (items.length <= MOST) return items;
  items.sort((a, b) => a[0] - b[0]);
  const extents = items.slice(1).map((item, index) => item[1] - (items[index]?.[0] ?? 0));
  const limit = extents.sort((a, b) => a - b)[Math.floor(extents.length / 3)] ?? 0;
  const kept: T[] = [];
  for (const item of items) {
    const last = kept.at(-1);
    if (last && item[1] - last[0] <= limit) kept[kept.length - 1] = join(last, item);
    else kept.push(item);
  }
  return kept;
}

const joinBursts = (a: Burst, b: Burst): Burst => [a[0], Math.max(a[1], b[1]), a[2] + b[2]];
const joinSpans = (a: Span, b: Span): Span => [a[0], Math.max(a[1], b[1]), a[2] === b[2] ? a[2] : 'mixed', ''];

export function totalOf(bursts: Burst[] = []): number {
  return bursts.reduce((sum, [, , count]) => sum + count, 0);
}

/** Collects one row of a timeline in bounded memory. Counts stay exact; times blur as they crowd. */
export class Track {
  #spans: Span[] = [];
  #open: { from: number; state: State; text: string } | undefined;
  readonly #marks: Partial<Record<Mark, Burst[]>> = {};

  constructor(
    readonly section: string,
    readonly label: string,
    readonly subject?: string,
  ) {}

  mark(kind: Mark, t: number, count = 1): void {
    const bursts = this.#marks[kind] ?? [];
    bursts.push([Math.round(t), Math.round(t), count]);
    this.#marks[kind] = downsample(bursts, joinBursts);
  }

  total(...kinds: Mark[]): number {
    return kinds.reduce((sum, kind) => sum + totalOf(this.#marks[kind]), 0);
  }

  /** From `t` on the row is in this state, or blank. */
  enter(t: number, state?: State, text = ''): void {
    const open = this.#open;
    if (open && open.state === state && open.text === text) return;
    if (open && t > open.from) this.span(open.from, t, open.state, open.text);
    this.#open = state && { from: t, state, text };
  }

  span(from: number, to: number, state: State, text = ''): void {
    this.#spans.push([Math.round(from), Math.round(to), state, text.slice(0, LONGEST_TEXT)]);
    this.#spans = downsample(this.#spans, joinSpans);
  }

  row(end: number): Row {
    const open = this.#open;
    const last: Span[] = open ? [[Math.round(open.from), end, open.state, open.text.slice(0, LONGEST_TEXT)]] : [];
    return {
      section: this.section.slice(0, LONGEST_TEXT),
      label: this.label.slice(0, LONGEST_TEXT),
      ...(this.subject === undefined ? {} : { subject: this.subject.slice(0, LONGEST_TEXT) }),
      spans: [...this.#spans, ...last],
      marks: structuredClone(this.#marks),
    };
  }
}

/** One row that stands for many, with all their marks as one kind. */
export function foldRows(section: string, label: string, rows: Row[], as: (kind: Mark) => Mark): Row {
  const marks: Row['marks'] = {};
  for (const row of rows) {
    for (const kind of MARKS) {
      for (const burst of row.marks[kind] ?? []) {
        marks[as(kind)] = downsample([...(marks[as(kind)] ?? []), burst], joinBursts);
      }
    }
  }
  return { section, label, spans: [], marks };
}
