import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { load } from 'js-yaml';
import { namespaces, resource } from '../../dist/core/kube/resources.js';
import { assertExit, cli, configWith, run } from '../support/cli.js';
import { scratch, scratchFile } from '../support/scratch.js';
import { audited, configMap, CONFIRM, JOURNAL, testLab } from '../support/test-lab.js';

const CONFIG = 'config.openshift.io/v1';
const VERSION = { resource: resource(CONFIG, 'ClusterVersion'), name: 'version' };
const CSR = 'csr-signer-delete';

let lab;
before(async () => (lab = await testLab()));
after(() => lab.stop());

async function withoutWrites(work) {
  const ended = await audited(lab, work);
  assert.deepEqual(ended.writes, []);
  return ended;
}

async function assertRefused(args, verdict, reason) {
  const ended = await withoutWrites(() => run([...args, ...lab.flags, ...CONFIRM]));
  assertExit(ended, 3);
  for (const scenario of ended.results.scenarios) {
    assert.equal(scenario.verdict, verdict, ended.output);
    assert.match(scenario.reason, reason);
  }
}

/** Changes an object's status for the length of one test. */
async function withStatus(t, ref, status) {
  const original = (await lab.client.get(ref)).status;
  await lab.client.patch(ref, { status }, { subresource: 'status' });
  t.after(() => lab.client.patch(ref, { status: original }, { subresource: 'status' }));
}

async function withObject(t, kind, object) {
  const created = await lab.client.create(kind, object);
  t.after(() => lab.client.delete({ resource: kind, ...object.metadata }));
  return created;
}

test('without --confirm nothing is written: the read-only scenario runs, and the rest name the flag', async () => {
  const ended = await withoutWrites(() => run(lab.flags));
  assertExit(ended, 3);
  for (const { id, verdict, reason } of ended.results.scenarios) {
    assert.equal(verdict, id === 'signing-keys-valid' ? 'passed' : 'blocked');
    if (verdict === 'blocked') assert.match(reason, /add: --confirm ocp-recovery-lab$/);
  }
  assert.deepEqual(
    ended.results.leftOut.map(({ id }) => id),
    ['encryption-under-debug', 'encryption-key-rotation', 'signing-key-rotation', 'signing-key-held-empty'],
  );
  assert.match(ended.stdout, /Left out: signing-key-rotation/);
});

test('a wrong --confirm is refused, naming both clusters, and the reports say so', async () => {
  const ended = await withoutWrites(() => run([...lab.flags, '--confirm', 'prod-east-7x2k']));
  assertExit(ended, 2);
  assert.match(ended.stderr, /prod-east-7x2k.*ocp-recovery-lab/);
  assert.match(readFileSync(join(ended.out, 'junit_recovery.xml'), 'utf8'), /<failure[^>]*prod-east-7x2k/);
});

test('--dry-run prints commands, times and what cannot be undone, and writes nothing', async () => {
  const cwd = scratch();
  const { spec } = await lab.client.get(VERSION);
  const ended = await withoutWrites(() =>
    cli(['run', ...lab.flags, '--confirm', spec.clusterID, '--irreversible', '--dry-run'], { cwd }),
  );
  assertExit(ended, 0);
  assert.match(ended.stdout, /oc delete secret csr-signer -n openshift-kube-controller-manager\n/);
  assert.match(ended.stdout, /for i in \$\(seq 100\); do oc patch secret localhost-recovery-client-token /);
  assert.match(ended.stdout, /^Total time: \d h \d+ min expected on a cluster. The longest, at the lab pace, is \d/m);
  assert.match(ended.stdout, /Expected time on a cluster: 50 min[^]*Cannot be undone: The cluster stays encrypted/);
  assert.match(ended.stdout, /Permissions needed[^]*pods\/log/);
  assert.doesNotMatch(ended.stdout, /rehearsal ended/);
  assert.equal(existsSync(join(cwd, 'reports')), false);
});

test('check writes nothing, once or while it watches', async () => {
  for (const extra of [[], ['--watch', '2s']])
    assertExit(await withoutWrites(() => cli(['check', ...lab.flags, ...extra])), 0);
});

test('restore without --confirm writes nothing', async () => {
  const ended = await withoutWrites(() => cli(['restore', ...lab.flags]));
  assertExit(ended, 2);
  assert.match(ended.stderr, /--confirm ocp-recovery-lab/);
});

test('an irreversible scenario that is named outright is blocked', () =>
  assertRefused(['signing-key-rotation'], 'blocked', /add: --irreversible/));

test('missing permissions are listed before the first write', async () => {
  const kubeconfig = load(lab.kubeconfig);
  kubeconfig.users[0].user.as = 'reader';
  const rbac = 'rbac.authorization.k8s.io';
  await lab.client.create(resource(`${rbac}/v1`, 'ClusterRole'), {
    metadata: { name: 'reader' },
    rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list', 'watch'] }],
  });
  const binding = {
    roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'reader' },
    subjects: [{ apiGroup: rbac, kind: 'User', name: 'reader' }],
  };
  await lab.client.create(resource(`${rbac}/v1`, 'ClusterRoleBinding'), { metadata: { name: 'reader' }, ...binding });
  const ended = await withoutWrites(() =>
    run([CSR, 'signing-keys-valid', '--kubeconfig', scratchFile('reader', JSON.stringify(kubeconfig)), ...CONFIRM]),
  );
  assertExit(ended, 3);
  assert.match(
    ended.of[CSR].reason,
    new RegExp(
      `^Missing permissions: delete, create secrets in openshift-kube-controller-manager;.*leases.* in ${JOURNAL}`,
    ),
  );
  assert.equal(ended.of['signing-keys-valid'].verdict, 'passed');
});

test('an upgrading cluster is blocked', async (t) => {
  await withStatus(t, VERSION, {
    history: [
      { state: 'Partial', version: '4.21.0' },
      { state: 'Completed', version: '4.20.0' },
    ],
  });
  await assertRefused([CSR, 'leader-lease-delete'], 'blocked', /upgrading to 4.21.0/);
});

test('an unhealthy cluster gets a bounded wait and is blocked, unless the operator is ignored', async (t) => {
  const operators = resource(CONFIG, 'ClusterOperator');
  await withObject(t, operators, { metadata: { name: 'insights' } });
  const conditions = [
    {
      type: 'Degraded',
      status: 'True',
      reason: 'NoUpload',
      lastTransitionTime: new Date(Date.now() + 600_000).toISOString(),
    },
  ];
  await lab.client.patch(
    { resource: operators, name: 'insights' },
    { status: { conditions } },
    { subresource: 'status' },
  );
  await assertRefused(
    [CSR, ...configWith({ deadlines: { preflight: '2s' } })],
    'blocked',
    /within 2 s.*insights is Degraded=True.*--ignore-operator/,
  );

  const ended = await run(['leader-lease-delete', ...lab.flags, ...CONFIRM, '--ignore-operator', 'insights']);
  assertExit(ended, 0);
  assert.match(ended.of['leader-lease-delete'].warnings.join(), /insights is Degraded/);
  assertExit(await run([CSR, ...lab.flags, ...CONFIRM, '--ignore-operator', 'kube-controller-manager']), 2);
});

test('a rotation does not apply under an external token issuer', async () => {
  await lab.client.patch(
    { resource: resource(CONFIG, 'Authentication'), name: 'cluster' },
    { spec: { serviceAccountIssuer: 'https://issuer.example' } },
  );
  await assertRefused(['signing-key-rotation', '--irreversible'], 'not-applicable', /external token issuer/);
});

// Each of the rest changes the lab for good.

test("someone else's namespace of our name is never touched", async () => {
  await lab.client.create(namespaces, { metadata: { name: JOURNAL } });
  await assertRefused([CSR], 'blocked', /did not create it/);
});

test('a managed cluster is blocked', async () => {
  await lab.client.create(namespaces, { metadata: { name: 'openshift-backplane' } });
  await assertRefused([CSR], 'blocked', /managed by its provider/);
});

test('--pace lab is refused on anything but a lab', async () => {
  await lab.client.delete(configMap('ocp-recovery-lab', 'kube-public'));
  const ended = await withoutWrites(() => run([CSR, ...lab.flags, ...CONFIRM, '--pace', 'lab']));
  assertExit(ended, 2);
  assert.match(ended.stderr, /--pace lab is for the lab/);
});
