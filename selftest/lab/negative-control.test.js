// The negative control on a real API server: generated specs and scripts against played operators, and the built-in
// scenarios against operators whose repairs the server refuses. selftest/unit/negative-control.test.js runs far more.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { configMaps } from '../../dist/core/kube/resources.js';
import { assertExit, cli, configWith, run } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { playedOperator } from '../support/played-operator.js';
import { GOOD, KEPT, NAMESPACE, PRELUDE, repairOf, SETTINGS, scenarios, UNSOUND } from '../support/random-scenarios.js';
import { refuseRepairs } from '../support/refuse-repairs.js';
import { project } from '../support/scripts.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

const AS_OPERATOR = { query: { fieldManager: 'model-operator' } };
const HEAL = 3000;
const DELAY = { late: 2 * HEAL, idle: Infinity };
const BEHAVIOURS = ['sound', ...UNSOUND];

/** Each scenario has objects of its own, whose names begin with its id. */
const CASES = fc
  .sample(
    scenarios.filter(({ hasDamage, spec }) => hasDamage && spec.length <= 5),
    { seed: 31, numRuns: 24 },
  )
  .map((scenario, index) => {
    const behaviour = BEHAVIOURS[index % BEHAVIOURS.length];
    const id = `${behaviour}-${index}`;
    const own = (lines) => lines.join('\n').replace(/\b(first|second|settings|rendered|spare)\b/g, `${id}-$1`);
    const source = scenario.isScript
      ? `# disturbs: model\n${own(scenario.script)}\n`
      : `import { expect, scenario } from 'ocp-recovery';
scenario('${id}', { title: '${id}' }, async ({ cluster, disrupt }) => {\n${PRELUDE}\n${own(scenario.spec)}\n});`;
    return { id, behaviour, file: `${id}.${scenario.isScript ? 'sh' : 'spec.ts'}`, source };
  });

const mapOf = (name, data) => ({ metadata: { namespace: NAMESPACE, name, labels: { name } }, data });
const [wrongSince, repairedAt] = [new Map(), new Map()];

const model = playedOperator('model', async ({ client, isReady }) => {
  if (!isReady) return;
  const { items } = await client.list({ resource: configMaps, namespace: NAMESPACE });
  const find = (name) => items.find(({ metadata }) => metadata.name === name);
  const write = (name, data) => {
    if (!find(name)) return client.create(configMaps, mapOf(name, data), AS_OPERATOR);
    const dropped = Object.fromEntries(Object.keys(find(name).data ?? {}).map((key) => [key, null]));
    const ref = { resource: configMaps, namespace: NAMESPACE, name };
    return (
      isDeepStrictEqual(find(name).data, data) || client.patch(ref, { data: { ...dropped, ...data } }, AS_OPERATOR)
    );
  };
  for (const { id, behaviour } of CASES) {
    await write(`${id}-rendered`, { ...GOOD, url: find(`${id}-settings`).data.url });
    for (const name of KEPT.map((each) => `${id}-${each}`)) {
      const data = find(name)?.data;
      if (isDeepStrictEqual(data, GOOD)) {
        if (behaviour === 'brief' && Date.now() > repairedAt.get(name) + 500) {
          repairedAt.delete(name);
          await write(name, { ...GOOD, url: 'broken' });
        }
      } else if (data?.url !== 'broken') {
        if (!wrongSince.has(name)) wrongSince.set(name, Date.now());
        if (Date.now() - wrongSince.get(name) < (DELAY[behaviour] ?? 0)) continue;
        await write(name, repairOf(behaviour, data));
        repairedAt.set(name, Date.now());
      }
    }
  }
});

let lab;
before(async () => {
  lab = await testLab({ topology: 'single', programs: model.programs });
  await model.install(lab);
  const make = (name, options, data = GOOD) => lab.client.create(configMaps, mapOf(name, data), options);
  await make('bystander', AS_OPERATOR);
  for (const { id } of CASES) {
    for (const name of [...KEPT, 'rendered', 'spare']) await make(`${id}-${name}`, AS_OPERATOR);
    await make(`${id}-settings`, { query: { fieldManager: 'kubectl-create' } }, SETTINGS);
  }
  model.isReady = true;
});
after(() => lab?.stop());

const withDeadlines = (deadlines) => [
  ...lab.flags,
  ...CONFIRM,
  ...configWith({ deadlines: { preflightQuiet: '0s', ...deadlines } }),
];
const SHORT = { heal: `${HEAL}ms`, recreate: `${HEAL}ms`, resync: `${HEAL}ms` };

describe('generated scenarios', needs('oc'), () => {
  const verdicts = {};
  before(async () => {
    const paths = project(Object.fromEntries(CASES.map(({ file, source }) => [file, source])));
    const QUIET = { quiet: '2s', stillness: '500ms', relapse: '500ms', syncInterval: '50ms' };
    // A busy machine can only make a repair later, so the sound operator keeps the lab's roomy deadlines.
    for (const isSound of [true, false]) {
      const files = CASES.filter(({ behaviour }) => (behaviour === 'sound') === isSound).map(({ file }) => paths[file]);
      const { of } = await run([...files, '--keep-going', ...withDeadlines({ ...QUIET, ...(!isSound && SHORT) })]);
      Object.assign(verdicts, of);
    }
    model.isReady = false;
  });

  for (const { id, behaviour, source } of CASES)
    test(`${id} ${behaviour === 'sound' ? 'passes' : 'does not pass'}`, () => {
      const { verdict, reason, faults = [] } = verdicts[id];
      assert.equal(verdict === 'passed', behaviour === 'sound', `${verdict}: ${reason}\n${source}`);
      assert.ok(
        faults.some(({ kind }) => kind === 'damage'),
        `${verdict} before any damage: ${reason}\n${source}`,
      );
    });
});

/** The built-in scenarios that do damage, each with the objects to which only the suite may write meanwhile. */
const BUILT_IN = {
  'csr-signer-delete': ['csr-signer'],
  'owned-objects-return': ['aggregator-client-ca'],
  'token-blank-loop': ['localhost-recovery-client-token'],
  'token-held-empty': ['localhost-recovery-client-token'],
  'operator-scaled-to-zero': ['network-operator'],
  'operator-namespace-wipe': ['openshift-apiserver-operator-config'],
  'signing-key-rotation': ['next-bound-service-account-signing-key'],
  'leader-lease-delete': ['kube-controller-manager'],
};

describe('a built-in scenario whose damage nobody can repair', () => {
  const DEADLINES = { ...SHORT, leaderLock: '3s', clusterVersionPass: '3s', podStart: '3s', repeat: '5s' };

  for (const [id, names] of Object.entries(BUILT_IN))
    test(`${id} does not pass`, async () => {
      const allowRepairs = await refuseRepairs(lab, id, `object.metadata.name in ${JSON.stringify(names)}`);
      const { of } = await run([id, '--irreversible', ...withDeadlines(DEADLINES)]).finally(allowRepairs);
      const { verdict, reason, faults = [], cleanup } = of[id];
      // Undo has the token controller refill a token, which the server refused too.
      if (cleanup === 'failed') assertExit(await cli(['restore', ...lab.flags, ...CONFIRM]), 0);
      assert.ok(['failed', 'inconclusive'].includes(verdict), `${verdict}: ${reason}`);
      assert.ok(
        faults.some(({ kind, outcome }) => kind === 'damage' && outcome !== 'resolved'),
        reason,
      );
    });
});
