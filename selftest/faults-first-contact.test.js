// What real clusters do, and the stand-ins by themselves do not. One lab serves all, so the order matters.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { deployments, resource } from '../dist/helpers/kube/resources.js';
import { assertExit, cli, configWith, run } from './support/cli.js';
import { CONFIRM, configMap, testLab } from './support/test-lab.js';

const API_SERVER = { resource: resource('config.openshift.io/v1', 'APIServer'), name: 'cluster' };
let lab, flags;

before(async () => {
  lab = await testLab({ fault: 'rough-rollouts' });
  flags = [...lab.flags, ...CONFIRM, '--irreversible'];
});
after(() => lab.stop());

test("a rollout's passing symptoms are warnings, it uses up no deadline, and the undo's own is awaited", async () => {
  const spec = `
    scenario('own', { title: 'a key is made', irreversible: 'It stays encrypted.' }, async ({ cluster, disrupt }) => {
      await disrupt.setLogLevel(cluster.openshiftApiServer, 'Debug');
      await disrupt.patch(cluster.apiServerConfig, { spec: { encryption: { type: 'aescbc' } } }, { irreversible: true });
      await expect(cluster.openshiftApiServer).toCreateEncryptionKey();
      await expect(cluster.openshiftApiServer).toFinishEncrypting();
      await expect(cluster.openshiftApiServer).toSettle();
    });`;
  // The rollout is longer than the first of these, as on a cluster, and its Degraded condition longer than the second.
  const deadlines = { revision: '6s', degraded: '6s', encryption: '3m' };
  const ended = await run(['own', ...flags, ...configWith({ spec, deadlines })]);

  assertExit(ended, 0);
  const { warnings, steps } = ended.of.own;
  for (const symptom of [/Available=False/, /APIServerDeploymentDegraded/, /check-endpoints/])
    assert.ok(
      warnings.some((line) => symptom.test(line) && /during a rollout, which is tolerated for/.test(line)),
      `${symptom} in ${warnings}`,
    );
  const waited = steps.find(({ title }) => title.includes('to finish any rollout'));
  assert.ok(waited.end - waited.start > 6000);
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

test('a cluster that is encrypted with KMS is not forced to rotate', async () => {
  await lab.client.patch(API_SERVER, { spec: { encryption: { type: 'KMS' } } });
  const { stdout } = await cli(['run', 'encryption-key-rotation', ...flags, '--dry-run']);
  assert.match(stdout, /not-applicable: This cluster is encrypted with KMS/);
});

test('outside a lab, signing-key-held-empty runs only when it is named', async () => {
  const plan = async (name) => (await cli(['run', name, ...flags, '--dry-run'])).stdout;
  const HOLD = /Empty the next signing key/;
  assert.match(await plan('1900635'), HOLD);

  await lab.client.delete(configMap('ocp-recovery-lab', 'kube-public'));
  const byBug = await plan('1900635');
  assert.doesNotMatch(byBug, HOLD);
  assert.match(byBug, /runs only when it is named: ocp-recovery run signing-key-held-empty/);
  assert.match(await plan('signing-key-held-empty'), HOLD);
});
