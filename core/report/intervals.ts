import { firstLine, plain } from '../base/text.js';
import type { Verdict } from '../base/verdict.js';
import type { Outage } from '../openshift/downtime.js';
import { splitSamplerName } from '../openshift/backends.js';
import type { Results, ScenarioResult, Step } from './results.js';
import { totalOf, type Row } from './timeline/track.js';
import { measurementOf } from './wording.js';

type IntervalLevel = 'Info' | 'Warning' | 'Error';

/** As openshift/origin writes it, and Sippy reads it. */
interface Interval {
  level: IntervalLevel;
  source: string;
  display: boolean;
  locator: { type: string; keys: Record<string, string> };
  message: { reason: string; cause: string; humanMessage: string; annotations: Record<string, string> };
  from: string;
  to: string;
}

const LEVELS: Record<Verdict, IntervalLevel> = {
  passed: 'Info',
  failed: 'Error',
  inconclusive: 'Warning',
  blocked: 'Warning',
  'not-applicable': 'Info',
};

const STEP_LEVELS: Record<Step['outcome'], IntervalLevel> = { done: 'Info', failed: 'Error', stopped: 'Warning' };
const STEP_REASONS: Record<Step['kind'], string> = { action: 'Disturbance', wait: 'Wait', cleanup: 'Cleanup' };

/** origin's words for how a test ended. What could not be judged must not look like a pass. */
const TEST_STATUSES: Record<Verdict, string> = {
  passed: 'Passed',
  failed: 'Failed',
  inconclusive: 'Failed',
  blocked: 'Failed',
  'not-applicable': 'Skipped',
};

/** Sippy's chart opens on a fixed list of sources, which has all but the last. A reader turns that one on. */
type Source = 'E2ETest' | 'OperatorState' | 'KubeEvent' | 'Disruption' | 'OCPRecovery';

interface IntervalContent {
  source?: Source;
  level: IntervalLevel;
  reason: string;
  text: string;
  annotations: Record<string, string>;
  locator: Interval['locator'];
}

/** Times are whole seconds, and the chart drops an interval that ends when it begins. */
function interval(content: IntervalContent, fromMs: number, toMs: number): Interval {
  const { source = 'OCPRecovery', level, reason, text, annotations, locator } = content;
  const from = Math.floor(fromMs / 1000);
  const to = Math.max(from + 1, Math.ceil(toMs / 1000));
  const time = (seconds: number) => new Date(seconds * 1000).toISOString().replace('.000', '');
  const message = { reason, cause: '', humanMessage: plain(firstLine(text)), annotations };
  return { level, source, display: true, locator, message, from: time(from), to: time(to) };
}

function testLocator(id: string, row?: string): Interval['locator'] {
  return { type: 'E2ETest', keys: { 'e2e-test': plain(id), ...(row && { row: plain(row) }) } };
}

/** The times in which a ClusterOperator was Degraded, unavailable or Progressing. */
function conditionIntervals(
  { clusterOperator, subject: condition = '', label, spans }: Row,
  start: number,
): Interval[] {
  if (clusterOperator === undefined) return [];
  const status = condition === 'Available' ? 'False' : 'True';
  const content = {
    source: 'OperatorState',
    reason: plain(condition),
    text: `${label} is ${status}`,
    annotations: { condition: plain(condition), status },
    locator: { type: 'ClusterOperator', keys: { clusteroperator: plain(clusterOperator) } },
  } as const;
  return spans.map(([from, to, state]) =>
    interval({ ...content, level: state === 'busy' ? 'Warning' : 'Error' }, start + from, start + to),
  );
}

/** The API drops the Events of a hot loop, so the operator's log stands in where it tells of more. */
function eventIntervals({ label, marks: { event = [], logged = [] } }: Row, id: string, start: number): Interval[] {
  const bursts = totalOf(logged) > totalOf(event) ? logged : event;
  const content = {
    source: 'KubeEvent',
    level: 'Info',
    reason: 'Event',
    text: label,
    locator: testLocator(id, label),
  } as const;
  return bursts.map(([from, to, times]) =>
    interval({ ...content, annotations: { count: String(times) } }, start + from, start + to),
  );
}

function disruptionInterval({ backend, from, to, error }: Outage, start: number): Interval {
  const { backend: disruption, connection } = splitSamplerName(plain(backend));
  const content = {
    source: 'Disruption',
    level: 'Error',
    reason: 'DisruptionBegan',
    text: `${backend} stopped responding to GET requests: ${error}`,
    annotations: { reason: 'DisruptionBegan' },
    locator: { type: 'Disruption', keys: { 'backend-disruption-name': plain(backend), disruption, connection } },
  } as const;
  return interval(content, start + from, start + to);
}

function intervalsOf(scenario: ScenarioResult): Interval[] {
  const { id, verdict, reason, startedAt, durationMs, timeline } = scenario;
  if (startedAt === undefined) return [];
  const start = Date.parse(startedAt);
  const whole = {
    source: 'E2ETest',
    level: LEVELS[verdict],
    reason: 'E2ETestFinished',
    text: reason,
    annotations: { status: TEST_STATUSES[verdict] },
    locator: testLocator(id),
  } as const;
  const steps = scenario.steps.map((step) => {
    const text = [step.title, measurementOf(step)].filter(Boolean).join('; ');
    const content = {
      level: STEP_LEVELS[step.outcome],
      reason: STEP_REASONS[step.kind],
      text,
      locator: testLocator(id, 'steps'),
    };
    return interval({ ...content, annotations: { status: step.outcome } }, start + step.start, start + step.end);
  });
  const findings = scenario.findings
    .filter((finding) => LEVELS[finding.verdict] !== 'Info')
    .map(({ check, verdict: status, message: text, at = durationMs }) => {
      const content = { level: LEVELS[status], reason: 'Finding', text, annotations: { status } };
      return interval({ ...content, locator: testLocator(id, check) }, start + at, start + at);
    });
  const seen = timeline?.rows.flatMap((row) => [...conditionIntervals(row, start), ...eventIntervals(row, id, start)]);
  const outages = scenario.outages?.map((outage) => disruptionInterval(outage, start)) ?? [];
  return [interval(whole, start, start + durationMs), ...steps, ...findings, ...(seen ?? []), ...outages];
}

/** One interval for the whole of a run or a check, and then the others. */
function intervalsFile(
  { verdict, reason, startedAt, finishedAt }: Pick<Results, 'verdict' | 'reason' | 'startedAt' | 'finishedAt'>,
  others: Interval[],
): string {
  const locator = testLocator('ocp-recovery');
  const run = { level: LEVELS[verdict], reason: 'Run', text: reason, annotations: { status: verdict }, locator };
  const items = [interval(run, Date.parse(startedAt), Date.parse(finishedAt)), ...others];
  return `${JSON.stringify({ items: items.sort((a, b) => a.from.localeCompare(b.from)) }, undefined, 2)}\n`;
}

/** The run, its scenarios, and what the suite and the operators did in each, for the timelines of OpenShift's CI. */
export function intervalsJson(results: Results): string {
  return intervalsFile(results, results.scenarios.flatMap(intervalsOf));
}

/** The outages that `check` has seen. Their times count from `startedAt`. */
export function outageIntervalsJson(whole: Parameters<typeof intervalsFile>[0], outages: Outage[]): string {
  return intervalsFile(
    whole,
    outages.map((outage) => disruptionInterval(outage, Date.parse(whole.startedAt))),
  );
}
