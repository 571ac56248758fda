import type { HiddenValues } from '../../core/engine/hidden-values.js';
import { HIDDEN } from '../../core/history/secret-patterns.js';
import type { Step } from '../../core/report/results.js';

/** What is kept: characters in all and in the report, the lines of a step at either end, and the length of a line. */
const MOST = { kept: 256_000, shown: 48_000, endLines: 8, lineLength: 400, liveLines: 200 };
/** Under `set -x` a command shows its arguments, whether or not they ever reach the server. */
const TRACED_VALUES =
  /(--from-literal[= ]'?[^=\s]+=|--(?:docker-password|password|token)[= ]|^\++ (?:\w+ )?'?\w+=).*/gm;

const WITHHELD = {
  secret:
    "The script's output is withheld, because a Secret's data passed through the gateway. To include it, add: --publish-output",
  forgotten: "The script's output is withheld, because it read more hidden values than can be taken out of it.",
};

function trimmed(output: string): string {
  const lines = output
    .split('\n')
    .map((line) => (line.length > MOST.lineLength ? `${line.slice(0, MOST.lineLength)}…` : line));
  const leftOut = lines.length - 2 * MOST.endLines;
  if (leftOut > 1) lines.splice(MOST.endLines, leftOut, `… ${leftOut} more lines`);
  return lines.join('\n');
}

/** What a script prints. A report gets it only at the end, when all that the script has read and written is known. */
export class ScriptOutput {
  /** A program may cut a Secret into parts that no list of values would know, so then nothing is published. */
  hasSeenSecret = false;
  private text = '';
  private dropped = 0;
  private shownLive = 0;
  private readonly liveLines = new Map<Step | undefined, number>();
  /** Where each step's output lies. A command in a loop keeps that of the last round in which it printed anything. */
  private readonly shares = new Map<Step, { from: number; to: number }>();
  private current: { step: Step; from: number } | undefined;

  constructor(
    private readonly hidden: HiddenValues,
    private readonly isAlwaysPublished: boolean,
    private readonly showLive: (lines: string) => void,
  ) {}

  /** Why no report has it, if so. */
  get withheld(): string | undefined {
    if (this.hidden.hasForgotten) return WITHHELD.forgotten;
    return this.hasSeenSecret && !this.isAlwaysPublished ? WITHHELD.secret : undefined;
  }

  private get length(): number {
    return this.dropped + this.text.length;
  }

  add(more: string): void {
    this.text += more;
    if (this.current && more) this.shares.set(this.current.step, { from: this.current.from, to: this.length });
    this.flush(this.dropped + this.text.lastIndexOf('\n') + 1);
    if (this.text.length <= 2 * MOST.kept) return;
    // Half a line may hold half a secret, which nothing would know.
    const cut = this.text.indexOf('\n', this.text.length - MOST.kept) + 1 || this.text.length;
    this.text = this.text.slice(cut);
    this.dropped += cut;
  }

  /** What comes from now on is the output of this step. */
  mark(step: Step | undefined): void {
    this.flush(this.length);
    this.current = step && { step, from: this.length };
  }

  /** Gives each step its share, and returns the whole. */
  finish(): string {
    this.mark(undefined);
    if (this.withheld) return '';
    for (const [step, { from, to }] of this.shares)
      step.output = trimmed(this.scrub(this.between(from, to))) || undefined;
    return this.scrub(this.text).slice(-MOST.shown);
  }

  scrub(text: string): string {
    return this.hidden.scrub(text).replace(TRACED_VALUES, `$1${HIDDEN}`).replace(/^\n+/, '').trimEnd();
  }

  private between(from: number, to: number): string {
    return this.text.slice(Math.max(0, from - this.dropped), Math.max(0, to - this.dropped));
  }

  private flush(to: number): void {
    if (to <= this.shownLive) return;
    const fresh = this.between(this.shownLive, to);
    this.shownLive = to;
    const before = this.liveLines.get(this.current?.step) ?? 0;
    if (before > MOST.liveLines || fresh.trim() === '') return;
    const lines = this.scrub(fresh).split('\n');
    this.liveLines.set(this.current?.step, before + lines.length);
    if (before + lines.length > MOST.liveLines) lines.splice(MOST.liveLines - before, Infinity, '…');
    this.showLive(lines.join('\n'));
  }
}

/** The end of some output, as further lines of a reason. */
export function lastLinesOf(output: string | undefined): string {
  const lines = output ? trimmed(output).split('\n').slice(-MOST.endLines) : [];
  return lines.map((line) => `\n  output ${line}`).join('');
}
