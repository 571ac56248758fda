import { firstLine, plain } from '../base/text.js';
import type { Verdict } from '../base/verdict.js';
import { bugLink } from './bugs.js';
import { runLevelResult, WHOLE_RUN } from './outcome.js';
import type { JunitNames, Results, ScenarioResult } from './results.js';
import {
  CLEANUP_WORDS,
  elapsedMs,
  factsOf,
  labNotice,
  partsOf,
  proofOf,
  ranOn,
  rateOf,
  verdictAndReason,
  withMeasurement,
} from './wording.js';

const SUITE = 'ocp-recovery';

type Element = 'failure' | 'error' | 'skipped';

export const ELEMENTS: Record<Verdict, Element | undefined> = {
  passed: undefined,
  failed: 'failure',
  inconclusive: 'error',
  blocked: 'error',
  'not-applicable': 'skipped',
};

export interface TestCase {
  name: string;
  ms: number;
  element: Element | undefined;
  type: string;
  text: string;
  output: string;
}

const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;' };

/** Fit for an element's body or a quoted attribute. */
export function escapeXml(text: string): string {
  return plain(text).replace(/[<>&"]/g, (char) => ENTITIES[char] ?? '');
}

const seconds = (ms: number) => (ms / 1000).toFixed(3);

function outputOf(scenario: ScenarioResult, results: Results): string {
  const cluster = ranOn(results, scenario);
  const lines = [
    labNotice(results.cluster),
    cluster && `Ran on ${cluster}`,
    scenario.rounds && `Rounds: ${rateOf(scenario)}`,
    scenario.tags?.length && `Tags: ${scenario.tags.join(', ')}`,
    ...scenario.bugs.map(bugLink).map(({ name, url }) => url ?? name),
    ...scenario.steps.flatMap((step, index) => [
      withMeasurement(`${index + 1}. ${step.title}: ${step.outcome}`, step),
      step.command && `   $ ${step.command}`,
    ]),
    ...scenario.findings.map((one) => withMeasurement(`${one.check} ${one.verdict}: ${one.message}`, one)),
    ...scenario.warnings.map((warning) => `Warning: ${warning}`),
  ];
  return lines.filter(Boolean).join('\n');
}

/** CI joins a test's history on its name, so names hold nothing of the run. */
function casesOf(scenario: ScenarioResult, results: Results): TestCase[] {
  const { id, title, verdict, reason, cleanupNotes } = scenario;
  const main: TestCase = {
    name: `${id}: ${title}`,
    ms: scenario.durationMs,
    element: ELEMENTS[verdict],
    type: verdict,
    text: verdict === 'failed' ? [reason, ...proofOf(scenario)].join('\n') : verdictAndReason(scenario),
    output: outputOf(scenario, results),
  };
  if (scenario.cleanup !== 'failed') return [main];
  const text = `Cleanup failed: ${[...cleanupNotes, CLEANUP_WORDS.failed].join('\n')}`;
  return [main, { name: `${id}: cleanup`, ms: 0, element: 'failure', type: 'cleanup', text, output: '' }];
}

export function junitXml(results: Results): string {
  const extra = runLevelResult(results);
  const cases = [...results.scenarios, ...(extra ? [extra] : [])].flatMap((one) => casesOf(one, results));
  const lab = labNotice(results.cluster);
  const properties = [
    ['Verdict', results.verdict],
    ...factsOf(results),
    ...partsOf(results),
    ...(lab ? [['Lab', lab]] : []),
  ];
  return suiteXml(cases, properties, results.startedAt, elapsedMs(results), results.junit);
}

/**
 * Sippy counts a case with an `<error>` as a pass, and Spyglass as a failure, though nothing is known of it. So it is
 * written as skipped; and unless something has failed, one case fails for all of them, lest the run look green.
 */
function withoutErrors(cases: TestCase[]): TestCase[] {
  const [first, ...others] = cases.filter(({ element }) => element === 'error');
  const written = cases.map((each): TestCase => (each.element === 'error' ? { ...each, element: 'skipped' } : each));
  if (!first || cases.some(({ element }) => element === 'failure')) return written;
  const name = `${WHOLE_RUN.id}: ${WHOLE_RUN.title}`;
  const text = [first.text, 'Not judged:', ...[first, ...others].map((each) => `  ${each.name}`)].join('\n');
  const failure: TestCase = {
    ...first,
    name,
    ms: 0,
    element: 'failure',
    text: first.name === name ? first.text : text,
    output: '',
  };
  return [...written.filter((each) => each.name !== name), failure];
}

function caseXml(
  { name, ms, element, type, text, output }: TestCase,
  { suite = SUITE, jiraComponent }: JunitNames,
): string[] {
  const attributes = `message="${escapeXml(firstLine(text))}"${element === 'skipped' ? '' : ` type="${type}"`}`;
  const owner = jiraComponent ? `[Jira:"${jiraComponent}"] ` : '';
  return [
    `    <testcase name="${escapeXml(owner + name)}" classname="${escapeXml(suite)}" time="${seconds(ms)}">`,
    ...(element ? [`      <${element} ${attributes}>${escapeXml(text)}</${element}>`] : []),
    ...(output ? [`      <system-out>${escapeXml(output)}</system-out>`] : []),
    '    </testcase>',
  ];
}

/** `properties` are pairs of a name and a value. */
export function suiteXml(
  given: TestCase[],
  properties: string[][],
  startedAt: string,
  ms: number,
  names: JunitNames = {},
): string {
  const cases = withoutErrors(given);
  const amount = (wanted: Element) => cases.filter(({ element }) => element === wanted).length;
  const totals = `tests="${cases.length}" failures="${amount('failure')}" errors="0" skipped="${amount('skipped')}" time="${seconds(ms)}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${SUITE}" ${totals}>`,
    `  <testsuite name="${escapeXml(names.suite ?? SUITE)}" ${totals} timestamp="${escapeXml(startedAt.slice(0, 19))}">`,
    '    <properties>',
    ...properties.map(
      ([name = '', value = '']) => `      <property name="${escapeXml(name)}" value="${escapeXml(value)}"/>`,
    ),
    '    </properties>',
    ...cases.flatMap((each) => caseXml(each, names)),
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}
