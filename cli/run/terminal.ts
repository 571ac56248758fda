import { styleText } from 'node:util';
import { firstLine, plain } from '../../core/base/text.js';
import type { Verdict } from '../../core/base/verdict.js';
import { formatDuration } from '../../core/base/durations.js';
import type { Progress } from '../../core/engine/assignment.js';

/** Without a terminal, a long wait shows itself this often. */
const HEARTBEAT = 15_000;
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
  write(text: string): unknown;
}

/** Everything that a command prints. Text from a cluster reaches the screen as text. */
export class Terminal {
  private hasLiveLine = false;
  private printedAt = Date.now();
  private readonly isLive: boolean;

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
    this.say(`${new Date().toISOString().slice(11, 19)}  ${text}`);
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

  progress(id: string, progress: Progress): void {
    if ('started' in progress) return this.log(`${id}  runs    ${progress.started.title}`);
    if ('output' in progress) {
      if (this.isLive || !progress.isPrivate) this.say(progress.output.replace(/^/gm, '          | '));
      return;
    }
    if ('finished' in progress) {
      if (progress.finished.typed && progress.finished.outcome === 'done') return;
      const { outcome, title, measured, limit } = progress.finished;
      return this.log(
        `${id}  ${outcome.padEnd(7)} ${title}${measured && limit ? `  (${measured}, limit ${limit})` : ''}`,
      );
    }
    this.status(`${id}  waiting `, `${progress.awaiting}; last seen: ${progress.seen}`, progress.left);
  }

  /** What is going on, as a line that is rewritten. Without a terminal it is logged now and then, after `prefix`. */
  status(prefix: string, text: string, timeLeft: number): void {
    const left = `${formatDuration(Math.max(0, Math.round(timeLeft / 1000) * 1000))} left`;
    const line = firstLine(plain(text));
    if (this.isLive) {
      this.output.write(`\r\u001b[K${`${left}: ${line}`.slice(0, (this.output.columns || 100) - 1)}`);
      this.hasLiveLine = true;
    } else if (Date.now() - this.printedAt >= HEARTBEAT) this.log(`${prefix}${line}  (${left})`);
  }

  private print(text: string): void {
    this.output.write(`${this.hasLiveLine ? '\r\u001b[K' : ''}${text}\n`);
    this.hasLiveLine = false;
    this.printedAt = Date.now();
  }
}
