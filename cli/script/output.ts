import type { HiddenValues } from '../../core/engine/hidden-values.js';
import type { Step } from '../../core/report/results.js';

/** What is kept of it, in characters: in all, and beside one write. */
const MOST = { kept: 256_000, shown: 48_000, beside: 600, lastLines: 10 };
/** Under `set -x` a command shows its arguments, whether or not they ever reach the server. */
const SECRET_FLAGS = /(--from-literal[= ]'?[^=\s]+=|--(?:docker-password|password|token)[= ]).*/g;
const NOT_FOUND = /^.*: (command )?not found$/m;
/** The shell's own form: "steps.sh: line 3: jq: command not found", or "steps.sh: 3: jq: not found". */
const OF_SHELL = /: (line )?\d+: [^:]+: (command )?not found$/;
const WITHHELD = '(It is withheld: the script read more hidden values than can be taken out of it.)';

/** What a script prints. It is scrubbed only at the end, when all that the script has read and written is known. */
export class ScriptOutput {
  /** The shell's complaint about the first command that it could not find. */
  notFound: string | undefined;
  private text = '';
  private dropped = 0;
  private readonly marks: { step: Step; at: number }[] = [];

  constructor(private readonly hidden: HiddenValues) {}

  add(more: string): void {
    const from = this.text.lastIndexOf('\n') + 1;
    this.text += more;
    const fresh = this.text.slice(from);
    if (NOT_FOUND.test(fresh)) this.notFound ??= fresh.split('\n').find((line) => OF_SHELL.test(line));
    if (this.text.length <= 2 * MOST.kept) return;
    // Half a line may hold half a secret, which nothing would know.
    const cut = this.text.indexOf('\n', this.text.length - MOST.kept) + 1 || this.text.length;
    this.text = this.text.slice(cut);
    this.dropped += cut;
  }

  /** What comes from now on is shown beside this step. */
  mark(step: Step | undefined): void {
    if (step && this.marks.at(-1)?.step !== step)
      this.marks.push({ step, at: this.dropped + this.text.lastIndexOf('\n') + 1 });
  }

  /** Gives each step its share, and returns the whole. */
  finish(): string {
    for (const [index, { step, at }] of this.marks.entries()) {
      const end = this.marks[index + 1]?.at ?? Infinity;
      const share = this.scrub(this.text.slice(Math.max(0, at - this.dropped), Math.max(0, end - this.dropped)));
      step.observed = (share.length > MOST.beside ? `${share.slice(0, MOST.beside)}…` : share) || undefined;
    }
    return this.scrub(this.text).slice(-MOST.shown);
  }

  scrub(text: string): string {
    const clean = this.hidden.scrub(text).replace(SECRET_FLAGS, '$1[redacted]').trim();
    return this.hidden.hasForgotten ? WITHHELD : clean;
  }
}

export function lastLinesOf(output: string): string {
  return output
    .split('\n')
    .slice(-MOST.lastLines)
    .map((line) => `\n  output ${line.slice(0, MOST.beside)}`)
    .join('');
}
