// What becomes of a verdict when its reports cannot, or must not, be written.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { RecordingWriter } from '../../core/history/recording/writer.js';
import { junitXml } from '../../core/report/junit.js';
import { summaryPage } from '../../core/report/summary/page.js';
import { assertExit, cli } from '../support/cli.js';
import { clusterOperator, listOf } from '../support/dumps.js';
import { failing, passing, resultsOf } from '../support/sample-results.js';
import { scratch, scratchFile } from '../support/scratch.js';

const FAILED = resultsOf([failing('a')]);
const healthy = () => scratchFile('healthy-co.json', JSON.stringify(listOf(clusterOperator('dns'))));

test("check refuses a run's folder, with or without its results.json, and replaces its own reports", async () => {
  const files = {
    'results.json': JSON.stringify(FAILED),
    'junit_recovery.xml': junitXml(FAILED),
    'recovery-summary.html': summaryPage(FAILED),
  };
  const out = scratch(files);
  for (const [name, content] of Object.entries(files)) {
    assertExit(await cli(['check', healthy(), '--out', out]), 2);
    assert.equal(readFileSync(join(out, name), 'utf8'), content);
    rmSync(join(out, name));
  }
  for (let time = 0; time < 2; time++) assertExit(await cli(['check', healthy(), '--out', out]), 0);
  assert.match(readFileSync(join(out, 'recovery-summary.html'), 'utf8'), /Input<\/dt><dd>healthy-co\.json/);
});

test('compare and trend print their verdict before they fail to write', async () => {
  const [before, after] = [FAILED, resultsOf([passing('a')])].map((results) =>
    scratch({ 'results.json': JSON.stringify(results) }),
  );
  for (const [args, verdict] of [
    [['compare', before, after], /^VERIFIED/m],
    [['trend', before], /^REGRESSED/m],
  ]) {
    const { stdout, stderr } = await cli([...args, '--out', scratchFile('no-folder', '')]);
    assert.match(stdout, verdict);
    assert.match(stderr, /^Cannot write to .*\n$/);
  }
});

test(
  'a recording on a full disk throws nothing, and leaves no part of itself',
  { skip: !existsSync('/dev/full') && 'there is no /dev/full' },
  () => {
    const folder = scratch();
    symlinkSync('/dev/full', join(folder, 'a.jsonl.gz'));
    const writer = new RecordingWriter(join(folder, 'a.jsonl.gz'), { t: 0, startedAt: '' });
    writer.observe({ t: 1, mark: 'x'.repeat(300_000) });
    writer.close();
    assert.match(writer.failure, /ENOSPC/);
    assert.deepEqual(readdirSync(folder), []);
  },
);
