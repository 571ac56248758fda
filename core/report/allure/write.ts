import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, open, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { FileSystemWriter } from 'allure-js-commons/sdk/reporter';
import { plain, quote } from '../../base/text.js';
import { saveHistory, stageHistory } from './history.js';
import { finishPage } from './page.js';
import { rawResultOf, readAttachments, readRawResults, removeAllureFiles } from './raw.js';
import { allureResult, categoryOf } from './result.js';
import { runLevelResult, worstFirst } from '../outcome.js';
import { OUTPUT, replaceFile } from '../output.js';
import type { Results, ScenarioResult } from '../results.js';
import { factsOf, labNotice, partsOf, VERDICT_WORDS } from '../wording.js';

/** Generating the report takes about 3 s. This only keeps a hung Allure from holding the run for ever. */
const LONGEST_MS = 120_000;

function configOf(results: Results, scenarios: ScenarioResult[]): object {
  const name = `Control-plane recovery: ${VERDICT_WORDS[results.verdict].name}${results.cluster.lab ? ' (in the lab: no verdict on OpenShift)' : ''}`;
  const causes = new Set(worstFirst(scenarios).flatMap((scenario) => categoryOf(scenario) ?? []));
  const rules = [...causes].map((cause, index) => ({
    id: `cause-${index}`,
    name: cause,
    matchers: { labels: { cause: `^${cause.replace(/[^\w :-]/g, '\\$&')}$` } },
    groupByMessage: false,
    expand: true,
  }));
  const options = {
    singleFile: true,
    reportName: name,
    reportLanguage: 'en',
    groupBy: [],
    defaultSortBy: 'status,asc',
    sections: ['charts'],
  };
  return {
    name,
    output: 'page',
    historyPath: 'history.jsonl',
    categories: { rules },
    plugins: { awesome: { options } },
  };
}

function environmentOf(results: Results): Record<string, string> {
  const lab = labNotice(results.cluster);
  const pairs = [
    ['Verdict', `${results.verdict}: ${results.reason}`],
    ...(lab ? [['Lab', lab]] : []),
    ...factsOf(results),
    ...partsOf(results),
    ['Left out', results.leftOut.map(({ id, reason }) => `${id} (${reason})`).join(', ')],
  ];
  return Object.fromEntries(
    pairs.flatMap(([name = '', value]) => (value ? [[name, plain(value).replace(/\s/g, ' ')]] : [])),
  );
}

async function generate(work: string): Promise<void> {
  const cli = join(dirname(createRequire(import.meta.url).resolve('allure')), '..', 'cli.js');
  const log = await open(join(work, 'allure.log'), 'w');
  try {
    // It ends too soon to gain from V8's optimizer, which would take a quarter of its CPU time.
    const child = spawn(process.execPath, ['--no-opt', cli, 'generate', 'results', '--config', 'allurerc.json'], {
      cwd: work,
      // Out of the terminal's process group, so that a second Ctrl-C does not cost the report.
      detached: true,
      // Allure logs its errors under HOME, and would act on a CI system's variables or on a token of its own.
      env: { HOME: work, TMPDIR: work, NO_COLOR: '1' },
      stdio: ['ignore', log.fd, log.fd],
      timeout: LONGEST_MS,
      killSignal: 'SIGKILL',
    });
    await once(child, 'exit');
    if (child.exitCode === 0) return;
    const output = await readFile(join(work, 'allure.log'), 'utf8');
    throw new Error(`Allure ended with ${child.exitCode ?? child.signalCode}: ${plain(quote(output, 600))}`);
  } finally {
    await log.close();
  }
}

/** Writes index.html, and puts the completed results in place of the raw ones, which name the host and its paths. */
export async function writeAllure(results: Results, out: string, rawDirs: string[], scratch: string): Promise<void> {
  const rawResults = await readRawResults(rawDirs);
  const extra = runLevelResult(results);
  const scenarios = [...results.scenarios, ...(extra ? [extra] : [])];
  const tests = [];
  for (const scenario of scenarios) {
    const raw = rawResultOf(scenario, rawResults);
    const files = raw ? await readAttachments(raw) : new Map<string, Buffer>();
    tests.push({ result: allureResult(scenario, results, raw, files), files });
  }

  const published = join(out, OUTPUT.allureResults);
  await mkdir(published, { recursive: true });
  await removeAllureFiles(published);
  await mkdir(scratch, { recursive: true });
  const work = await mkdtemp(resolve(scratch, 'allure-'));
  try {
    // The page is made from a folder of its own, as other tools may keep their results in the published one.
    const forPage = new FileSystemWriter({ resultsDir: join(work, 'results') });
    forPage.writeEnvironmentInfo(environmentOf(results));
    for (const writer of [new FileSystemWriter({ resultsDir: published }), forPage]) {
      for (const { result, files } of tests) {
        for (const [name, content] of files) writer.writeAttachment(name, content);
        writer.writeResult(result);
      }
    }
    await writeFile(join(work, 'allurerc.json'), JSON.stringify(configOf(results, scenarios)));
    const history = [join(out, OUTPUT.allureHistory), join(work, 'history.jsonl'), results.startedAt] as const;
    await stageHistory(...history);
    await generate(work);

    const page = finishPage(await readFile(join(work, 'page', 'index.html'), 'utf8'));
    await replaceFile(join(out, OUTPUT.allure), page);
    await saveHistory(...history);
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}
