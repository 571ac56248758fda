import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Client } from '../../dist/core/kube/client.js';
import { configMaps, deployments, secrets } from '../../dist/core/kube/resources.js';
import { assertExit, cli } from '../support/cli.js';
import { playedOperator, workload } from '../support/played-operator.js';
import { soon, testLab } from '../support/test-lab.js';

const bilby = playedOperator('bilby', async () => {});

let lab;
before(async () => {
  lab = await testLab({ programs: bilby.programs, topology: 'single', auditLog: undefined });
  await bilby.install(lab, [
    [configMaps, { metadata: { name: 'settings' }, data: { mode: 'a' } }],
    [secrets, { metadata: { name: 'login' }, stringData: { user: 'a' } }],
  ]);
});
after(() => lab?.stop());

/** Has the default account of a namespace make one request, so that it is in the lab's audit log. */
async function requestFrom(namespace, path) {
  await lab.client.json('POST', '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings', {
    metadata: { name: namespace },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', namespace, name: 'default' }],
  });
  const tokens = `/api/v1/namespaces/${namespace}/serviceaccounts/default/token`;
  const { status } = await soon(() => lab.client.json('POST', tokens, { spec: {} }));
  const { ca } = await lab.connection.credentials(false);
  const credentials = async () => ({ ca, headers: { authorization: `Bearer ${status.token}` } });
  const client = new Client({ ...lab.connection, credentials }, lab.client.retryPolicy);
  await soon(() => client.lines(path, { timeout: 20_000 }, () => {})).finally(() => client.close());
}

async function inputs() {
  const ended = await cli(['sweep', 'bilby', ...lab.flags, '--irreversible', '--dry-run', '--json']);
  assertExit(ended, 0);
  const cases = JSON.parse(ended.stdout).cases.filter(({ role }) => role === 'input');
  return [...new Set(cases.map(({ object }) => object))];
}

test("a watch of all namespaces, which is controller-runtime's default, makes inputs of those in its own", async () => {
  assert.deepEqual(await inputs(), []);
  await requestFrom(bilby.home, '/api/v1/configmaps?watch=true&timeoutSeconds=1');
  assert.ok((await inputs()).includes('ConfigMap openshift-bilby/settings'));
});

test("what another Deployment reads counts only if it has the operator's image", async () => {
  const secret = 'Secret openshift-bilby/login';
  const deploy = (name, image) =>
    lab.client.create(deployments, { metadata: { name, namespace: bilby.namespace }, spec: workload(name, { image }) });
  await requestFrom(bilby.namespace, `/api/v1/namespaces/${bilby.namespace}/secrets/login`);

  await deploy('operand', 'another');
  assert.ok(!(await inputs()).includes(secret));
  await deploy('controller', bilby.deployment);
  assert.ok((await inputs()).includes(secret));
});
