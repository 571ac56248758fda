import { InputError, messageOf } from '../../core/base/errors.js';
import { firstLine, plain } from '../../core/base/text.js';
import { exitCodeOf } from '../../core/base/verdict.js';
import { describeDowntime } from '../../core/openshift/downtime.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { INTERRUPTED, interruption } from '../run/signals.js';
import type { TargetOptions } from '../run/target.js';
import type { Terminal } from '../run/terminal.js';
import { checkResultsOf, inReadingOrder, type CheckResults } from '../../core/report/check/results.js';
import { omissionFacts, overviewFacts } from '../../core/report/check/wording.js';
import { judgedBy } from './check-judged.js';
import { portable } from './invocation.js';
import { judgePath } from './check-path.js';
import type { JunitNames } from '../../core/report/results.js';

/** As wide as a verdict's label. */
const LABEL = 15;

export interface CheckOptions extends TargetOptions {
  /** Milliseconds. */
  watch?: number | undefined;
  json?: boolean | undefined;
  out?: string | undefined;
  junit?: JunitNames | undefined;
}

async function checkPath(path: string, options: CheckOptions): Promise<CheckResults> {
  const scrubber = new Scrubber();
  const { judged, unreadable, skipped } = await judgePath(path, options, scrubber);
  const clean = (text: string) => plain(scrubber.scrub(text));
  const input = path === '-' ? 'standard input' : portable(path);
  return { ...checkResultsOf(judged, unreadable.map(clean), skipped.map(clean)), input: clean(input) };
}

async function checkCluster(options: CheckOptions, terminal: Terminal, signal: AbortSignal): Promise<CheckResults> {
  const { checkLive } = await import('./check-live.js');
  const scrubber = new Scrubber();
  const told = new Set<string>();
  const { judge, overview, unseen } = await checkLive(options, options.watch ?? 0, scrubber, signal, (soFar) => {
    if (options.json || !options.watch) return;
    for (const { check: id, key, counts, message } of soFar.problems()) {
      if (!counts || told.has(`${id} ${key}`)) continue;
      told.add(`${id} ${key}`);
      terminal.log(`${id}  failed  ${scrubber.scrub(firstLine(message))}`);
    }
  });
  return checkResultsOf([judgedBy(judge, overview, scrubber, { unseen })], [], []);
}

function print(results: CheckResults, terminal: Terminal): void {
  for (const facts of [...results.read.map(overviewFacts), omissionFacts(results)]) {
    for (const [name, value] of facts) terminal.say(name.padEnd(LABEL) + value.replaceAll('\n', ' '));
    if (facts.length > 0) terminal.say('');
  }
  for (const { check: id, verdict, message, measured, limit } of inReadingOrder(results))
    terminal.verdict(
      verdict,
      id,
      message + (verdict === 'passed' && measured ? ` (${measured}; limit: ${limit})` : ''),
    );
  for (const file of new Set(results.problems.flatMap((problem) => problem.file ?? [])))
    terminal.say('Shown in'.padEnd(LABEL) + file.replaceAll('\n', ' '));
  if (results.downtime) terminal.say('Downtime'.padEnd(LABEL) + describeDowntime(results.downtime));
  for (const warning of results.warnings) terminal.say(`warning: ${warning}`);
  terminal.say('');
  terminal.verdict(results.verdict, '', results.reason);
}

export async function check(path: string | undefined, options: CheckOptions, terminal: Terminal): Promise<number> {
  const { out } = options;
  const startedAt = new Date();
  const reports = out === undefined ? undefined : await import('../../core/report/check/write.js');
  const writeReports = async (results: CheckResults) =>
    out && reports?.writeCheckReports(results, out, startedAt, options.junit);
  if (out) await reports?.prepareCheckReports(out);

  const signal = path === undefined ? interruption() : undefined;
  const judging = signal ? checkCluster(options, terminal, signal) : checkPath(path ?? '', options);
  const results = await judging.catch(async (error: unknown) => {
    // A CI job with no report would look as if it had nothing to say.
    await writeReports(checkResultsOf([], [plain(new Scrubber().scrub(messageOf(error)))], []));
    throw error;
  });
  if (options.json) terminal.say(JSON.stringify(results, null, 2));
  else print(results, terminal);
  await writeReports(results);
  if (results.unreadable.length > 0) throw new InputError(results.unreadable.join('\n'));
  return signal?.aborted ? INTERRUPTED : exitCodeOf(results.verdict);
}
