import assert from 'node:assert/strict';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { formatDuration } from '../../dist/core/base/durations.js';
import { assertExit, cli, launch, run } from '../support/cli.js';
import { ROOT } from '../support/needs.js';
import { entriesOf } from '../support/recording.js';
import { scratch } from '../support/scratch.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

// The specs of the first release, with only a prefix to tell their ids from those of today's built-in ones.
const folder = join(ROOT, 'selftest/released/specs');
const files = readdirSync(folder).map((name) => [
  `specs/${name}`,
  readFileSync(join(folder, name), 'utf8').replace(/(?<=scenario\(\s*')/g, 'old-'),
]);
const project = scratch({
  ...Object.fromEntries(files),
  'recovery.yaml': 'scenarios: [specs]\nignoreOperators: [insights]\ndeadlines:\n  recreate: 1m\n  quiet: 1s\n',
  'node_modules/.keep': '',
});
symlinkSync(ROOT, join(project, 'node_modules/ocp-recovery'));
const inProject = { cwd: project };
const CONFIG = ['--config', 'recovery.yaml'];

let lab;
before(async () => (lab = await testLab()));
after(() => lab.stop());

test('the specs of the first release type-check', async () => {
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', ...files.map(([name]) => name)];
  assertExit(
    await launch(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags], inProject).done,
    0,
  );
});

test('each of them rehearses to its end', async () => {
  const ended = await cli(
    ['run', ...files.map(([name]) => name), '--dry-run', '--irreversible', ...lab.flags],
    inProject,
  );
  assertExit(ended, 0);
  assert.equal(ended.stdout.match(/^old-[\w-]+: /gm).length, 13);
  assert.doesNotMatch(ended.stdout, /incomplete/);
});

test('some of each sort pass, and every time that they report is wall time by their recording', async () => {
  const ids = [
    'token-held-empty',
    'operator-namespace-wipe',
    'operator-scaled-to-zero',
    'signing-keys-valid',
    'config-drift',
    'own-check',
  ];
  const ended = await run([...ids.map((id) => `old-${id}`), ...lab.flags, ...CONFIRM, ...CONFIG], inProject);
  assertExit(ended, 0);
  assert.match(
    ended.of['old-own-check'].findings.find(({ check }) => check === 'no-panic').message,
    /^No panic in \d+ log lines/,
  );

  for (const { recording, recoveries, steps, durationMs } of ended.results.scenarios) {
    const entries = entriesOf(join(ended.out, recording));
    const nameOf = (kind, { namespace, name }) => `${kind} ${namespace}/${name}`;
    const writes = entries.filter(({ write }) => write);
    for (const { object, ms } of recoveries) {
      const versions = entries.filter(
        (entry) =>
          entry.object && entry.type !== 'DELETED' && nameOf(entry.object.kind, entry.object.metadata) === object,
      );
      const sent = writes.filter(({ write }) => nameOf(write.kind, write) === object);
      assert.ok(
        sent.some(({ t }) => versions.some((version) => version.t - t === ms)),
        `${object} after ${ms} ms`,
      );
      assert.ok(
        steps.some(({ title, measured }) => title.includes(object) && measured === formatDuration(ms)),
        object,
      );
    }
    for (const { kind, title, measured, start, end } of steps) {
      const [, amount, unit] = /^([\d.]+) (ms|s)$/.exec(measured ?? '') ?? [];
      if (!amount || kind !== 'wait' || recoveries.some(({ object }) => title.includes(object))) continue;
      // It was met while the step ran, and is counted from a write or from the step's start.
      const [ms, rounding] = unit === 'ms' ? [Number(amount), 5] : [amount * 1000, amount < 10 ? 55 : 505];
      const origins = [...writes.map(({ t }) => t).filter((t) => t <= start), start];
      // An object may have been repaired before its step began.
      const earliest = title.includes('/') ? 0 : start - rounding;
      assert.ok(
        origins.some((t) => t + ms >= earliest && t + ms <= end + rounding),
        `${title}: ${measured}`,
      );
    }
    assert.ok(durationMs >= entries.at(-1).t);
  }
  const wiped = ended.of['old-operator-namespace-wipe'].recoveries;
  assert.equal(wiped.length, 5);
  assert.ok(
    wiped.some(({ pausedMs }) => pausedMs > 0),
    'the operator changed leader meanwhile, and that is shown apart',
  );
});

test("--tag selects by an operator's name, which the spec need not declare", async () => {
  const plan = (...flags) => cli(['run', '--dry-run', ...flags, ...lab.flags, ...CONFIG], inProject);
  const idsIn = ({ stdout }) => stdout.match(/^[\w-]+(?=: .*\n {2}Expected)/gm);
  assert.deepEqual(idsIn(await plan('--tag', 'openshift-apiserver')), [
    'operator-namespace-wipe',
    'old-operator-namespace-wipe',
  ]);
  const unknown = await plan('--tag', 'nonesuch');
  assertExit(unknown, 2);
  assert.match(unknown.stderr, /No scenario has the tag "nonesuch". The tags are: .*kube-apiserver.*read-only/);
});

test('an unknown name mentions the config file that lies in the folder', async () => {
  const ended = await cli(['run', 'old-config-drift', '--lab'], inProject);
  assertExit(ended, 2);
  assert.match(ended.stderr, /add: --config recovery.yaml/);
});
