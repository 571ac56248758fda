// What a script's commands mean for its verdict. The runner accounts for its writes.
import { firstLine, quote } from '../../core/base/text.js';
import { commandsIn, isClient, isPlainWrite } from './commands.js';
import { endOfBlock, type Statement } from './statements.js';
import type { Trace, Turn } from './trace.js';

/** The name of a Deployment's pod, such as etcd-operator-5f47c4d756-l8p8p. */
export const GENERATED_NAME = /\b[a-z][a-z0-9-]{0,200}-(?=[a-z]*\d)[a-z0-9]{8,10}-[a-z0-9]{5}(?![\w-])/;

export interface ScriptEnding {
  trace: Trace;
  statements: Statement[];
  exitCode: number;
  /** `stop-after` has ended it. */
  wasCutOff: boolean;
  /** The lines of the script that led to each write that landed. */
  writeLines: number[][];
  /** Whether this turn read anything from the cluster. */
  hasRead(turn: Turn): boolean;
}

/** Why a script has not passed. `what` reads as the rest of a sentence whose subject is the command, or else the script. */
export interface Objection {
  verdict: 'failed' | 'inconclusive';
  turn: Turn | undefined;
  what: string;
}

/** `stop-after` may end a loop that writes, if no command comes after it. */
function isInLastLoop({ trace, statements, writeLines }: ScriptEnding): boolean {
  const lastLine = statements.at(-1)?.lastLine;
  const loop = statements.find(
    (statement) =>
      /(^|[;&])\s*(for|while|until)\b/.test(statement.skeleton) && endOfBlock(statements, statement) === lastLine,
  );
  const isWithin = (lines: number[] = []) => loop !== undefined && (lines.at(-1) ?? 0) >= loop.line;
  const endsWithLoop = /\bdone\b[^;&]*;?\s*$/.test(statements.at(-1)?.skeleton ?? '');
  return endsWithLoop && isWithin(trace.current?.lines) && writeLines.some(isWithin);
}

/** The first step that an unconditional `exit` has kept from running, as one does that was pasted from a node's shell. */
function firstSkipped({ trace, statements }: ScriptEnding): Statement | undefined {
  const exit = trace.current?.statement;
  if (trace.ending !== 'exit' || !exit || !/^exit\b/.test(exit.text)) return undefined;
  if (statements.some((opener) => opener.line < exit.line && endOfBlock(statements, opener) > exit.line))
    return undefined;
  return statements.find(({ line, skeleton }) => line > exit.line && commandsIn(skeleton).some(isClient));
}

function adviceOn({ statement }: Turn): string {
  if (GENERATED_NAME.test(statement.text))
    return "A pod's name differs from one cluster to the next. Name its owner, as in deploy/NAME, or select it with -l.";
  if (/\|\s*[ef]?grep\b[^|]*$/.test(statement.skeleton))
    return 'If it must find a match, use grep -q. If it must find none, begin the line with "! ". If either will do, add "|| true".';
  return 'If it may fail, add "|| true".';
}

export function objectionTo(ending: ScriptEnding): Objection | undefined {
  const { trace, exitCode, wasCutOff, writeLines } = ending;
  const { failures, missing, current, lastCheck } = trace;
  const inconclusive = (turn: Turn | undefined, what: string) => ({ verdict: 'inconclusive', turn, what }) as const;
  if (missing) {
    // A name that came from a variable may be a Secret's value.
    const isTyped = ending.statements.some(({ text }) => text.includes(missing.program));
    return inconclusive(
      missing.turn,
      `needs a program that was not found${isTyped ? `: ${quote(missing.program, 40)}` : ''}.`,
    );
  }

  // Before the first write, only what was asked of the cluster can be the cluster's failure.
  const isAboutCluster = (turn: Turn | undefined) =>
    writeLines.length > 0 || (turn !== undefined && ending.hasRead(turn));
  // After a write that did not land, a false assertion says nothing of the operator.
  const decisive = failures.find(({ isAssertion, mayWrite }) => isAssertion || mayWrite);
  if (decisive?.isAssertion && isAboutCluster(decisive.turn))
    return {
      verdict: 'failed',
      turn: decisive.turn,
      what: `is an assertion, and failed with exit code ${decisive.status}.`,
    };

  if (wasCutOff && !isInLastLoop(ending))
    return inconclusive(current, 'was cut off by stop-after, which may end only a last loop that writes.');
  const hasGivenUp = !wasCutOff && exitCode !== 0 && trace.ending !== 'last line';
  if (hasGivenUp && (trace.ending || !current)) {
    const turn = trace.ending === 'exit' ? (lastCheck ?? current) : current;
    const what = turn === current ? `ended the script with exit code ${exitCode}` : `led to "exit ${exitCode}"`;
    const isFailure = exitCode !== 127 && isAboutCluster(trace.ending === 'exit' ? lastCheck : undefined);
    if (isFailure) return { verdict: 'failed', turn, what: `${what}.` };
    return inconclusive(turn, writeLines.length > 0 ? `${what}.` : `${what}, before any write had landed.`);
  }
  if (hasGivenUp) return inconclusive(current, `was cut off, and the shell ended with exit code ${exitCode}.`);

  const [first] = failures;
  if (first) return inconclusive(first.turn, `failed with exit code ${first.status}. ${adviceOn(first.turn)}`);
  // Its assertions alone must not pass it, if it was meant to disturb something.
  if (writeLines.length === 0 && ending.statements.some(({ skeleton }) => commandsIn(skeleton).some(isPlainWrite)))
    return inconclusive(undefined, 'has commands that write, but none of them changed anything, so it proves nothing.');
  const job = wasCutOff ? undefined : trace.unfinishedJob();
  if (job) return inconclusive(job, 'was still running in the background when the script ended. Add "wait" after it.');
  const skipped = firstSkipped(ending);
  return skipped && inconclusive(current, `ended the script, so line ${skipped.line} never ran.`);
}

/** "Line 3 of steps.sh, "oc delete cm x", failed …", or else "steps.sh ended …". */
export function describeObjection(
  name: string,
  { turn, what }: Objection,
  shown: (statement: Statement) => string,
): string {
  if (!turn) return `${name} ${what.replace('ended the script with', 'exited with')}`;
  return `Line ${turn.statement.line} of ${name} ${what}\n  line   ${firstLine(shown(turn.statement).trim())}`;
}
