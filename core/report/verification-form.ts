// The comment that QA pastes into a bug: the build, the commands with their output, what was measured, and the verdict.
import { formatDuration } from '../base/durations.js';
import { firstLine } from '../base/text.js';
import { describePlatform } from '../openshift/identify.js';
import { codeBlock, inline, items, type Block } from './markdown.js';
import type { ClusterSummary, ScenarioResult, Step } from './results.js';
import { CLEANUP_WORDS, downtimeOf, LAB_CAUTION, limitOfRecovery, rateOf, recoveryTime, utc } from './wording.js';

const MOST = { commands: 12, commandLines: 6, outputLines: 3, lineLength: 160, faults: 4 };

/** The first lines of a text, and its last one. */
function shortened(text: string, most: number): string[] {
  const lines = text.trimEnd().split('\n');
  if (lines.length > most + 1) lines.splice(most - 1, lines.length - most, `… ${lines.length - most} more lines`);
  return lines;
}

function linesOf({ command = '', output, exitCode, outcome }: Step): string[] {
  const printed = output ? shortened(output, MOST.outputLines) : [];
  return [
    ...shortened(`$ ${command}`, MOST.commandLines),
    ...printed.map((line) => (line.length > MOST.lineLength ? `${line.slice(0, MOST.lineLength)}…` : line)),
    ...(outcome === 'failed' && exitCode ? [`(exit code ${exitCode})`] : []),
  ];
}

/** A script's commands as they were typed, or else the `oc` equivalents of a spec's faults. */
function transcriptOf({ steps }: ScenarioResult): string {
  const typed = steps.filter((step) => step.typed);
  const commands =
    typed.length > 0 ? typed : steps.filter(({ kind, command, isNudge }) => kind === 'action' && command && !isNudge);
  const shown = commands.filter((step, index) => index < MOST.commands || step.outcome === 'failed');
  const leftOut = commands.length - shown.length;
  return [
    ...shown.flatMap(linesOf),
    ...(leftOut > 0 ? [`… and ${leftOut} more, which are among the details`] : []),
  ].join('\n');
}

function measurements(scenario: ScenarioResult): [string, Block][] {
  const { recoveries, faults = [], findings, reason } = scenario;
  const times = recoveries.map(
    (one) => `${one.object} was back after ${formatDuration(one.ms)} (limit ${limitOfRecovery(one)}).`,
  );
  const others = faults
    .filter(
      ({ object, shown }) => !recoveries.some((one) => one.object === object) && !firstLine(reason).includes(shown),
    )
    .map(({ shown }) => shown);
  const settled = recoveryTime(scenario);
  const checks = (wanted: string) =>
    findings.flatMap(({ verdict, check }) => (verdict === wanted ? check : [])).join(', ');
  return [
    ...[...times, ...others].slice(0, MOST.faults).map((sentence): [string, Block] => ['Measured', sentence]),
    ['Recovered and settled after', settled],
    ['Downtime', downtimeOf(scenario)],
    ['Rounds', rateOf(scenario)],
    ['Checks that failed', checks('failed')],
    ['Checks that held', checks('passed')],
  ];
}

/** `bugs` is Markdown. */
export function formBlocks(
  scenario: ScenarioResult,
  cluster: ClusterSummary,
  bugs: string,
  suiteVersion: string,
): Block[] {
  const { id, title, verdict, reason, startedAt, cleanup, outputWithheld } = scenario;
  const transcript = transcriptOf(scenario);
  const build = [
    `${cluster.version} (${describePlatform(cluster.platform)}, ${cluster.topology})`,
    ...(cluster.builds ?? []),
  ].join('; ');
  const facts = items([
    ['Build', build],
    [
      'Ran',
      startedAt && `${utc(startedAt)}, for ${formatDuration(scenario.durationMs)}, with ocp-recovery ${suiteVersion}`,
    ],
    ['**Lab**', cluster.lab && LAB_CAUTION],
  ]);
  return [
    `## ${inline(`${id}: ${title}`)}`,
    bugs ? `- Bugs: ${bugs}\n${facts}` : facts,
    transcript && codeBlock('text', transcript),
    items([
      ['Output', outputWithheld],
      ...measurements(scenario),
      ['Cleanup', cleanup !== 'clean' && CLEANUP_WORDS[cleanup]],
    ]),
    `**Verdict: ${verdict}.** ${inline(firstLine(reason))}`,
  ];
}
