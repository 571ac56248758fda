import { relative } from 'node:path';
import { styleText } from 'node:util';
import { firstLine, plain } from '../../core/base/text.js';
import type { Verdict } from '../../core/base/verdict.js';
import { formatDuration } from '../../core/base/durations.js';
import type { Progress } from '../../core/engine/assignment.js';
import { withMeasurement } from '../../core/report/wording.js';

/** Without a terminal, a long wait shows itself this often. */
const HEARTBEAT = 15_000;
/** How many of the running scenario's latest steps stay in view. */
const MOST_LIVE_STEPS = 10;
const COLOURS = {
  passed: 'green',
  failed: 'red',
  inconclusive: 'yellow',
  blocked: 'yellow',
  'not-applicable': 'dim',
} as const;

interface Output {
  isTTY?: boolean;
  columns?: number;
  rows?: number;
  write(text: string): unknown;
}

const stamped = (text: string) => `${new Date().toISOString().slice(11, 19)}  ${text}`;

/** A path to print: relative if it lies within the working folder. */
export function shortest(path: string): string {
  const fromHere = relative('.', path);
  return fromHere.startsWith('..') ? path : fromHere || '.';
}

/**
 * Everything that a command prints. Text from a cluster reaches the screen as text.
 *
 * On an interactive terminal the last lines are live: they are rewritten as a scenario goes on, and its steps stay only
 * if it ends badly. A log file cannot take a line back, so it gets each step as that ends.
 */
export class Terminal {
  private readonly isLive: boolean;
  /** The running scenario's first line and steps, while they are live. */
  private held: string[] | undefined;
  private statusLine: string | undefined;
  private liveRows = 0;
  private printedAt = Date.now();

  constructor(
    private readonly output: Output = process.stdout,
    env = process.env,
  ) {
    this.isLive = output.isTTY === true && !env.CI && env.TERM !== 'dumb';
  }

  say(text: string): void {
    this.print(plain(text));
  }

  /** A line with the time of day. */
  log(text: string): void {
    this.say(stamped(text));
  }

  /** Lines after the first are indented under it. */
  verdict(verdict: Verdict, subject: string, reason: string): void {
    const label = verdict.toUpperCase().padEnd(15);
    const text = `${subject && `${subject}: `}${reason}`.replaceAll('\n', `\n${' '.repeat(15)}`);
    this.print((this.isLive ? styleText(['bold', COLOURS[verdict]], label) : label) + plain(text));
  }

  /** The notes of a cleanup that failed also tell of what it did put back. */
  failedCleanup(notes: string[]): void {
    this.say('  The cleanup failed:');
    for (const note of notes) this.say(`    ${note}`);
  }

  /** Opens a scenario's lines. Any other output makes them stay, unless `dropSteps` comes first. */
  beginScenario(text: string): void {
    if (this.held) this.print();
    if (this.isLive) this.held = [];
    this.step(text);
  }

  /** Takes the running scenario's lines off the screen, where that is still possible. */
  dropSteps(): void {
    this.held = undefined;
  }

  /** `ofRun` is how far the whole run has come, such as "3 of 12, about 40 min left". */
  progress(id: string, progress: Progress, ofRun = ''): void {
    if ('started' in progress) return this.step(`${id}  runs    ${progress.started.title}`);
    if ('output' in progress) {
      if (this.isLive || !progress.isPrivate) this.say(progress.output.replace(/^/gm, '          | '));
      return;
    }
    if ('finished' in progress) {
      const { kind, outcome, title, typed } = progress.finished;
      if (typed && outcome === 'done') return;
      const label = kind === 'cleanup' && outcome === 'done' ? 'cleanup' : outcome;
      return this.step(`${id}  ${label.padEnd(7)} ${withMeasurement(title, progress.finished)}`);
    }
    this.status(`${id}  waiting `, `${progress.awaiting}; last seen: ${progress.seen}`, progress.left, ofRun);
  }

  /** What is going on, as a line that is rewritten. Without a terminal it is logged now and then, after `prefix`. */
  status(prefix: string, text: string, timeLeft: number | undefined, ofRun = ''): void {
    const left =
      timeLeft === undefined
        ? 'time left unknown'
        : `${formatDuration(Math.max(0, Math.round(timeLeft / 1000) * 1000))} left`;
    const line = firstLine(plain(text));
    if (this.isLive) {
      this.statusLine = `${ofRun && `[${ofRun}] `}${left}: ${line}`;
      this.redraw();
    } else if (Date.now() - this.printedAt >= HEARTBEAT) this.log(`${prefix}${line}  (${left})`);
  }

  private step(text: string): void {
    if (!this.held) return this.log(text);
    this.held.push(plain(stamped(text)));
    this.statusLine = undefined;
    this.redraw();
  }

  /** A live line is cut to the screen's width and the live lines to its height, or they could not be erased. */
  private redraw(): void {
    const [first, ...steps] = this.held ?? [];
    const room = Math.max(1, Math.min(MOST_LIVE_STEPS, (this.output.rows || 24) - 3));
    const rows = [first, ...steps.slice(-room), this.statusLine].filter((row) => row !== undefined);
    const width = (this.output.columns || 100) - 1;
    this.output.write(this.erasure() + rows.map((row) => firstLine(row).slice(0, width)).join('\n'));
    this.liveRows = rows.length;
  }

  private erasure(): string {
    if (this.liveRows === 0) return '';
    return `\r${this.liveRows > 1 ? `\u001b[${this.liveRows - 1}A` : ''}\u001b[J`;
  }

  private print(...lines: string[]): void {
    this.output.write(this.erasure() + [...(this.held ?? []), ...lines].map((line) => `${line}\n`).join(''));
    this.held = undefined;
    this.statusLine = undefined;
    this.liveRows = 0;
    this.printedAt = Date.now();
  }
}
