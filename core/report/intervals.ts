import { firstLine, plain } from '../base/text.js';
import type { Verdict } from '../base/verdict.js';
import type { Results, ScenarioResult, Step } from './results.js';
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

interface IntervalContent {
  level: IntervalLevel;
  reason: string;
  text: string;
  status: string;
  keys: Record<string, string>;
}

/** Times are whole seconds, and the chart drops an interval that ends when it begins. */
function interval({ level, reason, text, status, keys }: IntervalContent, fromMs: number, toMs: number): Interval {
  const from = Math.floor(fromMs / 1000);
  const to = Math.max(from + 1, Math.ceil(toMs / 1000));
  const time = (seconds: number) => new Date(seconds * 1000).toISOString().replace('.000', '');
  return {
    level,
    source: 'OCPRecovery',
    display: true,
    locator: { type: 'E2ETest', keys },
    message: { reason, cause: '', humanMessage: plain(firstLine(text)), annotations: { status } },
    from: time(from),
    to: time(to),
  };
}

function intervalsOf(scenario: ScenarioResult): Interval[] {
  const { id, verdict, reason, startedAt, durationMs } = scenario;
  if (startedAt === undefined) return [];
  const start = Date.parse(startedAt);
  const keys = { 'e2e-test': plain(id) };
  const steps = scenario.steps.map((step) => {
    const text = [step.title, measurementOf(step)].filter(Boolean).join('; ');
    const content = { level: STEP_LEVELS[step.outcome], reason: STEP_REASONS[step.kind], text, status: step.outcome };
    return interval({ ...content, keys: { ...keys, row: 'steps' } }, start + step.start, start + step.end);
  });
  const findings = scenario.findings
    .filter((finding) => LEVELS[finding.verdict] !== 'Info')
    .map(({ check, verdict: status, message: text, at = durationMs }) => {
      const content = { level: LEVELS[status], reason: 'Finding', text, status };
      return interval({ ...content, keys: { ...keys, row: plain(check) } }, start + at, start + at);
    });
  const whole = { level: LEVELS[verdict], reason: 'Scenario', text: reason, status: verdict, keys };
  return [interval(whole, start, start + durationMs), ...steps, ...findings];
}

/** The run, its scenarios, their steps and their findings, for the timelines of OpenShift's CI. */
export function intervalsJson(results: Results): string {
  const { verdict, reason, startedAt, finishedAt } = results;
  const keys = { 'e2e-test': 'ocp-recovery' };
  const run = { level: LEVELS[verdict], reason: 'Run', text: reason, status: verdict, keys };
  const items = [
    interval(run, Date.parse(startedAt), Date.parse(finishedAt)),
    ...results.scenarios.flatMap(intervalsOf),
  ];
  return `${JSON.stringify({ items: items.sort((a, b) => a.from.localeCompare(b.from)) }, undefined, 2)}\n`;
}
