import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { nodes, resource } from '../../dist/core/kube/resources.js';
import { resourceOf } from '../../dist/core/openshift/known-resources.js';
import { contentsOf, defineKind, fill, refTo } from '../support/contents.js';
import { cleanUp, disruptorOn, journalOf, openJournal } from '../support/disruptor.js';
import { WORLD } from '../support/random-steps.js';
import { configMap, secret, testLab } from '../support/test-lab.js';

let lab;
before(async () => {
  lab = await testLab({ topology: 'single' });
  await openJournal(lab);
  await fill(lab.client, 'world', WORLD);
});
after(() => lab.stop());

const as = (fieldManager) => ({ query: { fieldManager } });
const here = (kind, name) => refTo('world', kind, name);
const make = (kind, name, content, manager = 'operator') =>
  lab.client.create(
    here(kind).resource,
    { ...content, metadata: { ...content.metadata, name, namespace: 'world' } },
    as(manager),
  );
const managersOf = ({ metadata }) =>
  metadata.managedFields.map(({ manager }) => manager).sort((a, b) => a.localeCompare(b));

/** Tells the history of the object as it is, as a watch would. */
async function see({ history, disruptor }, ref) {
  history.note({ resource: ref.resource.id, type: 'MODIFIED', object: await lab.client.get(ref) });
  await disruptor.drain();
}

async function assertRefused(action, why) {
  const { disruptor, writes } = disruptorOn(lab);
  await assert.rejects(disruptor.perform(action), why);
  assert.deepEqual([writes, await journalOf(lab)], [[], []]);
}

test("an administrator's part comes back when the operator recreates only its own", async () => {
  const ref = here('ConfigMap', 'shared-map');
  await make('ConfigMap', ref.name, { data: { own: 'a' } });
  await lab.client.patch(ref, { data: { added: 'precious' } }, as('kubectl-edit'));
  const ours = disruptorOn(lab);
  await ours.disruptor.perform({ verb: 'delete', ref });
  await make('ConfigMap', ref.name, { data: { own: 'a' } });
  await see(ours, ref);
  assert.equal((await journalOf(lab)).length, 1, 'the backup is kept');

  await cleanUp(lab);
  const now = await lab.client.get(ref);
  assert.deepEqual([now.data, managersOf(now)], [{ own: 'a', added: 'precious' }, ['kubectl-edit', 'operator']]);
});

for (const [name, data] of Object.entries({ half: { one: '1' }, empty: undefined, blank: { one: '', two: '' } }))
  test(`a ConfigMap that is recreated ${name} gets its content back`, async () => {
    const ref = here('ConfigMap', name);
    await make('ConfigMap', name, { data: { one: '1', two: '2' } });
    const ours = disruptorOn(lab);
    await ours.disruptor.perform({ verb: 'delete', ref });
    await make('ConfigMap', name, { data });
    await see(ours, ref);
    assert.deepEqual(
      (await cleanUp(lab)).map(({ outcome }) => outcome),
      ['repaired'],
    );
    assert.deepEqual((await lab.client.get(ref)).data, { one: '1', two: '2' });
  });

test('a backup goes once its successor is whole', async () => {
  const ref = here('ConfigMap', 'whole');
  await make('ConfigMap', ref.name, { data: { one: '1' } });
  const ours = disruptorOn(lab);
  await ours.disruptor.perform({ verb: 'delete', ref });
  await make('ConfigMap', ref.name, { data: { one: '1' } });
  await see(ours, ref);
  assert.deepEqual(await journalOf(lab), []);
});

test('what undo recreates or sets back has its own field managers', async () => {
  const ref = here('ConfigMap', 'managed');
  const original = await make('ConfigMap', ref.name, { metadata: { labels: { a: 'b' } }, data: { one: '1' } });
  const patch = { verb: 'patch', ref, patch: { data: { one: 'bad' }, metadata: { labels: null } } };
  for (const actions of [[{ verb: 'delete', ref }], [patch], [patch, { verb: 'delete', ref }]]) {
    const { disruptor } = disruptorOn(lab);
    for (const action of actions) await disruptor.perform(action);
    await cleanUp(lab);
    const fieldsOf = ({ metadata }) => metadata.managedFields.map(({ manager, fieldsV1 }) => [manager, fieldsV1]);
    assert.deepEqual(fieldsOf(await lab.client.get(ref)), fieldsOf(original));
  }
});

test('a node that a controller has cordoned and uncordoned since we did is not cordoned by undo', async () => {
  const ref = { resource: nodes, name: (await lab.client.list({ resource: nodes })).items[0].metadata.name };
  const cordon = (unschedulable) => lab.client.patch(ref, { spec: { unschedulable } }, as('drainer'));
  await cordon(true);
  const ours = disruptorOn(lab);
  await ours.disruptor.perform({ verb: 'patch', ref, patch: { spec: { unschedulable: null } } });
  for (const state of [true, null]) {
    await cordon(state);
    await see(ours, ref);
  }
  await cleanUp(lab);
  assert.equal((await lab.client.get(ref)).spec.unschedulable, undefined);
});

test("undo's own write does not bring back the entry that it has removed", async () => {
  const ref = here('ConfigMap', 'handed-over');
  await make('ConfigMap', ref.name, { data: { mode: 'good' } });
  const ours = disruptorOn(lab);
  await ours.disruptor.perform({ verb: 'patch', ref, patch: { data: { mode: 'bad' } } });
  await ours.disruptor.handOver();
  await cleanUp(lab);
  await see(ours, ref);
  assert.deepEqual(await journalOf(lab), []);
});

test("another's finalizer makes a deletion irreversible, and is never taken off", async () => {
  const ref = here('Service', 'finalized');
  await make('Service', ref.name, {
    metadata: { finalizers: ['example.com/balancer'] },
    spec: { ports: [{ port: 80 }] },
  });
  await assertRefused({ verb: 'delete', ref }, /finalizer example.com\/balancer.*irreversible/);
  await disruptorOn(lab).disruptor.perform({ verb: 'delete', ref, irreversible: true });
  await cleanUp(lab);
  assert.deepEqual((await lab.client.get(ref)).metadata.finalizers, ['example.com/balancer']);
});

test('a big number, a null and a key named constructor come back as they were', async () => {
  const original = await contentsOf(lab.client, 'world');
  assert.equal(original['Oddity odd'].spec.big, 9007199254740993n);
  const ref = here('Oddity', 'odd');
  for (const action of [
    { verb: 'delete' },
    { verb: 'patch', patch: { spec: { big: 1, nothing: 'x', constructor: null } } },
  ]) {
    await disruptorOn(lab).disruptor.perform({ ...action, ref });
    await cleanUp(lab);
    assert.deepEqual((await contentsOf(lab.client, 'world'))['Oddity odd'], original['Oddity odd']);
  }
});

test('a step with no way back needs irreversible', async () => {
  const rule = { rule: "oldSelf != 'on' || self == 'on'" };
  await defineKind(lab.client, 'Latch', {
    spec: {
      type: 'object',
      properties: {
        mode: { type: 'string', maxLength: 9, 'x-kubernetes-validations': [rule] },
        note: { type: 'string' },
      },
    },
  });
  const latch = { resource: resourceOf('example.com/v1', 'Latch'), namespace: 'world', name: 'latch' };
  await lab.client.create(latch.resource, { metadata: { name: 'latch', namespace: 'world' }, spec: { mode: 'off' } });
  const config = (kind, name) => ({ resource: resourceOf('config.openshift.io/v1', kind), name });
  await defineKind(lab.client, 'FeatureGate', { group: 'config.openshift.io' });
  const gate = { ...config('FeatureGate', 'cluster'), namespace: 'world' };
  await lab.client.create(gate.resource, { metadata: { name: gate.name, namespace: 'world' }, spec: {} });
  const definition = {
    resource: resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition'),
    name: `${latch.resource.plural}.example.com`,
  };
  for (const [ref, patch, why] of [
    [config('ClusterVersion', 'version'), { spec: { desiredUpdate: { version: '9.9.9' } } }, /upgrade/],
    [gate, { spec: { featureSet: 'TechPreviewNoUpgrade' } }, /feature set/],
    [
      definition,
      [{ op: 'remove', path: '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/note' }],
      /schema/,
    ],
    [here('Deployment', 'app'), { spec: { revisionHistoryLimit: 0 } }, /revisionHistoryLimit/],
    [latch, { spec: { mode: 'on' } }, /by the rule/],
  ])
    await assertRefused({ verb: 'patch', ref, patch }, why);

  await disruptorOn(lab).disruptor.perform({ verb: 'patch', ref: latch, patch: { spec: { note: 'free' } } });
  await cleanUp(lab);
  assert.deepEqual((await lab.client.get(latch)).spec, { mode: 'off' });
});

test('outside a lab, no consent covers what our own access rests on', async () => {
  const authority = configMap('admin-kubeconfig-client-ca', 'openshift-config');
  const signer = secret('loadbalancer-serving-signer', 'openshift-kube-apiserver-operator');
  for (const { resource: kind, ...metadata } of [authority, signer])
    if (!(await lab.client.get({ resource: kind, ...metadata }))) await lab.client.create(kind, { metadata });
  for (const ref of [authority, signer])
    await assertRefused({ verb: 'delete', ref, irreversible: true }, /No scenario may delete/);
  await assertRefused(
    { verb: 'patch', ref: authority, patch: { data: { 'ca-bundle.crt': '' } }, irreversible: true },
    /trust/,
  );

  const rules = [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*'] }];
  const webhooks = [
    {
      name: 'all.example.com',
      rules,
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { service: { namespace: 'world', name: 'app' } },
    },
  ];
  const ref = { resource: resource('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration'), name: 'all' };
  await assertRefused(
    { verb: 'create', ref, object: { metadata: { name: 'all' }, webhooks } },
    /keep us from our journal/,
  );
});
