import { LineFinder } from './line-finder.js';
import { isDated, withoutFormatting, withoutKubeletStamp } from './log-lines.js';
import type { LogExcerpt } from './logs.js';
import { isOperatorTable } from './operator-table.js';

const LAST_WORDS = /\b(?:panic|fatal error): .*/;
const STACK_START = /\bgoroutine \d+ \[.*/;
/** Go prints a signal's details and nested panics between a panic and its stack. */
const LINES_TO_STACK = 6;
const SENTENCE = /^(?!panic: |fatal error: |goroutine |created by |exit status )(?:\d+\. )?\p{L}\S* \S+ \S/u;
/** A heading of Bugzilla's and Jira's template marks a bug report, however much of a log it quotes. */
const REPORT_HEADING = /^\W*(?:h\d\. )?(description of problem|steps to reproduce|(actual|expected) results?)\W*$/i;
/** Emphasis, a bullet or an arrow with which a reporter has marked a panic. */
const MARKS_BEFORE_PANIC = /^[\s*_`>=|+-]+(?=panic: |fatal error: )/;
/** A log has few lines that are no log lines, such as a script's "Copying system trust bundle". */
const LOG_LINES_PER_SENTENCE = 5;
/** A table is looked for in so many lines. */
const MOST_OTHER_LINES = 20_000;

/** Reads a file that no layout names and that holds log lines: a log, an export of one, or a text that quotes one. */
export class PastedLog {
  private readonly finder = new LineFinder();
  /** The file with its log lines left blank. */
  private readonly others: string[] = [];
  private logLines = 0;
  private sentences = 0;
  private hasReportHeading = false;
  /** Seen in mid-line. It is a panic behind an unknown prefix if a stack follows, and else just a word. */
  private lastWords: { text: string; number: number } | undefined;

  constructor(private readonly excerpt: LogExcerpt) {}

  /** Whether the file is a text, such as a bug report, that only quotes from a log. */
  get isQuoted(): boolean {
    return this.hasReportHeading || this.sentences * LOG_LINES_PER_SENTENCE >= Math.max(1, this.logLines);
  }

  /** The rest of the file, if it has the table of `oc get co`. */
  get table(): string | undefined {
    const text = `${this.others.join('\n')}\n`;
    return isOperatorTable(text) ? text : undefined;
  }

  add(raw: string, number: number): void {
    const text = withoutFormatting(raw);
    const line = this.finder.find(text).replace(MARKS_BEFORE_PANIC, '');
    const isLogLine = isDated(line);
    // An operator's message in the table may quote a log.
    const isOther = !isLogLine || (line !== text && isOperatorTable(text));
    if (number <= MOST_OTHER_LINES) this.others.push(isOther ? text.slice(0, 2000) : '');
    if (isLogLine) this.logLines++;
    else if (SENTENCE.test(line)) this.sentences++;
    this.hasReportHeading ||= REPORT_HEADING.test(text);

    const words = LAST_WORDS.exec(withoutKubeletStamp(line));
    const stack = this.lastWords && number - this.lastWords.number <= LINES_TO_STACK && STACK_START.exec(line);
    if (stack && this.lastWords) this.excerpt.add(this.lastWords.text);
    if (stack || words?.index === 0 || line.includes('Observed a panic')) this.lastWords = undefined;
    else if (words && !this.excerpt.isInPanic) this.lastWords = { text: words[0], number };
    this.excerpt.add(stack ? stack[0] : line);
  }
}
