// What real clusters do, and the stand-ins by themselves do not. One lab serves all, so the order matters.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { deployments } from '../../dist/core/kube/resources.js';
import { assertExit, configWith, run } from '../support/cli.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

let lab, flags;

before(async () => {
  lab = await testLab({ fault: 'rough-rollouts' });
  flags = [...lab.flags, ...CONFIRM, '--irreversible'];
});
after(() => lab.stop());

// As on a cluster, a rollout outlasts the first of these. The others leave room for a busy machine.
const deadlines = {
  degraded: '4s',
  rolloutUnavailable: '20s',
  rolloutRestarts: '1m',
  rolloutDegraded: '2m',
  operandRollout: '2m',
  settle: '2m',
  preflight: '2m',
};

test("a rollout's passing symptoms are warnings, and the undo's own rollout is awaited", async () => {
  const spec = `
    scenario('own', { title: 'a log level is taken up' }, async ({ cluster, disrupt }) => {
      await disrupt.setLogLevel(cluster.openshiftApiServer, 'Debug');
      await expect(cluster.openshiftApiServer).toSettle();
    });`;
  const ended = await run(['own', ...flags, ...configWith({ spec, deadlines })]);

  assertExit(ended, 0);
  const { warnings, steps } = ended.of.own;
  for (const symptom of [/Available=False/, /APIServerDeploymentDegraded/, /check-endpoints/])
    assert.ok(
      warnings.some((line) => symptom.test(line) && /during a rollout, which is tolerated for/.test(line)),
      `${symptom} in ${warnings}`,
    );
  assert.match(steps.at(-1).title, /Await the rollout of openshift-apiserver that the undo started/);
  const { metadata, status } = await lab.client.get({
    resource: deployments,
    namespace: 'openshift-apiserver',
    name: 'apiserver',
  });
  assert.deepEqual(
    [status.observedGeneration, status.updatedReplicas, status.availableReplicas],
    [metadata.generation, 3, 3],
  );
});

test('a promoted key does not sign until kube-apiserver has rolled', async () => {
  const spec = `
    scenario('own', { title: 'the key signs', irreversible: 'The key stays.' }, async ({ cluster, disrupt }) => {
      const operator = cluster.kubeApiServer;
      await disrupt.delete(operator.home.secret('next-bound-service-account-signing-key'), { irreversible: true });
      await expect(operator).toPromoteNextSigningKey();
      await expect(operator).toSignWithNextSigningKey();
    });`;
  const ended = await run(['own', ...flags, ...configWith({ spec })]);
  assertExit(ended, 1);
  assert.match(ended.of.own.reason, /a fresh token is still signed by the old key/);
});

test('the deadline for an encryption key begins after the rollout that holds the key back', async () => {
  const spec = `
    scenario('own', { title: 'a key is made', irreversible: 'It stays encrypted.' }, async ({ cluster, disrupt }) => {
      const operator = cluster.openshiftApiServer;
      // Otherwise the lab's API server would restart in order to encrypt, which only takes time.
      await disrupt.patch(cluster.kubeApiServer.config, { spec: { managementState: 'Unmanaged' } }, { irreversible: true });
      await disrupt.patch(operator.config, { spec: { operatorLogLevel: 'Debug' } }, { irreversible: true });
      await expect(cluster.namespace('openshift-apiserver').deployment('apiserver')).eventually('to roll', ({ status }) => status.availableReplicas < 3, { within: '1m' });
      await disrupt.patch(cluster.apiServerConfig, { spec: { encryption: { type: 'aescbc' } } }, { irreversible: true });
      await expect(operator).toCreateEncryptionKey();
    });`;
  const ended = await run([
    'own',
    ...flags,
    ...configWith({ spec, deadlines: { ...deadlines, revision: '5s', degraded: '1m', quiet: '1s' } }),
  ]);
  assertExit(ended, 0);
  const waited = ended.of.own.steps.find(({ title }) => title.includes('to finish any rollout'));
  assert.ok(waited.end - waited.start > 5000, 'the key came later than its own deadline allows');
});
