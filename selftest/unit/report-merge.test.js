import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { InputError } from '../../core/base/errors.js';
import { combine } from '../../core/report/merge/combine.js';
import { junitXml } from '../../core/report/junit.js';
import { mergeInto } from '../../core/report/merge/merge.js';
import { readResults } from '../../core/report/read.js';
import { exitCode } from '../../core/report/outcome.js';
import { allureTests } from '../support/browser.js';
import { failing, folder, passing, resultsOf } from '../support/sample-results.js';

function shard(index, scenarios, { total = 2, ids = ['a', 'b'], ...more } = {}) {
  const of = ids.map((id) => ({ id, title: `the title of ${id}`, bugs: [] }));
  const results = resultsOf(scenarios, { shard: { index, total, of }, ...more });
  return { ...results, cluster: { ...results.cluster, name: `cluster-${index}` } };
}

function saved(t, results) {
  const dir = folder(t);
  writeFileSync(join(dir, 'results.json'), typeof results === 'string' ? results : JSON.stringify(results));
  return dir;
}

const merged = (...all) => combine(all.map((results, index) => ({ dir: `dir${index}`, results }))).results;
const verdictsOf = ({ scenarios }) => scenarios.map(({ id, verdict }) => `${id} ${verdict}`);
const refusal = (pattern) => (error) => error instanceof InputError && pattern.test(error.message);

test('shards merge into one of their own folders, even when one comes late', async (t) => {
  const dirs = ['a', 'b'].map((id, index) => {
    const dir = saved(t, shard(index + 1, [passing(id, { recording: `recordings/${id}.jsonl.gz` })]));
    mkdirSync(join(dir, 'recordings'));
    writeFileSync(join(dir, 'recordings', `${id}.jsonl.gz`), id);
    return dir;
  });
  const [out] = dirs;
  assert.deepEqual(verdictsOf(await mergeInto([out], out)), ['a passed', 'b inconclusive']);

  const results = await mergeInto(dirs.toReversed(), out);
  const read = (name) => readFileSync(join(out, name), 'utf8');
  assert.deepEqual([verdictsOf(results), exitCode(results)], [['a passed', 'b passed'], 0]);
  assert.deepEqual(
    results.scenarios.map(({ recording }) => read(recording)),
    ['a', 'b'],
  );
  assert.deepEqual(
    Object.values(allureTests(read('index.html'))).map(({ attachments }) => attachments.length),
    [2, 2],
  );
  for (const name of ['recovery-summary.html', 'verification.md', 'junit_recovery.xml']) {
    assert.match(read(name), /Shard 2 of 2.*cluster-2 \(4\.20\.0, no cloud platform, HighlyAvailable\) ran b/);
  }
  assert.deepEqual(
    readdirSync(out).filter((name) => name.startsWith('.')),
    [],
  );
});

test('a missing shard is no pass, even if it held no scenario', () => {
  const three = { total: 3 };
  const present = [shard(1, [passing('a')], three), shard(2, [passing('b')], three)];
  const results = merged(...present);
  assert.deepEqual([results.verdict, exitCode(results)], ['inconclusive', 3]);
  assert.match(results.reason, /^Shard 3 of 3 is missing\./);
  assert.match(junitXml(results), /<failure message="Inconclusive: Shard 3 of 3 is missing/);
  assert.equal(merged(...present, shard(3, [], three)).verdict, 'passed');
  assert.equal(
    merged(...present, shard(3, [], { ...three, verdict: 'blocked', reason: 'No answer.' })).verdict,
    'blocked',
  );
  assert.equal(merged(shard(1, [failing('a')])).verdict, 'failed');
});

test('one shard given twice does not stand in for another', () => {
  const results = merged(shard(1, [passing('a')]), shard(1, [passing('a')]));
  assert.deepEqual(verdictsOf(results), ['a passed', 'b inconclusive']);
  assert.equal(results.parts.length, 1);
});

test('the worst of duplicates wins, and a failed cleanup or an interruption is not lost', () => {
  const [good, bad] = [resultsOf([passing('a')]), resultsOf([failing('a')])];
  assert.deepEqual(verdictsOf(merged(good, bad)), ['a failed']);
  assert.deepEqual(verdictsOf(merged(bad, good)), ['a failed']);
  assert.equal(exitCode(merged(bad, resultsOf([passing('a', { cleanup: 'failed' })]))), 4);
  assert.equal(exitCode(merged(good, resultsOf([passing('b')], { interrupted: true }))), 130);
});

test('shards of different runs are refused', () => {
  const one = shard(1, [passing('a')]);
  assert.throws(
    () => merged(one, shard(2, [], { total: 3 })),
    refusal(/dir0 is one of 2 shards, but dir1 is one of 3/),
  );
  assert.throws(() => merged(one, shard(2, [], { ids: ['a', 'c'] })), refusal(/different selections/));
  assert.throws(() => merged(one, resultsOf([passing('b')])), refusal(/dir1 is not a shard/));
});

test("a recording's path or a scenario's id cannot lead out of its folder", async (t) => {
  const secret = join(saved(t, 'private'), 'results.json');
  const dir = saved(
    t,
    resultsOf([passing('a', { recording: secret }), passing('../../b', { recording: 'results.json' })]),
  );
  const parent = folder(t);
  const { scenarios } = await mergeInto([dir], join(parent, 'out'));
  assert.deepEqual(
    scenarios.map(({ recording }) => recording),
    [undefined, 'recordings/..%2F..%2Fb.jsonl.gz'],
  );
  assert.deepEqual(readdirSync(parent), ['out']);
});

test('unreadable results are refused with the file and the cause', async (t) => {
  const good = resultsOf([passing()]);
  for (const [dir, cause] of [
    [folder(t), /results\.json does not exist/],
    [saved(t, JSON.stringify(good).slice(0, 200)), /results\.json is cut short/],
    [saved(t, { ...good, format: 2 }), /results\.json has format 2, which is newer/],
    [saved(t, 'null'), /results\.json is not a result of ocp-recovery/],
    [saved(t, { ...good, scenarios: [passing('a', { verdict: 'green' })] }), /scenarios\.0\.verdict/],
  ]) {
    await assert.rejects(readResults(dir), refusal(cause));
  }
});

test('a byte order mark is tolerated, and unknown fields are kept', async (t) => {
  const results = resultsOf([passing('a', { later: 1 })], { later: 2 });
  assert.deepEqual(await readResults(saved(t, `\uFEFF${JSON.stringify(results)}`)), results);
});
