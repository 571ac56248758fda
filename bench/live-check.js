import assert from 'node:assert/strict';
import { Client } from '../dist/core/kube/client.js';
import { namespaces } from '../dist/core/kube/resources.js';
import { resourceOf } from '../dist/core/openshift/known-resources.js';
import { clusterOperators } from '../dist/core/openshift/resources.js';
import { soon } from '../selftest/support/test-lab.js';
import { clusterOperator, deployment, homeOf, objectsIn, operandOf, OPERATORS } from './made-up-cluster.js';
import { COMMAND, usageOf } from './usage.js';

const OBJECTS = 15_000;

function create(client, { metadata: { name, namespace, labels }, status: _status, ...content }) {
  const resource = resourceOf(content.apiVersion, content.kind);
  return client.create(resource, { ...content, metadata: { name, namespace, labels } });
}

async function addOperator(client, name, objectsEach) {
  const reported = clusterOperator(name);
  await create(client, reported);
  await client.patch({ resource: clusterOperators, name }, { status: reported.status }, { subresource: 'status' });
  for (const namespace of [homeOf(name), operandOf(name)]) {
    await client.create(namespaces, { metadata: { name: namespace } });
    // A pod is refused until its namespace has a ServiceAccount.
    const account = { resource: resourceOf('v1', 'ServiceAccount'), namespace, name: 'default' };
    await soon(async () => assert.ok(await client.get(account)));
    for (const object of Object.values(objectsIn(namespace, objectsEach)).flat()) await create(client, object);
  }
  await create(client, deployment(homeOf(name), `${name}-operator`));
}

export async function measureLiveCheck({ connection, flags }) {
  const client = new Client(connection, { timeout: 300_000, retryFor: 300_000 });
  const checking = () => usageOf([COMMAND, 'check', ...flags, '--pace', 'cluster', '--json']);
  const bare = await checking();
  const added = OPERATORS.slice(JSON.parse(bare.stdout).read[0].clusterOperators);
  // Rounding may take one object off each kind.
  const objectsEach = Math.ceil(OBJECTS / added.length / 2) + 2;
  await Promise.all(added.map((name) => addOperator(client, name, objectsEach))).finally(() => client.close());
  const full = await checking();
  assert.equal(JSON.parse(full.stdout).read[0].clusterOperators, OPERATORS.length);
  return { liveMemory: { value: full.megabytes, baseline: bare.megabytes } };
}
