import type { LogEntry } from '../entries.js';
import { isPanicLine } from '../panics.js';
import type { LogPlace } from './layout.js';
import { fullTimeOf, isControllerLine, isDated, klogTimeOf, STAMP_LENGTH, withoutKubeletStamp } from './log-lines.js';

/** The lines that a check may read: announced Events and statuses, updates by the cluster-version operator, and last words. */
const RELEVANT =
  /[Uu]pdat(ed|ing)|OperatorStatusChanged|clusteroperator\/\S+ diff |new revision|panic|Error: |fatal error: |F\d{4} \d\d:/;
/** The stack that follows says where it happened. */
const PANIC = /panic|fatal error: /;
const LINES_AFTER_PANIC = 30;
/** Enough for a loop to show, and the latest count for most. */
const MOST_LINES = 20_000;
const LONGEST_LINE = 2000;

/** A piece of a string would keep the whole of it in memory. */
const copyOf = (text: string) => Buffer.from(text.slice(0, LONGEST_LINE)).toString();

interface KeptLine {
  line: string;
  /** The beginning of the last line that had a time, for one that has none. */
  dated: string;
}

/** What is kept of one log until the whole dump has been read. */
export class LogExcerpt {
  lines = 0;
  /** A log that lies by itself has to show that it is an operator's. */
  isOfController: boolean;
  private panickedAt = -Infinity;
  private kept: KeptLine[] = [];
  private dated = '';
  private last = '';
  private owed = 0;

  constructor(
    readonly place: LogPlace,
    /** The log's path in the dump. */
    readonly file: string,
  ) {
    this.isOfController = place.namespace !== undefined;
  }

  get size(): number {
    return this.kept.reduce((sum, { line }) => sum + line.length, 0);
  }

  /** When it ends, if its stamps give a year. */
  get endsAt(): number | undefined {
    return fullTimeOf(this.dated);
  }

  /** Whether the lines that come now are likely to be a panic's stack. */
  get isInPanic(): boolean {
    return this.lines - this.panickedAt <= LINES_AFTER_PANIC;
  }

  get hasPanic(): boolean {
    return this.panickedAt > 0;
  }

  holds(text: string): boolean {
    return this.kept.some(({ line }) => line.includes(text));
  }

  add(line: string): void {
    if (line.trim() === '') return;
    this.lines++;
    this.isOfController ||= isControllerLine(line);
    if (isDated(line)) this.dated = line;
    const isRelevant = RELEVANT.test(line);
    if (isRelevant && PANIC.test(line)) this.owed = LINES_AFTER_PANIC + 1;
    if (isRelevant && isPanicLine(withoutKubeletStamp(line))) this.panickedAt = this.lines;
    if (isRelevant || this.owed > 0) this.keep(line);
    else this.last = line;
  }

  finish(): void {
    if (this.last) this.keep(this.last);
    this.kept = this.kept.slice(-MOST_LINES);
    this.dated = copyOf(this.dated);
  }

  *entries(takenAt: number): Iterable<LogEntry> {
    const { namespace, pod, container } = this.place;
    for (const { line, dated } of this.kept) {
      const at = fullTimeOf(dated) ?? klogTimeOf(dated, takenAt) ?? NaN;
      yield { t: 0, log: withoutKubeletStamp(line).trimEnd(), at, from: container, namespace, pod };
    }
  }

  private keep(line: string): void {
    this.owed = Math.max(0, this.owed - 1);
    this.last = '';
    this.kept.push({ line: copyOf(line), dated: copyOf(this.dated.slice(0, STAMP_LENGTH)) });
    if (this.kept.length >= 2 * MOST_LINES) this.kept = this.kept.slice(-MOST_LINES);
  }
}
