import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { HISTORY_LIMIT } from '../../core/report/allure/history.js';
import { clearReports, writeReports } from '../../core/report/write.js';
import { allureData, allureTests } from '../support/browser.js';
import { failing, folder, notRun, passing, resultsOf } from '../support/sample-results.js';

const ID = 'csr-signer-delete';
const read = (...path) => readFileSync(join(...path), 'utf8');
const write = (t, results, out) =>
  writeReports(results, { out, allureResults: [join(out, 'allure-results')], scratch: folder(t) });

/** What allure-playwright leaves behind for a scenario that threw. */
function plantRawResult(out) {
  const dir = join(out, 'allure-results');
  mkdirSync(dir);
  const attach = (name, content) => {
    const source = `${randomUUID()}-attachment.txt`;
    writeFileSync(join(dir, source), content);
    return { name, source, type: 'text/plain' };
  };
  const result = {
    name: `${ID}: a title`,
    status: 'failed',
    statusDetails: { message: 'Error', trace: 'at /home/private/a.js' },
    labels: [
      { name: 'host', value: 'private-host' },
      { name: 'tag', value: 'slow' },
      { name: 'tag', value: `id-${ID}` },
    ],
    attachments: [attach('error-context', '/home/private/a.js')],
    steps: [
      { name: 'note', attachments: [attach('note', "the author's note")] },
      {
        name: "the author's group",
        status: 'failed',
        statusDetails: { message: 'private-value' },
        parameters: [{ name: 'token', value: 'private-value', mode: 'masked' }],
        steps: [{ name: 'Delete csr-signer' }, { name: 'It is recreated', status: 'failed' }],
      },
      { name: 'A title from before private-value was known to be secret' },
    ],
  };
  writeFileSync(join(dir, `${randomUUID()}-result.json`), JSON.stringify(result));
  writeFileSync(join(dir, `${randomUUID()}-result.json`), '{"name": "cut sho');
}

test("results.json overrules Playwright's results, and nothing of this machine is published", async (t) => {
  const out = folder(t);
  plantRawResult(out);
  const results = resultsOf([
    passing(ID, { verdict: 'inconclusive', reason: 'A gap.' }),
    failing('loop'),
    notRun('b', 'blocked'),
  ]);
  await write(t, results, out);
  assert.deepEqual(JSON.parse(read(out, 'results.json')), results);

  const html = read(out, 'index.html');
  const tests = allureTests(html);
  assert.equal(Object.keys(tests).length, 3);
  assert.deepEqual([tests[ID].status, tests[ID].error.message], ['broken', 'Inconclusive: A gap.']);
  assert.deepEqual(tests[ID].groupedLabels.tag, ['slow', `id-${ID}`]);
  assert.deepEqual(tests[ID].attachments.map(({ link }) => link.name).sort(), [
    'Operator conditions',
    'Timeline',
    'note',
  ]);
  assert.equal(tests[ID].links[0].url, 'https://bugzilla.redhat.com/show_bug.cgi?id=1821690');
  assert.deepEqual(
    [ID, 'loop', 'b'].map((id) => tests[id].categories[0].name),
    ['Inconclusive', 'Failed: no-hot-loop', 'Blocked'],
  );

  const loose = readdirSync(join(out, 'allure-results')).map((name) => read(out, 'allure-results', name));
  const published = [...Object.values(allureData(html)), ...loose].join('\n');
  for (const wanted of ['oc delete secret csr-signer', 'measured 7 rewrites; limit 2', 'no verdict on OpenShift']) {
    assert.ok(published.includes(wanted), wanted);
  }
  for (const unwanted of ['/home/private', 'private-host', 'private-value', out, process.cwd()])
    assert.ok(!published.includes(unwanted), unwanted);
  assert.ok(!html.includes('googletagmanager'));
});

test("Playwright's tree of steps is shown with what we measured, and survives being reported again", async (t) => {
  const out = folder(t);
  plantRawResult(out);
  const outline = ({ name, link, status, steps = [] }) =>
    link ? link.name : steps.length > 0 ? { [name]: steps.map(outline) } : `${status}: ${name}`;
  for (const pass of ['first', 'second']) {
    await write(t, resultsOf([passing(ID)]), out);
    const { steps, attachments } = allureTests(read(out, 'index.html'))[ID];
    assert.deepEqual(
      steps.map(outline).slice(0, 4),
      [
        'note',
        {
          "the author's group": ['passed: Delete csr-signer', 'passed: It is recreated (measured 1.1 s; limit 2 min)'],
        },
        'passed: Provoke syncs',
        'passed: Cleanup: Remove the annotation',
      ],
      pass,
    );
    assert.deepEqual([steps.filter(({ link }) => !link).length, attachments.length], [6, 3], pass);
  }
});

test('history spans runs, counts each once, and survives damage within its bound', async (t) => {
  const out = folder(t);
  const history = join(out, 'allure-history.jsonl');
  await write(t, resultsOf([failing()]), out);
  await clearReports(out);
  const second = resultsOf([passing(ID, { title: 'renamed' })], { startedAt: '2026-02-01T00:00:00.000Z' });
  await write(t, second, out);
  appendFileSync(history, '{"uuid": "cut sho');
  await write(t, second, out);
  assert.deepEqual(
    allureTests(read(out, 'index.html'))[ID].history.map(({ status }) => status),
    ['failed'],
  );

  writeFileSync(history, read(history).repeat(HISTORY_LIMIT));
  await write(t, resultsOf([passing()], { startedAt: '2026-02-02T00:00:00.000Z' }), out);
  assert.equal(read(history).trim().split('\n').length, HISTORY_LIMIT);
});

test('one report that cannot be written does not stop the others', async (t) => {
  const out = folder(t);
  mkdirSync(join(out, 'junit_recovery.xml'));
  await assert.rejects(write(t, resultsOf([passing()]), out), /Could not write .*junit_recovery\.xml/);
  assert.deepEqual(readdirSync(out).sort(), [
    'allure-history.jsonl',
    'allure-results',
    'e2e-timelines_spyglass_ocp-recovery.json',
    'index.html',
    'junit_recovery.xml',
    'ocp-recovery-downtime-autodl.json',
    'recovery-summary.html',
    'results.json',
    'verification.md',
  ]);
});

test("clearing removes an earlier run's files, and no others", async (t) => {
  const out = folder(t);
  await clearReports(join(out, 'not-there'));
  const recordings = ['recordings/a.jsonl.gz', 'recordings/../notes.jsonl.gz'];
  await write(t, resultsOf(recordings.map((recording, index) => passing(`s${index}`, { recording }))), out);
  mkdirSync(join(out, 'recordings'));
  const theirs = ['allure-results/notes.txt', 'notes.jsonl.gz', 'recordings/kept.jsonl.gz'];
  for (const name of [...theirs, recordings[0]]) writeFileSync(join(out, name), '');
  await clearReports(out);
  const left = readdirSync(out, { recursive: true }).filter((name) => name.includes('.'));
  assert.deepEqual(new Set(left), new Set(['allure-history.jsonl', ...theirs]));
});
