import { describePlatform } from '../openshift/identify.js';
import { firstLine } from '../base/text.js';
import { formatDuration } from '../base/durations.js';
import { bugLink } from './bugs.js';
import { codeBlock, inline, items, joined, part, type Block } from './markdown.js';
import { worstFirst } from './outcome.js';
import { commandToRepeat } from './repeat.js';
import type { Results, ScenarioResult, Step } from './results.js';
import { formBlocks } from './verification-form.js';
import {
  measurementOf,
  CLEANUP_WORDS,
  factsOf,
  labNotice,
  limitOfRecovery,
  partsOf,
  proofOf,
  ranOn,
  rateOf,
  tally,
  utc,
  VERDICT_WORDS,
  withMeasurement,
} from './wording.js';

export function bugsInMarkdown(bugs: ScenarioResult['bugs']): string {
  return bugs
    .map(bugLink)
    .map(({ name, url }) => (url ? `[${name}](${url})` : inline(name)))
    .join(', ');
}

/** The reason for a scenario's verdict, and the log lines that prove a failure. `lead` must be words of our own. */
export function causeBlocks(lead: string, scenario: ScenarioResult): Block[] {
  const { reason } = scenario;
  const proof = proofOf(scenario);
  return [
    `**${lead}** ${inline(firstLine(reason))}`,
    reason.trim().includes('\n') && codeBlock('text', reason.slice(firstLine(reason).length + 1)),
    ...(proof.length > 0 ? ['The log says:', codeBlock('text', proof.join('\n'))] : []),
  ];
}

/** Steps are paragraphs, not list items, so that commands start in the first column and here-documents work. */
function stepBlocks(step: Step, index: number): Block[] {
  const kind = step.kind === 'cleanup' ? 'Cleanup: ' : '';
  const outcome = step.outcome === 'done' ? '' : ` **${step.outcome.toUpperCase()}**`;
  const lengthy = step.observed?.trim().includes('\n') && step.observed;
  // The script's own command, which has sent this write, is a step already.
  const isSent = !step.typed && step.line !== undefined;
  return [
    `**Step ${index + 1}** (+${formatDuration(step.start)}) ${kind}${inline(step.title)}${outcome}`,
    !isSent && step.command && codeBlock('sh', step.command),
    step.output && codeBlock('text', step.output),
    items([
      ['**Departs from the bug report**', step.departure],
      ['Observed', !lengthy && step.observed],
      ['Result', measurementOf(step)],
      ['Exit code', step.exitCode ? String(step.exitCode) : undefined],
    ]),
    lengthy && codeBlock('text', lengthy),
  ];
}

function clusterOf({ id }: ScenarioResult, { parts, cluster }: Results): Results['cluster'] {
  return parts?.find(({ scenarios }) => scenarios.includes(id))?.cluster ?? cluster;
}

/** Each scenario's section stands alone, since it is pasted into a bug of its own. */
function scenarioBlocks(scenario: ScenarioResult, results: Results): Block[] {
  const { verdict, startedAt, findings, recoveries, warnings, cleanup, cleanupNotes, downtime = [] } = scenario;
  const cluster = clusterOf(scenario, results);
  const facts = items([
    ['Payload', cluster.version],
    ['Build', cluster.builds?.join('; ')],
    ['Platform', `${describePlatform(cluster.platform)}, ${cluster.topology}`],
    ['Cluster', ranOn(results, scenario) ?? cluster.name],
    ['Ran', startedAt ? `${utc(startedAt)} to ${utc(startedAt, scenario.durationMs)}` : 'never started'],
    ['Rounds', rateOf(scenario)],
    ['Tags', scenario.tags?.join(', ')],
    ['Suite', `ocp-recovery ${results.suiteVersion}, ${results.pace} pace`],
    ['**Lab**', labNotice(cluster)],
  ]);
  const checks = worstFirst(findings).map((finding): [string, string] => [
    VERDICT_WORDS[finding.verdict].name,
    withMeasurement(`${finding.check}: ${firstLine(finding.message)}`, finding),
  ]);
  const times = recoveries.map((recovery): [string, string] => [
    `Back after ${formatDuration(recovery.ms)} (limit ${limitOfRecovery(recovery)})`,
    recovery.object,
  ]);
  const cleaned = startedAt !== undefined || cleanup !== 'clean';
  return [
    `## ${inline(`${scenario.id}: ${scenario.title}`)}`,
    ...causeBlocks(`Verdict: ${verdict}.`, scenario),
    scenario.bugs.length > 0 ? `- Bugs: ${bugsInMarkdown(scenario.bugs)}\n${facts}` : facts,
    ...part(
      'Rounds',
      items(
        (scenario.rounds ?? []).map((round, index) => [
          `Round ${index + 1}, ${round.verdict}`,
          firstLine(round.reason),
        ]),
      ),
    ),
    ...part('Steps', ...scenario.steps.flatMap(stepBlocks)),
    ...part('Checks', items(checks)),
    ...part('Recovery times', items(times)),
    ...part('Downtime', items(downtime.map(({ backend, seconds }) => [`${seconds} s`, backend]))),
    ...part('Warnings', items(warnings.map((warning) => ['Warning', warning]))),
    ...part('Cleanup', cleaned && CLEANUP_WORDS[cleanup], items(cleanupNotes.map((note) => ['Note', note]))),
  ];
}

/** verification.md: a short form for each scenario, and then the details. Scenarios keep the order in which they ran, so that its commands can be run from top to bottom. */
export function verificationText(results: Results): string {
  const { scenarios, suiteVersion } = results;
  const forms = scenarios
    .filter(({ disturbance }) => disturbance === undefined)
    .flatMap((scenario) =>
      formBlocks(scenario, clusterOf(scenario, results), bugsInMarkdown(scenario.bugs), suiteVersion),
    );
  const isToldByOneForm = scenarios.length === 1 && scenarios[0]?.verdict === results.verdict;
  const blocks = [
    '# Control-plane recovery: verification',
    forms.length > 0 && !isToldByOneForm && `**Verdict of the run: ${results.verdict}.** ${inline(results.reason)}`,
    ...forms,
    forms.length > 0 && '# Details',
    `**Verdict: ${results.verdict}.** ${inline(results.reason)}`,
    items([
      ['Scenarios', tally(results)],
      ...factsOf(results),
      ...partsOf(results),
      ['Command', commandToRepeat(results)],
      ['**Lab**', labNotice(results.cluster)],
      ...results.leftOut.map(({ id, reason }): [string, string] => ['Left out', `${id}: ${reason}`]),
    ]),
    ...results.scenarios.flatMap((scenario) => scenarioBlocks(scenario, results)),
  ];
  return joined(blocks);
}
