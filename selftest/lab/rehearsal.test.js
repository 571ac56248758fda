// A rehearsal always ends and starts no program, and every way to write is paced alike.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { assertExit, cli, configWith, run, startRun } from '../support/cli.js';
import { fill } from '../support/contents.js';
import { scratch } from '../support/scratch.js';
import { project, QUICK } from '../support/scripts.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

const caseFile = (name) => readFileSync(new URL(`../cases/${name}`, import.meta.url), 'utf8');

describe('rehearsals and pacing', { concurrency: true }, () => {
  let lab;
  before(async () => (lab = await testLab({ topology: 'single' })));
  after(() => lab.stop());

  test('a spec that polls by hand gets a verdict, and a repeated manifest is paced', async () => {
    await fill(lab.client, 'paced-apply', []);
    const names = ['polls-by-hand.spec.ts', 'paced.spec.ts'];
    const specs = project(Object.fromEntries(names.map((name) => [name, caseFile(name)])));
    const { of, output } = await run([...Object.values(specs), ...lab.flags, ...CONFIRM, ...QUICK, '--keep-going']);

    assert.equal(of['polls-by-hand'].verdict, 'passed', output);
    assert.match(of['polls-by-hand'].warnings.join(), /rehearsal ended early.*still running/);
    const { start, end, observed } = of['paced-apply'].steps.find(({ title }) => title === 'Paced');
    assert.match(observed, /^4 rounds/);
    assert.ok(end - start >= 9000, `four rounds took ${end - start} ms`);
  });

  test('a signal ends a rehearsal that loops without a pause, and catches every error', async () => {
    const spec = `scenario('spins', { title: 'spins' }, async ({ cluster }) => {
  console.log('spinning');
  for (;;) await cluster.controllerManager.configMap('config').read().catch(() => {});
});`;
    const started = startRun(['spins', ...lab.flags, ...CONFIRM, ...configWith({ spec })]);
    await started.until(/spinning/);
    started.child.kill('SIGTERM');
    const ended = await started.finished();
    assertExit(ended, 130);
    assert.deepEqual([ended.of.spins.verdict, ended.of.spins.steps], ['inconclusive', []]);
  });

  test('a dry run starts no program, and says where that leaves the plan incomplete', async () => {
    const made = join(scratch(), 'made');
    const spec = `import { execFile, execSync } from 'node:child_process';
scenario('waits', { title: 'waits' }, () => new Promise((resolve) => execFile('touch', ['${made}'], resolve)));
scenario('catches', { title: 'catches' }, async ({ cluster, disrupt }) => {
  try { execSync('touch ${made}'); } catch {}
  await disrupt.delete(cluster.controllerManager.configMap('config'));
});`;
    const ended = await cli(['run', 'waits', 'catches', '--dry-run', ...lab.flags, ...configWith({ spec })]);
    assert.equal(existsSync(made), false);
    const lines = [...ended.stdout.matchAll(/plan is incomplete.*starts a program.*own\.spec\.ts:(\d+)/g)];
    assert.deepEqual(new Set(lines.map(([, line]) => line)), new Set(['3', '5']), ended.output);
    assert.match(ended.stdout, /1\. Delete ConfigMap/);
  });
});
