import { firstLine } from '../../core/base/text.js';
import type { Step } from '../../core/report/results.js';
import {
  commandsIn,
  isAssertion,
  isClient,
  isPlainWrite,
  isSearch,
  mayWrite,
  opensShell,
  parseCommand,
  type Command,
} from './commands.js';
import type { ClientExit } from './confinement.js';
import type { Report } from './prelude.js';
import { endOfBlock, type Statement } from './statements.js';

/** A higher exit status means that a signal ended the program, as when `head` has read enough. */
const KILLED = 128;
const TIMED_OUT = 124;
/** Commands that may come between an assertion and the `exit 1` that answers it. */
const TELLING = ['echo', 'printf', 'exit', ':'];

/** One turn of a statement. A statement in a loop has many turns, and one step. */
export interface Turn {
  statement: Statement;
  step: Step;
  /** As in a report: its line, and those of the calls that led to it. */
  lines: number[];
  /** A number that grows with each turn. */
  serial: number;
}

/** A command that failed, and that the script did not handle. */
export interface Failure {
  turn: Turn;
  status: number;
  isAssertion: boolean;
  mayWrite: boolean;
}

export interface TraceListener {
  now(): number;
  /** The statement's first turn is beginning. */
  begin(statement: Statement): Step;
  onTurn(turn: Turn | undefined): void;
  onFinish(step: Step): void;
  /** One of the script's assertions has held. `wasFalse` says that it had been tried in vain before. */
  onHeld(turn: Turn, wasFalse: boolean): Promise<void>;
  /** `ssh` is about to run a command, which the gateway will not see. */
  onRemote(turn: Turn): void;
}

const NOBODY: TraceListener = {
  now: () => 0,
  begin: () => ({ kind: 'action', title: '', outcome: 'done', start: 0, end: 0 }),
  onTurn: () => undefined,
  onFinish: () => undefined,
  onHeld: () => Promise.resolve(),
  onRemote: () => undefined,
};

interface Started {
  turn: Turn;
  text: string;
  command: Command;
}

const isWaitLoop = ({ skeleton }: Statement) => /^\s*(until|while)\s/.test(skeleton);
const isNegated = ({ skeleton }: Statement) => /^\s*!\s/.test(skeleton) && !/&&|\|\||;/.test(skeleton);
/** Nothing in it looks at an exit status, as `||` or `if` would. */
const handlesNothing = ({ skeleton }: Statement) => !/\|\||;|&\s*$|^\s*(if|elif|while|until)\s/.test(skeleton);

/** Whether the author has provided for a client in it to fail. */
function expectsFailure({ text, skeleton }: Statement, client: Command): boolean {
  const isCondition =
    /\|\||\b(if|elif|while|until|eventually|consistently)\s/.test(text) || /^\s*!\s[^|]*$/.test(skeleton);
  // `oc get pod x && echo found` and `oc get pod x 2>&1 | grep -q NotFound` ask whether it exists.
  const isProbe =
    /&&|2> *\/dev\/null|&> *\/dev\/null|2>&1 *\| *[ef]?grep/.test(text) && !mayWrite(client) && !isAssertion(client);
  return isCondition || isProbe;
}

/** Whether its exit status is lost in a pipe, as that of the grep in `grep x | wc -l`. */
function isPiped({ turn, command }: Started): boolean {
  const stages = turn.statement.skeleton.replace(/\d?>&\d/g, '').split(/(\|\||&&|[|;])/);
  const at = stages.findLastIndex((stage) => commandsIn(stage)[0]?.program === command.program);
  return stages[at + 1] === '|';
}

/** Makes steps of what bash reports, and tells which commands failed and which assertions held. */
export class Trace {
  readonly failures: Failure[] = [];
  /** The first program that was not found, even where the script handled that. */
  missing: { turn: Turn; program: string } | undefined;
  /** How the script ended, unless it was cut off. Whatever runs after that is its `trap`. */
  ending: 'last line' | 'exit' | 'errexit' | undefined;
  /** The assertion that came last, if the script has only printed since. */
  lastCheck: Turn | undefined;
  current: Turn | undefined;
  hasJobs = false;
  /** The latest command of the script's own shell, and of each subshell. */
  private readonly latest: (Started | undefined)[] = [];
  /** The latest turn of each line, and the statements in which a client has ended. */
  private readonly turns = new Map<Statement, Turn>();
  private readonly exitedIn = new Set<Statement>();
  private readonly steps = new Map<string, Step>();
  private readonly wasFalse = new Set<Step>();
  private serial = 0;

  constructor(
    private readonly statements: Statement[],
    private readonly listener = NOBODY,
  ) {}

  statementAt(line = 0): Statement | undefined {
    return this.statements.findLast((statement) => statement.line <= line);
  }

  async observe(report: Report): Promise<void> {
    if (this.ending) return;
    const { current } = this;
    this.hasJobs ||= report.hasJobs;
    if (report.kind === 'command') await this.observeCommand(report);
    else if (report.kind === 'error') this.observeError(report);
    else if (report.kind === 'retry' && current) this.wasFalse.add(current.step);
    else if (report.kind === 'missing' && current) this.missing ??= { turn: current, program: report.text };
  }

  /** Finds the failures that bash passes over, as that of the client in `oc delete … | tee log`. */
  observeExit({ status, verb, lines }: ClientExit): void {
    const path = lines.flatMap((line) => this.statementAt(line) ?? []);
    for (const statement of path) this.exitedIn.add(statement);
    const turn = path.map((statement) => this.turns.get(statement)).find(Boolean);
    // Another script that this one calls may have handled the failure, in lines that we do not see.
    const isInView = /\b(oc|kubectl|k|helm) /.test(path[0]?.text ?? '');
    if (
      status === 0 ||
      status > KILLED ||
      !turn ||
      !isInView ||
      this.ending === 'exit' ||
      /^\s*trap\s/.test(turn.statement.skeleton)
    )
      return;
    const client = { program: 'oc', args: [verb], operands: [verb] };
    if (!path.some((statement) => expectsFailure(statement, client))) this.fail(turn, client, status);
  }

  /** A write or an assertion that was sent to the background, and had not ended when the script did. */
  unfinishedJob(): Turn | undefined {
    return [...this.turns.values()].find(({ statement }) => {
      const commands = commandsIn(statement.skeleton);
      const isJob = /^\s*(oc|kubectl)\s.*[^&]&\s*$/.test(statement.skeleton);
      const isNeeded = commands.some(
        (command) => isPlainWrite(command) || (isClient(command) && command.operands[0] === 'wait'),
      );
      return isJob && isNeeded && !this.exitedIn.has(statement);
    });
  }

  /** Ends the last step. Without an exit code, it was stopped. */
  close(exitCode: number | undefined): void {
    const { current } = this;
    if (current && this.ending !== 'last line')
      this.leave(current, exitCode, exitCode === undefined ? 'stopped' : 'done');
    this.listener.onTurn(undefined);
  }

  private async observeCommand(report: Report): Promise<void> {
    const { subshell, text, lines } = report;
    const before = this.latest[subshell];
    // Bash also reports the first command of a trap, under the text of the command that it interrupted.
    const isRepeated = before?.text === text && report.status !== 0 && lines[0] !== undefined;
    if (isRepeated || /^return\b/.test(text)) return;
    if (before) await this.judge(before, report);
    const statement = this.statementAt(lines[0]);
    const isForeground = subshell === 0 || !(this.hasJobs || this.isSubstituted(report));
    if (isForeground && statement !== this.current?.statement) await this.moveTo(statement, report);
    if (!this.current || this.ending) return;

    const command = parseCommand(text);
    this.latest.length = subshell;
    this.latest[subshell] = { turn: this.current, text, command };
    if (command.program === 'ssh' && !opensShell(command)) this.listener.onRemote(this.current);
    if (subshell > 0) return;
    if (isAssertion(command) || isSearch(command)) this.lastCheck = this.current;
    else if (!TELLING.includes(command.program)) this.lastCheck = undefined;
    if (command.program === 'exit' || (/^exec [^\d<>&]/.test(text) && command.program)) this.ending = 'exit';
  }

  /** Whether it comes from within `$(…)`. Bash counts the lines of that from the end of the statement. */
  private isSubstituted({ subshell, lines }: Report): boolean {
    const [outer] = this.latest;
    if (subshell === 0 || !outer || !/[$<>]\(|`/.test(outer.text)) return false;
    const { line, lastLine } = outer.turn.statement;
    return lines.some((each) => each >= line && each <= 2 * lastLine - line);
  }

  /** The report of a command brings the exit status of the one before. */
  private async judge(started: Started, { pipeStatus }: Report): Promise<void> {
    const { turn, command } = started;
    if (!(isAssertion(command) || isSearch(command)) || isPiped(started) || isNegated(turn.statement)) return;
    if (pipeStatus.at(-1) !== 0) this.wasFalse.add(turn.step);
    else if (!isWaitLoop(turn.statement) && !this.isGuard(turn.statement))
      await this.listener.onHeld(turn, this.wasFalse.delete(turn.step));
  }

  private async moveTo(statement: Statement | undefined, report: Report): Promise<void> {
    const { current, listener } = this;
    if (current) {
      const isCalling = report.lines.length > current.lines.length;
      if (!isCalling && report.subshell === 0) await this.judgeStatement(current, report);
      this.leave(
        current,
        isCalling || /^\s*(for|case)\s(?!.*\b(done|esac)\b)/.test(current.statement.skeleton)
          ? undefined
          : report.status,
        'done',
      );
      if (!statement) this.ending = 'last line';
    }
    if (!statement) return listener.onTurn(undefined);
    const key = [statement.line, ...report.lines.slice(1).slice(-1)].join();
    const step = this.steps.get(key) ?? listener.begin(statement);
    this.steps.set(key, step);
    this.current = { statement, step, lines: report.lines, serial: ++this.serial };
    this.turns.set(statement, this.current);
    listener.onTurn(this.current);
  }

  /** Finds what bash does not count as an error: a negation, a wait that ended, a client before `&&`. */
  private async judgeStatement(turn: Turn, { status, lines }: Report): Promise<void> {
    const { statement, step } = turn;
    const last = this.latest[0]?.command;
    const isOver = () =>
      lines[0] === undefined || lines[0] < statement.line || lines[0] > endOfBlock(this.statements, statement);
    const asksCluster = /\b(oc|kubectl|curl) /.test(statement.text.split(/;\s*do\b/)[0] ?? '');
    const isWait = isWaitLoop(statement) && asksCluster && last?.program !== 'break';
    if ((isWait || this.isGuard(statement)) && isOver()) await this.listener.onHeld(turn, false);
    // A function may have been called by a condition, which handles its failures.
    if (!handlesNothing(statement) || turn.lines.length > 1 || step.outcome === 'failed' || !last) return;
    const hasList = statement.skeleton.includes('&&');
    const isProbe = !(
      mayWrite(last) ||
      (isAssertion(last) && (isClient(last) || /^(eventually|consistently)$/.test(last.program)))
    );
    if (isNegated(statement) && status === 0) await this.listener.onHeld(turn, false);
    else if (isNegated(statement)) this.fail(turn, { program: 'test', args: [], operands: [] }, status);
    else if (hasList && status !== 0 && !isProbe) this.fail(turn, last, status);
  }

  private observeError(report: Report): void {
    const started = this.latest[report.subshell] ?? this.latest.findLast(Boolean);
    if (!started) return;
    const { turn, text, command } = started;
    if (report.hasErrexit && report.subshell === 0) this.ending = 'errexit';
    // In `[ -z "$(oc get events | grep panic)" ]`, the test has the last word.
    const outer = this.isSubstituted(report) ? this.latest[0]?.command : undefined;
    if (outer && (isAssertion(outer) || !isClient(command))) return;
    // `(( n++ ))` is false when n was 0, `timeout` is how a watch is ended, and a job may have ended before its `kill`.
    const isHarmless =
      /^(let |\(\(.*(\+\+|--|[^=!<>]=[^=]))/.test(text) ||
      command.program === 'kill' ||
      (command.program === 'wait' && report.status > KILLED) ||
      (report.status === TIMED_OUT && /^timeout .*\s(-w|--watch|-f|--follow|watch)\b/.test(firstLine(text)));
    if (!isHarmless || this.ending) this.fail(turn, command, report.status);
  }

  /** Whether the script goes on to look at the exit status, and not just to print it. */
  private isStatusRead(statement: Statement): boolean {
    const next = this.statements[this.statements.indexOf(statement) + 1];
    return [statement, next].some((each) =>
      /(=|\[ +|test +|\(\( *|case +)"?\$(\?|\{PIPESTATUS)/.test(each?.text ?? ''),
    );
  }

  /** `if [ "$mode" != tcp ]; then exit 1; fi` is an assertion, which holds when the script gets past it. */
  private isGuard(statement: Statement): boolean {
    if (!/^\s*if\s|&&/.test(statement.skeleton)) return false;
    const end = endOfBlock(this.statements, statement);
    const block = this.statements.filter(({ line }) => line >= statement.line && line <= end);
    const code = block.map(({ skeleton }) => skeleton).join(';');
    return /\bexit [1-9]/.test(code) && !/\belse\b|\|\|/.test(code);
  }

  private fail(turn: Turn, command: Command, status: number): void {
    if (turn.step.outcome === 'failed' || (this.ending !== 'errexit' && this.isStatusRead(turn.statement))) return;
    Object.assign(turn.step, { outcome: 'failed', exitCode: status });
    this.failures.push({ turn, status, isAssertion: isAssertion(command), mayWrite: mayWrite(command) });
    this.listener.onFinish(turn.step);
  }

  private leave({ step }: Turn, exitCode: number | undefined, outcome: Step['outcome']): void {
    step.end = this.listener.now();
    if (step.outcome !== 'failed') Object.assign(step, { outcome, exitCode });
  }
}
