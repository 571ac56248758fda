import { randomUUID } from 'node:crypto';
import { Stage, Status, type Attachment, type StepResult, type TestResult } from 'allure-js-commons';
import { createStepResult } from 'allure-js-commons/sdk/reporter';
import { plain } from '../../base/text.js';
import type { Verdict } from '../../base/verdict.js';
import { formatDuration } from '../../base/durations.js';
import { OURS, type RawResult, type RawStep } from './raw.js';
import { bugLink } from '../bugs.js';
import { markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import type { Results, ScenarioResult, Step } from '../results.js';
import { captionsOf } from '../timeline/captions.js';
import { drawTimeline } from '../timeline/svg.js';
import {
  CLEANUP_WORDS,
  isLate,
  labNotice,
  limitOfRecovery,
  proofOf,
  ranOn,
  rateOf,
  VERDICT_WORDS,
  verdictAndReason,
  withMeasurement,
} from '../wording.js';

/** Allure leaves what is skipped or unknown out of its rate of success, so a blocked scenario has to be broken. */
const STATUSES: Record<Verdict, Status> = {
  passed: Status.PASSED,
  failed: Status.FAILED,
  inconclusive: Status.BROKEN,
  blocked: Status.BROKEN,
  'not-applicable': Status.SKIPPED,
};

const STEP_VERDICTS: Record<Step['outcome'], Verdict> = { done: 'passed', failed: 'failed', stopped: 'not-applicable' };

type Details = Record<string, string | undefined>;

function allureStep(name: string, verdict: Verdict, details: Details, more: Partial<StepResult> = {}): StepResult {
  return {
    ...createStepResult(),
    name: plain(name),
    status: STATUSES[verdict],
    stage: Stage.FINISHED,
    parameters: Object.entries(details).flatMap(([name, value]) => (value ? [{ name, value: plain(value) }] : [])),
    ...more,
  };
}

function describeStep(step: Step, start: number): StepResult {
  const { kind, title, outcome, command, departure, observed, exitCode, output } = step;
  return allureStep(
    withMeasurement(
      `${kind === 'cleanup' ? 'Cleanup: ' : ''}${title}${outcome === 'stopped' ? ', stopped' : ''}`,
      step,
    ),
    STEP_VERDICTS[outcome],
    { command, 'departs from the bug report': departure, observed, 'exit code': exitCode?.toString(), output },
    { start: start + Math.round(step.start), stop: start + Math.round(step.end) },
  );
}

/**
 * Playwright's tree of steps, each with its command and what was measured, and then the steps that Playwright did not
 * see. One that results.json lacks is the author's own, and stays if it holds something.
 */
function stepsOf(scenario: ScenarioResult, start: number, seen: RawStep[], files: Map<string, Buffer>): StepResult[] {
  const unseen = scenario.steps.map((step) => ({ title: plain(step.title), result: describeStep(step, start) }));
  const complete = (raw: RawStep): StepResult[] => {
    const index = unseen.findIndex(({ title, result }) => raw.name === title || raw.name === result.name);
    const [known] = index < 0 ? [] : unseen.splice(index, 1);
    const steps = raw.steps?.flatMap(complete) ?? [];
    const attachments = raw.attachments.filter(({ source }) => files.has(source));
    if (!known && steps.length + attachments.length === 0) return [];
    return [{ ...(known?.result ?? { ...createStepResult(), ...raw, stage: Stage.FINISHED }), steps, attachments }];
  };
  return [...seen.flatMap(complete), ...unseen.map(({ result }) => result)];
}

function conclusionsOf(scenario: ScenarioResult, end: number): StepResult[] {
  const { cleanup, cleanupNotes, startedAt } = scenario;
  const findings = worstFirst(scenario.findings).map((finding) => {
    const name = withMeasurement(`Check ${finding.check}`, finding);
    // Allure shows the message of a red or yellow step only.
    return finding.verdict === 'failed' || finding.verdict === 'inconclusive'
      ? allureStep(name, finding.verdict, {}, { statusDetails: { message: plain(finding.message) } })
      : allureStep(name, finding.verdict, { [finding.verdict]: finding.message });
  });
  const recoveries = scenario.recoveries.map((recovery) => {
    const name = `${recovery.object} was back after ${formatDuration(recovery.ms)} (limit ${limitOfRecovery(recovery)})`;
    return allureStep(name, isLate(recovery) ? 'failed' : 'passed', {});
  });
  const cleaned = allureStep(`Cleanup. ${CLEANUP_WORDS[cleanup]}`, cleanup === 'failed' ? 'failed' : 'passed', {
    notes: cleanupNotes.join('\n'),
  });
  const conclusions = [...findings, ...recoveries, ...(startedAt || cleanup !== 'clean' ? [cleaned] : [])];
  return conclusions.map((step) => ({ ...step, start: end, stop: end }));
}

/** The name of the result's category. Undefined for a clean pass. */
export function categoryOf({ verdict, findings, steps, cleanup }: ScenarioResult): string | undefined {
  if (cleanup === 'failed' && verdict !== 'failed') return 'Cleanup failed';
  if (verdict === 'passed') return undefined;
  const { name } = VERDICT_WORDS[verdict];
  if (verdict !== 'failed' && verdict !== 'inconclusive') return name;
  const check = findings.find((finding) => finding.verdict === verdict)?.check;
  if (check) return `${name}: ${plain(check)}`;
  const missed = verdict === 'failed' && steps.some(({ kind, outcome }) => kind === 'wait' && outcome === 'failed');
  return missed ? `${name}: no recovery in time` : name;
}

/**
 * The result that allure-playwright wrote, completed from results.json, since Playwright knows nothing of blocked and
 * inconclusive scenarios. `raw` is absent for what never ran under it. `files` has the author's attachments, and gets ours.
 */
export function allureResult(
  scenario: ScenarioResult,
  results: Results,
  raw: RawResult | undefined,
  files: Map<string, Buffer>,
): TestResult {
  const { id, verdict, cleanup } = scenario;
  const { labels = [], links = [], steps = [], attachments: attached = [] } = raw ?? {};
  const attach = (name: string, type: string, extension: string, content: string): Attachment => {
    const source = `${randomUUID()}-${OURS}.${extension}`;
    files.set(source, Buffer.from(content));
    return { name: plain(name), type, source };
  };

  const timeline = drawTimeline(scenario);
  const picture = timeline ? [attach('Timeline', 'image/svg+xml', 'svg', timeline.source)] : [];
  const attachments = [
    ...picture,
    ...scenario.evidence.map(({ name, text }) => attach(name, 'text/plain', 'txt', plain(text))),
    ...attached.filter(({ source }) => files.has(source)),
  ];

  const cluster = ranOn(results, scenario);
  const notes = [
    // Allure shows no message for a pass.
    verdict === 'passed' && verdictAndReason(scenario),
    scenario.rounds && `Rounds: ${rateOf(scenario)}.`,
    labNotice(results.cluster),
    cluster && `Ran on ${cluster}.`,
    ...captionsOf(scenario),
    ...scenario.warnings.map((warning) => `Warning: ${warning}`),
  ];
  const bugs = scenario.bugs.map(bugLink).flatMap(({ name, url }) => (url ? [{ name, url, type: 'issue' }] : []));
  const tags = (scenario.tags ?? []).map(plain).filter((tag) => !labels.some(({ value }) => value === tag));
  const category = categoryOf(scenario);
  const unclean = cleanup === 'failed' ? `\nCleanup failed: ${scenario.cleanupNotes.join(' ')}` : '';
  const start = Date.parse(scenario.startedAt ?? results.startedAt) || 0;
  const stop = start + Math.round(scenario.durationMs);

  return {
    uuid: randomUUID(),
    name: plain(`${id}: ${scenario.title}`),
    fullName: plain(id),
    // Allure derives the key of a test's history from this and from its parameters, so there must be none.
    testCaseId: `ocp-recovery/${id}`,
    historyId: `ocp-recovery/${id}`,
    parameters: [],
    status: STATUSES[unclean && verdict !== 'failed' ? 'inconclusive' : verdict],
    statusDetails: category
      ? { message: plain([verdictAndReason(scenario) + unclean, ...proofOf(scenario)].join('\n')) }
      : {},
    stage: Stage.FINISHED,
    start,
    stop,
    // Given as HTML, since a plain description would be read as Markdown.
    descriptionHtml: markup`${notes.map((note) => note && markup`<p>${note}</p>`)}`.source,
    labels: [
      { name: 'verdict', value: verdict },
      ...(category ? [{ name: 'cause', value: category }] : []),
      ...labels,
      ...tags.map((value) => ({ name: 'tag', value })),
    ],
    links: [...bugs, ...links.filter(({ url }) => !bugs.some((bug) => bug.url === url))],
    steps: [...stepsOf(scenario, start, steps, files), ...conclusionsOf(scenario, stop)],
    attachments,
  };
}
