import { randomUUID } from 'node:crypto';
import { Stage, Status, type Attachment, type StepResult, type TestResult } from 'allure-js-commons';
import { plain } from '../../base/text.js';
import type { Finding, Verdict } from '../../base/verdict.js';
import { formatDuration } from '../../base/durations.js';
import { OURS, type Extras } from './raw.js';
import { bugLink } from '../bugs.js';
import { markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import type { Results, ScenarioResult, Step } from '../results.js';
import { drawTimeline } from '../timeline/svg.js';
import {
  beside,
  CLEANUP_WORDS,
  isLate,
  labNotice,
  limitOfRecovery,
  proofOf,
  ranOn,
  rateOf,
  VERDICT_WORDS,
  verdictAndReason,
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
    name: plain(name),
    status: STATUSES[verdict],
    statusDetails: {},
    stage: Stage.FINISHED,
    parameters: Object.entries(details).flatMap(([name, value]) => (value ? [{ name, value: plain(value) }] : [])),
    steps: [],
    attachments: [],
    ...more,
  };
}

const titled = (title: string, item: Step | Finding) => `${title}${beside(item) && ` (${beside(item)})`}`;

function stepsOf(scenario: ScenarioResult, start: number): StepResult[] {
  const { cleanup, cleanupNotes, startedAt } = scenario;
  const steps = scenario.steps.map((step) =>
    allureStep(
      titled(
        `${step.kind === 'cleanup' ? 'Cleanup: ' : ''}${step.title}${step.outcome === 'stopped' ? ', stopped' : ''}`,
        step,
      ),
      STEP_VERDICTS[step.outcome],
      { command: step.command, 'departs from the bug report': step.departure, observed: step.observed },
      { start: start + Math.round(step.start), stop: start + Math.round(step.end) },
    ),
  );
  const findings = worstFirst(scenario.findings).map((finding) => {
    const name = titled(`Check ${finding.check}`, finding);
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
  const end = start + Math.round(scenario.durationMs);
  return [...steps, ...conclusions.map((step) => ({ ...step, start: end, stop: end }))];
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

/** The files of one Allure result, by name. results.json is the authority on everything that it holds. */
export function allureFiles(scenario: ScenarioResult, results: Results, extras: Extras): Map<string, string | Buffer> {
  const { id, verdict, cleanup } = scenario;
  const files = new Map<string, string | Buffer>();
  const attach = (name: string, type: string, suffix: string, content: string | Buffer): Attachment => {
    const source = `${randomUUID()}-${suffix}`;
    files.set(source, content);
    return { name: plain(name), type, source };
  };

  const timeline = drawTimeline(scenario);
  const picture = timeline ? [attach('Timeline', 'image/svg+xml', `${OURS}.svg`, timeline.source)] : [];
  const attachments = [
    ...picture,
    ...scenario.evidence.map(({ name, text }) => attach(name, 'text/plain', `${OURS}.txt`, plain(text))),
    ...extras.files.map(({ name, type, extension, content }) => attach(name, type, `attachment${extension}`, content)),
  ];

  const cluster = ranOn(results, scenario);
  const notes = [
    // Allure shows no message for a pass.
    verdict === 'passed' && verdictAndReason(scenario),
    scenario.rounds && `Rounds: ${rateOf(scenario)}.`,
    labNotice(results.cluster),
    cluster && `Ran on ${cluster}.`,
    ...scenario.warnings.map((warning) => `Warning: ${warning}`),
  ];
  const bugs = scenario.bugs.map(bugLink).flatMap(({ name, url }) => (url ? [{ name, url, type: 'issue' }] : []));
  const tags = (scenario.tags ?? []).map(plain).filter((tag) => !extras.labels.some(({ value }) => value === tag));
  const category = categoryOf(scenario);
  const unclean = cleanup === 'failed' ? `\nCleanup failed: ${scenario.cleanupNotes.join(' ')}` : '';
  const start = Date.parse(scenario.startedAt ?? results.startedAt) || 0;
  const uuid = randomUUID();

  const result: TestResult = {
    uuid,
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
    stop: start + Math.round(scenario.durationMs),
    // Given as HTML, since a plain description would be read as Markdown.
    descriptionHtml: markup`${notes.map((note) => note && markup`<p>${note}</p>`)}`.source,
    labels: [
      { name: 'verdict', value: verdict },
      ...(category ? [{ name: 'cause', value: category }] : []),
      ...extras.labels,
      ...tags.map((value) => ({ name: 'tag', value })),
    ],
    links: [...bugs, ...extras.links.filter(({ url }) => !bugs.some((bug) => bug.url === url))],
    steps: stepsOf(scenario, start),
    attachments,
  };
  return files.set(`${uuid}-result.json`, JSON.stringify(result));
}
