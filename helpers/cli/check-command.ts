import { CHECKS } from '../checks/all.js';
import { Judge } from '../checks/judge.js';
import { firstLine, plain } from '../base/text.js';
import { readPath } from '../history/read-path.js';
import { Scrubber } from '../history/scrubber.js';
import { exitCodeOf, worstOf, type Finding, type Stop } from '../base/verdict.js';
import { InputError } from '../base/errors.js';
import { INTERRUPTED, interruption } from '../owner/signals.js';
import type { TargetOptions } from '../owner/target.js';
import type { Terminal } from '../owner/terminal.js';

const CHECK_FORMAT = 1;

export interface CheckOptions extends TargetOptions {
  /** Milliseconds. */
  watch?: number | undefined;
  json?: boolean | undefined;
}

async function checkPath(
  path: string,
  { deadlines }: CheckOptions,
  scrubber: Scrubber,
): Promise<{ judge: Judge; unseen?: Stop }> {
  let judge: Judge | undefined;
  await readPath(
    path,
    (header) => {
      const started = (judge = new Judge({ ...header, deadlines: { ...header.deadlines, ...deadlines } }, CHECKS));
      return (entry) => started.observe(entry);
    },
    scrubber,
  );
  if (!judge) throw new InputError(`${path} is empty.`);
  return { judge };
}

async function checkCluster(options: CheckOptions, scrubber: Scrubber, terminal: Terminal, signal: AbortSignal) {
  const { checkLive } = await import('./check-live.js');
  const told = new Set<string>();
  return checkLive(options, options.watch ?? 0, scrubber, signal, (judge) => {
    if (options.json || !options.watch) return;
    for (const { check: id, verdict, message } of judge.finish().findings) {
      if (verdict === 'failed' && told.size < told.add(id).size)
        terminal.log(`${id}  failed  ${scrubber.scrub(firstLine(message))}`);
    }
  });
}

export async function check(path: string | undefined, options: CheckOptions, terminal: Terminal): Promise<number> {
  const scrubber = new Scrubber();
  const signal = path === undefined ? interruption() : undefined;
  const { judge, unseen } = await (signal
    ? checkCluster(options, scrubber, terminal, signal)
    : checkPath(path ?? '', options, scrubber));
  const judged = judge.finish();
  const clean = (text: string) => plain(scrubber.scrub(text));
  const findings = judged.findings.map((finding): Finding => {
    if (unseen && finding.verdict !== 'failed')
      return { check: finding.check, verdict: unseen.verdict, message: clean(unseen.message) };
    return { ...finding, message: clean(finding.message) };
  });
  const warnings = judged.warnings.map(clean);
  const verdict = worstOf(findings.map((finding) => finding.verdict));

  if (options.json) terminal.say(JSON.stringify({ format: CHECK_FORMAT, verdict, findings, warnings }, null, 2));
  else {
    for (const { check: id, verdict: each, message, measured, limit } of findings) {
      terminal.verdict(each, id, message + (each === 'passed' && measured ? ` (${measured}; limit: ${limit})` : ''));
    }
    for (const warning of warnings) terminal.say(`warning: ${warning}`);
    const tally = [...new Set(findings.map((finding) => finding.verdict))].map(
      (each) => `${findings.filter((finding) => finding.verdict === each).length} ${each}`,
    );
    terminal.say('');
    terminal.verdict(verdict, '', `${tally.join(', ')}.`);
  }
  return signal?.aborted ? INTERRUPTED : exitCodeOf(verdict);
}
