import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../base/errors.js';
import { removeAllureFiles } from './allure/raw.js';
import { writeAllure } from './allure/write.js';
import { downtimeTable } from './autodl.js';
import { intervalsJson } from './intervals.js';
import { junitXml } from './junit.js';
import { OUTPUT, replaceFile } from './output.js';
import { refuseForeignFiles } from './own-files.js';
import { readResults } from './read.js';
import type { Results } from './results.js';
import type { FileLink } from './summary/links.js';
import { summaryPage } from './summary/page.js';
import { verificationText } from './verification.js';

export interface Destination {
  out: string;
  /** Folders of raw results from allure-playwright. They need not exist. */
  allureResults: string[];
  /** For temporary files. */
  scratch: string;
  /** The names of reports that are not wanted. */
  omitted?: string[] | undefined;
}

/** The files that a run's reports replace. */
export const REPORT_FILES = [
  OUTPUT.results,
  OUTPUT.junit,
  OUTPUT.intervals,
  OUTPUT.downtime,
  OUTPUT.verification,
  OUTPUT.summary,
  OUTPUT.allure,
  OUTPUT.allureHistory,
];

const LINKED: FileLink[] = [
  ['Allure report', OUTPUT.allure],
  ['Text for the bug', OUTPUT.verification],
  ['JUnit', OUTPUT.junit],
  ['results.json', OUTPUT.results],
];

const RECORDING = new RegExp(`^${OUTPUT.recordings}/[^/\\\\]+\\.jsonl\\.gz$`);

/** Writes every report, the cheapest first in case we are killed. One that fails does not stop the others. */
export async function writeReports(results: Results, destination: Destination): Promise<void> {
  const { out, allureResults, scratch, omitted = [] } = destination;
  const linked = LINKED.filter(([, name]) => !omitted.includes(name));
  refuseForeignFiles(out, REPORT_FILES);
  await mkdir(out, { recursive: true });
  const text = (make: (results: Results) => string) => (path: string) => replaceFile(path, make(results));
  const reports: [string, (path: string) => Promise<void>][] = [
    [OUTPUT.results, text(resultsJson)],
    [OUTPUT.junit, text(junitXml)],
    [OUTPUT.intervals, text(intervalsJson)],
    [OUTPUT.downtime, text(({ scenarios }) => downtimeTable(scenarios))],
    [OUTPUT.verification, text(verificationText)],
    [OUTPUT.summary, text(() => summaryPage(results, linked))],
    [OUTPUT.allure, () => writeAllure(results, out, allureResults, scratch)],
  ];
  const problems: string[] = [];
  for (const [name, write] of reports) {
    if (omitted.includes(name)) continue;
    const path = join(out, name);
    try {
      await write(path);
    } catch (error) {
      problems.push(`Could not write ${path}: ${messageOf(error)}`);
      // An earlier run's report must not stand in for this one. An earlier results.json may be a merge's only input.
      if (name !== OUTPUT.results) await rm(path, { force: true }).catch(() => undefined);
    }
  }
  if (problems.length > 0) throw new Error(problems.join('\n'));
}

/** Indented, but with each of a timeline's many short arrays on one line. JSON strings hold no raw newline. */
function resultsJson(results: Results): string {
  const json = JSON.stringify(results, undefined, 2);
  return `${json.replace(/\[\n +\d+,\n(?: +[\d"].*\n)+ +\]/g, (array) => array.replace(/\n */g, ''))}\n`;
}

/** Removes an earlier run's reports, so that its pass cannot be read as this run's. Allure's history stays. */
export async function clearReports(out: string): Promise<void> {
  refuseForeignFiles(out, REPORT_FILES);
  const earlier = await readResults(out).catch(() => undefined);
  const recordings = (earlier?.scenarios ?? [])
    .flatMap((scenario) => [scenario, ...(scenario.rounds ?? [])])
    .flatMap(({ recording = '' }) => (RECORDING.test(recording) ? recording : []));
  const names = [...REPORT_FILES.filter((name) => name !== OUTPUT.allureHistory), ...recordings];
  await Promise.all(names.map((name) => rm(join(out, name), { force: true })));
  await removeAllureFiles(join(out, OUTPUT.allureResults));
}
