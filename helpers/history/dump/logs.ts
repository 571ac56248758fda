import { splitStamp } from '../../kube/log.js';
import type { LogEntry } from '../entries.js';
import type { LogPlace } from './layout.js';

/** The lines that a check may read: announced Events, updates by the cluster-version operator, and last words. */
const TELLING = /[Uu]pdat(ed|ing)|OperatorStatusChanged|new revision|panic|Error: |fatal error: |F\d{4} \d\d:/;
/** The stack that follows says where it happened. */
const PANIC = /panic|fatal error: /;
const LINES_AFTER_PANIC = 30;
/** Enough for a loop to show, and the latest count for most. */
const MOST_LINES = 20_000;
const LONGEST_LINE = 2000;
const KUBELET_STAMP = /^\d{4}-\d\d-\d\dT\d\d:/;
const KLOG_STAMP = /^[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d)(\.\d{1,3})?/;
const DAY = 24 * 3_600_000;

/** klog gives no year, so it is the latest that does not put the line after the dump. Containers run on UTC. */
function klogTime(text: string, takenAt: number): number | undefined {
  const [, month, day, time, fraction = ''] = KLOG_STAMP.exec(text) ?? [];
  if (time === undefined) return undefined;
  const year = new Date(takenAt + DAY).getUTCFullYear();
  const inYear = (each: number) => Date.parse(`${each}-${month}-${day}T${time}${fraction}Z`);
  return [inYear(year), inYear(year - 1)].find((at) => at <= takenAt + DAY);
}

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
  private kept: KeptLine[] = [];
  private dated = '';
  private last = '';
  private owed = 0;

  constructor(readonly place: LogPlace) {}

  get size(): number {
    return this.kept.reduce((sum, { line }) => sum + line.length, 0);
  }

  /** When the kubelet says that it ends. */
  get endsAt(): number | undefined {
    return splitStamp(this.dated)?.at;
  }

  add(line: string): void {
    this.lines++;
    if (KUBELET_STAMP.test(line) || KLOG_STAMP.test(line)) this.dated = line;
    const isTelling = TELLING.test(line);
    if (isTelling && PANIC.test(line)) this.owed = LINES_AFTER_PANIC + 1;
    if (isTelling || this.owed > 0) this.keep(line);
    else if (line.length > 1) this.last = line;
  }

  finish(): void {
    if (this.last) this.keep(this.last);
    this.kept = this.kept.slice(-MOST_LINES);
    this.dated = copyOf(this.dated);
  }

  *entries(takenAt: number): Iterable<LogEntry> {
    const { namespace, pod, container } = this.place;
    for (const { line, dated } of this.kept) {
      const stamped = splitStamp(line);
      const at = stamped?.at ?? splitStamp(dated)?.at ?? klogTime(dated, takenAt) ?? NaN;
      yield { t: 0, log: (stamped?.text ?? line).trimEnd(), at, from: container, namespace, pod };
    }
  }

  private keep(line: string): void {
    this.owed = Math.max(0, this.owed - 1);
    this.last = '';
    this.kept.push({ line: copyOf(line), dated: copyOf(this.dated.slice(0, 40)) });
    if (this.kept.length >= 2 * MOST_LINES) this.kept = this.kept.slice(-MOST_LINES);
  }
}
