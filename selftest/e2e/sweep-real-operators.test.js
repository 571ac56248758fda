import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { requireNamespaces } from '../../dist/lab/node/isolation/namespaces.js';
import { assertExit, cli, configWith, resultsIn } from '../support/cli.js';
import { ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { sweep } from '../support/sweep.js';

const CASES = join(ROOT, 'selftest/cases/operators');
const BAKER = join(ROOT, 'selftest/support/baker-operator');
const skip = await requireNamespaces().then(
  () => false,
  ({ message }) => message,
);

const labWith = (checkout, binary) => [
  '--lab',
  '--topology',
  'single',
  '--pace',
  'lab',
  '--real',
  `${checkout}=${join(checkout, binary)}`,
];
const sweepOf = (operator, flags) => sweep([...flags, '--workers', '2'], { operator, timeout: 900_000 });
const caseIn = ({ results }, name, disturbance) =>
  results.scenarios.find((each) => each.object.endsWith(`/${name}`) && each.disturbance === disturbance);

describe("an operator's own resources", { skip }, () => {
  const kettle = labWith(join(CASES, 'kettle'), 'manager.cjs');
  let ended;
  before(async () => {
    const only =
      'Kettle kettle/sound,(stale set-spec:spec.mode|fragile drop-spec:spec.timer$|Kettle kettle/clingy delete)';
    ended = await sweepOf('kettle', [...kettle, '--only', only, '--exclude', 'operator-faults']);
  });

  test('fail if it ignores a change, panics without a field, or keeps a finalizer', () => {
    assertExit(ended, 1);
    assert.deepEqual(
      ended.failures,
      [
        'Kettle kettle/clingy, delete, follows-its-spec',
        'Kettle kettle/fragile, drop-spec:spec.timer, no-panic',
        'Kettle kettle/stale, set-spec:spec.mode=warm, follows-its-spec',
      ],
      ended.output,
    );
  });

  test('are changed as far as their schema goes, and a sound one passes each case', () => {
    const sound = ended.results.scenarios.filter(({ object }) => object === 'Kettle kettle/sound');
    assert.deepEqual(
      sound.map(({ disturbance, verdict }) => `${disturbance} ${verdict}`).sort(),
      [
        'delete',
        'drop-spec:spec.mode',
        'drop-spec:spec.timer',
        'drop-spec:spec.timer.seconds',
        'falsify-conditions',
        'set-spec:spec.mode=warm',
        'set-spec:spec.timer.seconds=1',
        'set-spec:spec.timer.seconds=600',
      ]
        .map((disturbance) => `${disturbance} passed`)
        .sort(),
      ended.output,
    );
  });

  async function runSavedSpec(edit) {
    const spec = edit(caseIn(ended, 'stale', 'set-spec:spec.mode=warm').spec.replace(/^import .*\n/, ''));
    const out = scratch();
    const run = await cli([
      'run',
      /^scenario\("([^"]+)"/m.exec(spec)[1],
      ...kettle,
      ...configWith({ spec }),
      '--out',
      out,
    ]);
    return [run, resultsIn(out).scenarios[0]];
  }

  test('fail again in the saved spec', async () => {
    const [run, { reason }] = await runSavedSpec((spec) => spec);
    assertExit(run, 1);
    assert.match(reason, /has changed nothing/);
  });

  test('earn no pass by being taken back, if the operator has ignored the change', async () => {
    const [, { verdict, reason, steps }] = await runSavedSpec((spec) => spec.replace(/.*toTakeEffect.*\n/, ''));
    assert.equal(steps.find(({ title }) => title.includes('to return to its state')).outcome, 'done');
    assert.equal(verdict, 'inconclusive', reason);
  });
});

test('only 80 changes of a large spec are planned, unless --only names its resource', { skip }, async () => {
  const checkout = scratch();
  cpSync(join(CASES, 'kettle'), checkout, { recursive: true });
  const crd = join(checkout, 'bundle/manifests/crd.yaml');
  const switches = Array.from({ length: 90 }, (_, n) => `switch${n}: {type: boolean}`);
  const withSwitches = (_line, indent) => [...switches, 'mode:'].map((field) => indent + field).join('\n');
  writeFileSync(crd, readFileSync(crd, 'utf8').replace(/^( +)mode:/m, withSwitches));
  const only = 'set-spec,drop-spec,Kettle kettle/sound';
  const run = await cli([
    'sweep',
    'kettle',
    ...labWith(checkout, 'manager.cjs'),
    '--only',
    only,
    '--dry-run',
    '--json',
  ]);
  assertExit(run, 0);
  const changesOf = (name) =>
    JSON.parse(run.stdout).cases.filter(
      ({ object, disturbance }) => object === `Kettle kettle/${name}` && disturbance.includes('-spec:'),
    ).length;
  assert.equal(changesOf('stale'), 80);
  assert.ok(changesOf('sound') > 90, `${changesOf('sound')} changes`);
});

test('an operator that syncs late is judged only once it has read the bad input', { skip }, async () => {
  const snail = join(CASES, 'snail');
  const flags = [
    ...labWith(snail, 'manager.cjs'),
    '--inputs',
    join(snail, 'inputs'),
    ...configWith({ deadlines: { heal: '75s' } }),
  ];
  const ended = await sweepOf('snail', [...flags, '--only', 'snail/source delete']);
  assert.deepEqual(ended.failures, ['ConfigMap snail/source, delete, no-panic'], ended.output);
});

describe('an operator that shows its workqueue, and is Degraded from the start', { skip }, () => {
  let ended;
  before(async () => {
    const flags = [
      ...labWith(BAKER, 'baker.cjs'),
      '--inputs',
      join(BAKER, 'inputs'),
      ...configWith({ deadlines: { heal: '75s', nudge: '1m', recreate: '2m' } }),
    ];
    ended = await sweepOf('baker', [...flags, '--only', '/(loaf|crust|oven|tray|flour) blank-data']);
  });

  test('comes up, and its bad condition is reported once and fails nothing', () => {
    const leftOut = ended.results.leftOut.filter(({ id }) => id.startsWith('condition '));
    assert.deepEqual(
      leftOut.map(({ id }) => id),
      ['condition ClusterOperator baker Degraded'],
    );
    assert.match(leftOut[0].reason, /the shop does not answer/);
    assert.equal(caseIn(ended, 'loaf', 'blank-data').healing, 'by itself');
  });

  test('fails what it never repairs as soon as a restart has shown that', () => {
    const { verdict, reason } = caseIn(ended, 'crust', 'blank-data');
    assert.equal(verdict, 'failed');
    assert.match(reason, /not reconciled by any sync, even after a restart/);
  });

  for (const [name, when] of [
    ['oven', 'and at its start'],
    ['tray', 'alone'],
  ])
    test(`gets its whole deadline for what it repairs on a timer ${when}`, () => {
      const { verdict, steps } = caseIn(ended, name, 'blank-data');
      assert.equal(verdict, 'passed');
      assert.deepEqual(
        steps.filter(({ title }) => title.startsWith('Restart')),
        [],
      );
    });

  test('is not at rest while it is throttled', () => {
    assert.equal(caseIn(ended, 'flour', 'blank-data').law, 'no-panic');
  });
});
