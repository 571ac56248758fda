import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { configMaps, deployments, pods, resource, secrets, services } from '../../dist/core/kube/resources.js';
import { clusterOperators, infrastructures } from '../../dist/core/openshift/resources.js';
import { DISTURBANCES } from '../../dist/cli/sweep/disturbances/all.js';
import { changeSpec } from '../../dist/cli/sweep/disturbances/change-spec.js';
import { configWith, run } from '../support/cli.js';
import { announced } from '../support/dumps.js';
import { holds, keeper } from '../support/keeper.js';
import { workload } from '../support/played-operator.js';
import { sweep } from '../support/sweep.js';
import { CONFIRM, soon, testLab } from '../support/test-lab.js';

const deadlines = {
  heal: '4s',
  nudge: '2s',
  relapse: '200ms',
  stillness: '700ms',
  resync: '1s',
  quiet: '1s',
  preflightQuiet: '0s',
  recreate: '5s',
};
const roles = resource('rbac.authorization.k8s.io/v1', 'Role');
const rule = (name) => ({ apiGroups: [''], resources: [name], verbs: ['get'] });
const SETTINGS = { resource: infrastructures, name: 'cluster' };
const asItself = { query: { fieldManager: 'emu-operator' } };

const emu = keeper('emu', [
  [
    configMaps,
    { metadata: { name: 'map', labels: { a: 'b' }, annotations: { c: 'd' } }, data: { one: '1', two: '2' } },
  ],
  [secrets, { metadata: { name: 'secret' }, data: { key: btoa('a secret value') } }],
  [roles, { metadata: { name: 'role' }, rules: [rule('pods'), rule('services')] }],
  [deployments, { metadata: { name: 'app' }, spec: { replicas: 1, ...workload('app') } }],
]);
const guard = {
  metadata: { name: 'guard', namespace: emu.namespace },
  spec: { containers: [{ name: 'guard', image: 'guard' }] },
};
const theirs = { resource: services, namespace: emu.namespace, name: 'theirs' };

/** Faulty, it reconciles nothing, and panics at a bad input. Mended, it reconciles all, and says so where it cannot. */
let isFaulty = false;
emu.repair = (now, wanted) => {
  if (isFaulty || now?.immutable) return undefined;
  return now?.spec?.paused ? wanted : emu.mend(now, wanted);
};
emu.afterSync = async ({ log, ticks }) => {
  const { client, namespace } = emu;
  // A played operator is not in the audit log, so only its own log can show that it has to do with the settings.
  if (ticks === 0)
    log(announced('InfrastructureUpdated', 'Updated Infrastructure.config.openshift.io/cluster because it changed'));
  const [settings, input] = await Promise.all([client.get(SETTINGS), client.get(theirs)]);
  const isBad =
    !settings.status?.platformStatus || !settings.spec?.platformSpec || input?.metadata.annotations.wish === 'Junk!';
  if (isFaulty) return isBad && log('"Observed a panic" panic="invalid memory address or nil pointer dereference"');

  const pod = await client.get({ resource: pods, ...guard.metadata });
  if (!pod) await client.create(pods, guard, asItself);
  else if (pod.status.phase === 'Failed')
    await client.delete({ resource: pods, ...guard.metadata }, { query: { gracePeriodSeconds: 0 } });
  const isHeld = Boolean((await client.get({ resource: secrets, namespace, name: 'secret' }))?.immutable);
  const { status } = await client.get({ resource: clusterOperators, name: 'emu' });
  if (!holds(status.conditions, [{ status: 'True' }, { status: isHeld ? 'True' : 'False' }])) await emu.report(isHeld);
};

const CASES = [
  ...['delete', 'empty-data', 'blank-data', 'garble-data', 'drop-key:one', 'strip-labels', 'strip-annotations'].map(
    (each) => `emu/map ${each}`,
  ),
  ...['drop-field:rules', 'change-item:rules', 'drop-item:rules.0.', 'add-item:rules'].map(
    (each) => `emu/role ${each}`,
  ),
  'emu/app change-field:spec.replicas',
  'emu/app set-field:spec.paused',
  'emu/secret hold-blank',
  'emu/guard fail-pod',
  'emu/theirs garble-annotations',
  'ClusterOperator emu falsify-conditions',
  'Infrastructure cluster empty-status',
];

let lab;
before(async () => {
  lab = await testLab({ topology: 'single', programs: emu.programs });
  await lab.client.patch(SETTINGS, { spec: { platformSpec: { type: 'None' } } });
  await emu.install(lab, [
    [services, { metadata: { name: 'theirs', annotations: { wish: 'a wish' } }, spec: { ports: [{ port: 80 }] } }],
  ]);
  await lab.client.patch(theirs, { metadata: { annotations: { granted: 'yes' } } }, asItself);
  await soon(async () =>
    assert.equal((await lab.client.get({ resource: pods, ...guard.metadata }))?.status.phase, 'Running'),
  );
});
after(() => lab?.stop());

test("each disturbance's saved spec fails on the faulty operator, and passes on the mended one", async () => {
  isFaulty = true;
  const swept = await sweep(
    [...lab.flags, ...CONFIRM, '--irreversible', '--only', CASES.join(), ...configWith({ deadlines })],
    { operator: 'emu' },
  );
  const families = new Set(swept.failed.map(({ disturbance }) => disturbance.split(':')[0]));
  // changeSpec needs an operator that runs with --real, so sweep-real-operators.test.js replays its spec.
  assert.equal(families.size, DISTURBANCES.filter((each) => each !== changeSpec).length, swept.output);

  const spec = swept.failed.map((each) => each.spec.replace(/^import .*\n/, '')).join('');
  const ids = [...spec.matchAll(/^scenario\("([^"]+)"/gm)].map(([, id]) => id);
  const verdicts = async () => {
    const ended = await run([...ids, '--keep-going', ...lab.flags, ...CONFIRM, ...configWith({ spec, deadlines })]);
    return [ended.results.scenarios.map(({ verdict }) => verdict), ended.output];
  };
  const [faulty, said] = await verdicts();
  assert.deepEqual(faulty, Array(ids.length).fill('failed'), said);
  isFaulty = false;
  const [mended, output] = await verdicts();
  assert.deepEqual(mended, Array(ids.length).fill('passed'), output);
});
