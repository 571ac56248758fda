import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../../base/errors.js';
import { count } from '../../base/text.js';
import { VERSION } from '../../base/version.js';
import { downtimeTable } from '../autodl.js';
import { outageIntervalsJson } from '../intervals.js';
import { ELEMENTS, suiteXml, type TestCase } from '../junit.js';
import { markup, type Content } from '../markup.js';
import { OUTPUT } from '../output.js';
import { refuseForeignFiles, refuseReportsOfRun, writeOwnFiles } from '../own-files.js';
import type { JunitNames } from '../results.js';
import { downtimeSection } from '../summary/downtime.js';
import { pageOf } from '../summary/frame.js';
import { factList, list, message, proof, table } from '../summary/parts.js';
import { findingRow } from '../summary/scenario.js';
import { knownFacts, measurementOf, VERDICT_WORDS } from '../wording.js';
import { inReadingOrder, type CheckProblem, type CheckResults } from './results.js';
import { omissionFacts, overviewFacts } from './wording.js';

const FILES = [OUTPUT.junit, OUTPUT.summary, OUTPUT.intervals, OUTPUT.downtime];

function problemRow({ check, operator, message: text, proof: lines, path, file }: CheckProblem) {
  return markup`<td class="name"><b>${operator ?? '–'}</b></td><td class="name"><code>${check}</code></td>
<td class="wide">${message(text)}${(file ?? path) && markup`<p class="dim">In <code>${file ?? path}</code></p>`}${proof(lines)}</td>`;
}

function checkPage(results: CheckResults): string {
  const { verdict, reason, read, problems, warnings } = results;
  const [only] = read.length === 1 ? read : [];

  const card = (content: Content) => content && markup`<section class="card">${content}</section>\n`;
  // The problems have their own table, so a failed check shows only its first.
  const rows = inReadingOrder(results).map((finding) =>
    findingRow(finding, finding.verdict === 'failed' ? finding.message : ''),
  );
  const passed = results.findings.filter((finding) => finding.verdict === 'passed').length;
  const isPartial = verdict === 'passed' && passed < results.findings.length;
  return pageOf(
    {
      kind: 'Check',
      // Green would claim too much for a pass that rests on a few checks.
      verdict: isPartial && passed < results.findings.length / 2 ? 'not-applicable' : verdict,
      ...(isPartial && {
        name: `Passed ${passed} of ${results.findings.length} checks; the rest had nothing to judge`,
      }),
      tally: problems.length === 0 ? '' : count(problems.length, 'problem'),
      reason,
      meaning: verdict !== 'failed' && verdict !== 'passed' && VERDICT_WORDS[verdict].meaning,
      facts: [
        ...knownFacts([['Input', results.input]]),
        ...(only ? overviewFacts(only) : []),
        ...(read.length > 1 ? [['Read', `${count(read.length, 'cluster')}, each judged apart`]] : []),
        ['Suite', `ocp-recovery ${VERSION}`],
      ],
      notices: omissionFacts(results),
    },
    [
      card(table('Problems, the likely cause first', ['Operator', 'Check', 'Problem'], problems.map(problemRow))),
      card(warnings.length > 0 && markup`<h3>Warnings</h3>${list(warnings)}`),
      card(downtimeSection(results)),
      card(table('Checks', ['Verdict', 'Check', 'Finding', 'Measured', 'Limit'], rows)),
      card(read.length > 1 && markup`<h3>What was read</h3>${read.map((each) => factList(overviewFacts(each)))}`),
    ],
  );
}

/** CI joins a test's history on its name, so there is one case for each check, and one for the input. */
function checkJunit(results: CheckResults, startedAt: Date, names?: JunitNames): string {
  const { verdict, reason, findings, warnings, unreadable } = results;
  const cases = findings.map((finding): TestCase => ({
    name: `check: ${finding.check}`,
    ms: 0,
    element: ELEMENTS[finding.verdict],
    type: finding.verdict,
    text: finding.message,
    output: [
      finding.verdict === 'passed' ? finding.message : '',
      measurementOf(finding),
      ...warnings.filter((warning) => warning.startsWith(`${finding.check}:`)).map((text) => `Warning: ${text}`),
    ]
      .filter(Boolean)
      .join('\n'),
  }));
  const isShort = unreadable.length > 0 || verdict === 'not-applicable';
  cases.push({
    name: 'check: the input is whole and holds something to judge',
    ms: 0,
    element: isShort ? 'error' : undefined,
    type: 'inconclusive',
    text: unreadable.join('\n') || reason,
    output: '',
  });
  const properties = [['Verdict', verdict], ...results.read.flatMap(overviewFacts), ...omissionFacts(results)];
  return suiteXml(cases, properties, startedAt.toISOString(), Date.now() - startedAt.getTime(), names);
}

/** The downtime of a cluster that was watched, in the forms that OpenShift's CI reads. A recording's run has written its own. */
function downtimeFiles(results: CheckResults): Record<string, string> {
  const { input, downtime, outages = [], read } = results;
  const startedAt = read[0]?.time;
  if (input !== undefined || !downtime || !startedAt) return {};
  return {
    [OUTPUT.intervals]: outageIntervalsJson({ ...results, startedAt, finishedAt: new Date().toISOString() }, outages),
    [OUTPUT.downtime]: downtimeTable([{ ...results, id: 'check' }]),
  };
}

/** Call this before the work. An earlier pass must not stand in for this one if we are killed. */
export async function prepareCheckReports(out: string): Promise<void> {
  refuseForeignFiles(out, FILES);
  await refuseReportsOfRun(out);
  try {
    await mkdir(out, { recursive: true });
    await Promise.all(FILES.map((name) => rm(join(out, name), { force: true })));
  } catch (error) {
    throw new InputError(`Cannot write the reports to ${out}: ${messageOf(error)}.`);
  }
}

export async function writeCheckReports(
  results: CheckResults,
  out: string,
  startedAt: Date,
  names?: JunitNames,
): Promise<void> {
  await writeOwnFiles(out, {
    [OUTPUT.junit]: checkJunit(results, startedAt, names),
    [OUTPUT.summary]: checkPage(results),
    ...downtimeFiles(results),
  });
}
