import { runInThisContext } from 'node:vm';

/** A place in a file as Node.js runs it, before any source map. */
export interface Caller {
  file: string;
  line: number;
  column: number;
}

/** Where the running call of `callee` was made. */
export function callerOf(callee: (...args: never[]) => unknown): Caller {
  // oxlint-disable-next-line typescript/unbound-method -- It is only put back.
  const { prepareStackTrace } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Error.prepareStackTrace = (_error, sites) => sites;
  try {
    Error.captureStackTrace(holder, callee);
    const [site] = holder.stack ?? [];
    return { file: site?.getFileName() ?? '', line: site?.getLineNumber() ?? 1, column: site?.getColumnNumber() ?? 1 };
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

/**
 * Calls `callee` so that its stack shows a call from `caller`. Playwright places a test, a group or a step at the line
 * that called it, and has no option for another. Without this, every test would lie in our source and not in its spec.
 */
export function callFrom<Args extends unknown[], Result>(
  { file, line, column }: Caller,
  callee: (...args: Args) => Result,
  ...args: Args
): Result {
  const source = `(callee, args) =>\n${' '.repeat(column - 1)}callee(...args)`;
  const call = runInThisContext(source, { filename: file, lineOffset: line - 2 }) as (...all: unknown[]) => Result;
  return call(callee, args);
}
