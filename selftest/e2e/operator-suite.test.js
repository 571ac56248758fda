// The generic scenarios on the one stand-in that all seven suit: each passes, and fails once the repair is refused.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { assertExit, cli, configWith, run } from '../support/cli.js';
import { refuseRepairs } from '../support/refuse-repairs.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

const OPERATOR = 'openshift-apiserver';
const named = (name) => `object.metadata.name == '${name}'`;
const podsIn = (namespace) => `request.resource.resource == 'pods' && request.namespace == '${namespace}'`;
const REPAIRS = {
  'operator-pod-delete': podsIn(`${OPERATOR}-operator`),
  'operator-scale-to-zero': `request.resource.resource == 'deployments' && ${named(`${OPERATOR}-operator`)}`,
  'serving-certificate-delete': named(`${OPERATOR}-operator-serving-cert`),
  // The cluster-version operator still recreates it, empty.
  'cluster-operator-delete': `${named(OPERATOR)} && request.userInfo.username.endsWith('${OPERATOR}-operator')`,
  'operand-pod-delete': podsIn(OPERATOR),
  'operand-workload-change': named('apiserver'),
  'network-policies-delete': named('default-deny'),
};
const QUICK = { preflightQuiet: '0s', preflight: '2m', quiet: '2s', stillness: '1s', relapse: '1s' };
/** Where nothing can be repaired, no machine is too slow for a short deadline. */
const HOPELESS = { ...QUICK, heal: '2s', resync: '2s', recreate: '2s', podStart: '2s', clusterVersionPass: '4s' };

let lab;
before(async () => (lab = await testLab()));
after(() => lab.stop());

const runOnLab = (args, deadlines) => run([...args, ...lab.flags, ...CONFIRM, ...configWith({ deadlines })]);

test('list gives a test for each stand-in that a generic scenario suits', async () => {
  const ids = JSON.parse((await cli(['list', '--suite', 'operators', '--json', ...lab.flags])).stdout).map(
    ({ id }) => id,
  );
  const operatorsOf = (generic) => ids.filter((id) => id.startsWith(`${generic}.`)).map((id) => id.split('.')[1]);
  const reporting = ['kube-apiserver', 'kube-controller-manager', 'network', OPERATOR];
  assert.deepEqual(operatorsOf('operator-pod-delete'), ['cluster-version', ...reporting]);
  assert.deepEqual(operatorsOf('operator-scale-to-zero'), reporting);
  assert.deepEqual(operatorsOf('operand-pod-delete'), [OPERATOR]);
});

test('a test that this cluster does not have is a bad call, which names those that it has', async () => {
  const ended = await cli(['run', 'operand-pod-delete.kube-apiserver', '--dry-run', ...lab.flags]);
  assertExit(ended, 2);
  assert.match(ended.stderr, /operand-pod-delete suits: openshift-apiserver\./);
});

test('--tag narrows the suite to an operator, whose tests all pass and fill its row of the matrix', async () => {
  const deadlines = { ...QUICK, heal: '20s', resync: '20s' };
  const ended = await runOnLab(['--suite', 'operators', '--tag', OPERATOR, '--irreversible'], deadlines);
  assertExit(ended, 0);
  const generic = ended.results.scenarios.filter((scenario) => scenario.generic);
  assert.deepEqual(
    new Set(generic.map(({ id, verdict, generic: { operator } }) => [id, verdict, operator])),
    new Set(Object.keys(REPAIRS).map((id) => [`${id}.${OPERATOR}`, 'passed', OPERATOR])),
  );
  const page = readFileSync(join(ended.out, 'recovery-summary.html'), 'utf8');
  assert.equal(page.match(/<td class="mark v-passed">/g).length, generic.length);
});

test('the cluster-version operator, which has no ClusterOperator, is restarted like any other', async () => {
  assertExit(await runOnLab(['operator-pod-delete.cluster-version'], QUICK), 0);
});

for (const [generic, isGuarded] of Object.entries(REPAIRS))
  test(`${generic} fails if nobody can repair its damage`, async () => {
    const id = `${generic}.${OPERATOR}`;
    const allowRepairs = await refuseRepairs(lab, generic, isGuarded);
    const { of } = await runOnLab([id, '--irreversible'], HOPELESS).finally(allowRepairs);
    const { verdict, reason, faults, cleanup } = of[id];
    assert.equal(verdict, 'failed', reason);
    assert.ok(
      faults.some(({ kind, outcome }) => kind === 'damage' && outcome !== 'resolved'),
      reason,
    );
    assert.notEqual(cleanup, 'failed');
  });
