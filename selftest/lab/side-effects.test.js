// What else goes with a write, and what a copy does not bring back: each step is refused, or undone whole.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { load, loadAll } from 'js-yaml';
import { awaitUndoRollouts } from '../../dist/core/faults/undo-rollout.js';
import { namespaces, nodes, pods, resource } from '../../dist/core/kube/resources.js';
import { resourceOf } from '../../dist/core/openshift/known-resources.js';
import { locateBinaries } from '../../dist/lab/binaries/locate.js';
import { configWith, run } from '../support/cli.js';
import { defineKind, fill, refTo } from '../support/contents.js';
import { cleanUp, disruptorOn, journalOf, openJournal } from '../support/disruptor.js';
import { needs } from '../support/needs.js';
import { workload } from '../support/played-operator.js';
import { QUICK, savedSpecs, scripts } from '../support/scripts.js';
import { CONFIRM, soon, testLab } from '../support/test-lab.js';

const casePath = (name) => fileURLToPath(new URL(`../cases/${name}`, import.meta.url));
const caseFile = (name) => readFileSync(casePath(name), 'utf8');
const claims = resource('v1', 'PersistentVolumeClaim');
const replicaSets = resource('apps/v1', 'ReplicaSet');
const CASES = load(caseFile('side-effects/cases.yaml'));

let lab;
let controllers;
before(async () => {
  lab = await testLab({ topology: 'single' });
  // The plain lab leaves these two out.
  const { 'kube-controller-manager': controllerManager } = await locateBinaries();
  const flags = ['--secure-port=0', '--leader-elect=false', '--controllers=endpoints-controller,job-controller'];
  controllers = spawn(controllerManager, [`--kubeconfig=${lab.file}`, ...flags], { stdio: 'ignore' });
});
after(async () => {
  controllers?.kill('SIGKILL');
  await lab.stop();
});

/** Creates an object once its kind is served, with its status. Returns a reference to it. */
async function make({ status, ...object }, namespace = object.metadata.namespace) {
  const kind = resourceOf(object.apiVersion, object.kind);
  const ref = { resource: kind, namespace, name: object.metadata.name };
  await soon(() => lab.client.create(kind, { ...object, metadata: { ...object.metadata, namespace } }));
  if (status) await lab.client.patch(ref, { status }, { subresource: 'status' });
  return ref;
}

async function makeCase(file) {
  const refs = [];
  for (const object of loadAll(caseFile(file))) refs.push(await make(object));
  return refs.at(-1);
}

async function ownedBy(ref) {
  const { apiVersion, kind, metadata } = await lab.client.get(ref);
  return [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
}

async function assertRefused(action, why) {
  const { disruptor, writes } = disruptorOn(lab);
  await assert.rejects(disruptor.perform(action), why);
  assert.deepEqual([writes, await journalOf(lab)], [[], []]);
}

describe('single steps', () => {
  before(async () => {
    await openJournal(lab);
    await fill(lab.client, 'here', []);
  });

  test('a transition rule guards only the fields that it names', async () => {
    const ref = await makeCase('outside/unrelated-rule.yaml');
    const { metadata, spec } = await lab.client.get(ref);
    const patching = (annotation) => ({ verb: 'patch', ref, patch: JSON.parse(metadata.annotations[annotation]) });
    await soon(async () =>
      assert.match(await lab.client.text('GET', '/openapi/v3/apis/told.example.test/v1'), /Locked/),
    );
    await assertRefused(patching('one-way'), /spec\.store\.mode back, by the rule/);
    assert.ok((await disruptorOn(lab).disruptor.perform(patching('undoable'))).receipt.changed);
    await cleanUp(lab);
    assert.deepEqual((await lab.client.get(ref)).spec, spec);
  });

  test('an ImageStream with a pushed tag is not deleted, and a status that is a record comes back', async () => {
    await assertRefused({ verb: 'delete', ref: await makeCase('outside/pushed-image.yaml') }, /pushed as latest/);

    const imported = { apiVersion: 'image.openshift.io/v1', kind: 'ImageStream', metadata: { name: 'imported' } };
    const status = { tags: [{ tag: 'v1', items: [{ image: 'sha256:bbbb' }] }] };
    const ref = await make({ ...imported, spec: { tags: [{ name: 'v1', from: { name: 'x' } }] }, status }, 'here');
    await disruptorOn(lab).disruptor.perform({ verb: 'delete', ref });
    await cleanUp(lab);
    assert.deepEqual((await lab.client.get(ref)).status, status);
  });

  test('whatever keeps machines or claims is not scaled down', async () => {
    await defineKind(lab.client, 'MachineSet', { group: 'machine.openshift.io' });
    await defineKind(lab.client, 'Database');
    const spec = { replicas: 2 };
    const set = { apiVersion: 'machine.openshift.io/v1', kind: 'MachineSet', metadata: { name: 'workers' }, spec };
    const patch = { spec: { replicas: 1 } };
    await assertRefused({ verb: 'patch', ref: await make(set, 'here'), patch }, /machines are deleted/);

    const ref = await make({ apiVersion: 'example.com/v1', kind: 'Database', metadata: { name: 'db' }, spec }, 'here');
    await disruptorOn(lab).disruptor.perform({ verb: 'patch', ref, patch });
    await cleanUp(lab);
    const [{ spec: claim }] = CASES['scaled-down'].objects[0].spec.volumeClaimTemplates;
    const metadata = { name: 'db-2', namespace: 'here', ownerReferences: await ownedBy(ref) };
    await lab.client.create(claims, { metadata, spec: claim });
    await assertRefused({ verb: 'patch', ref, patch }, /may then delete PersistentVolumeClaim here\/db-2/);
  });

  test('the claims of a StatefulSet that was scaled up are named', async () => {
    const [{ spec, ...set }] = CASES['scaled-down'].objects;
    const ref = await make({ ...set, spec: { ...spec, persistentVolumeClaimRetentionPolicy: undefined } }, 'here');
    const { disruptor } = disruptorOn(lab);
    await disruptor.perform({ verb: 'patch', ref, patch: { spec: { replicas: 2 } } });
    assert.match(disruptor.lasting[0].note, /stay: data-db-1$/);
    await cleanUp(lab);
  });

  test('a taint that would evict a pod without a controller is refused', async () => {
    const { spec } = workload('bare').template;
    await soon(() =>
      lab.client.create(pods, {
        metadata: { name: 'bare', namespace: 'here' },
        spec: { ...spec, nodeName: 'master-0' },
      }),
    );
    const patch = { spec: { taints: [{ key: 'test', effect: 'NoExecute' }] } };
    await assertRefused({ verb: 'patch', ref: { resource: nodes, name: 'master-0' }, patch }, /evicts Pod here\/bare/);
  });

  test('the pods whose tokens go with their account are named', async () => {
    await soon(async () => {
      const { status } = await lab.client.get({ resource: pods, namespace: 'here', name: 'bare' });
      assert.equal(status.phase, 'Running');
    });
    const { disruptor } = disruptorOn(lab);
    const ref = { resource: resource('v1', 'ServiceAccount'), namespace: 'here', name: 'default' };
    await disruptor.perform({ verb: 'delete', ref });
    assert.match(disruptor.lasting[0].note, /voided the tokens .*: bare/);
    await cleanUp(lab);
  });

  test("a deleted Deployment comes back with its rollout's history", async () => {
    await fill(lab.client, 'history', [{ kind: 'Deployment', metadata: { name: 'app' }, spec: workload('app') }]);
    const ref = refTo('history', 'Deployment', 'app');
    const images = async () =>
      (await lab.client.list({ resource: replicaSets, namespace: 'history' })).items
        .map(({ spec }) => `${spec.template.spec.containers[0].image} ${spec.replicas}`)
        .sort((a, b) => a.localeCompare(b));
    const rolledOut = (expected) => soon(async () => assert.deepEqual(await images(), expected));
    await rolledOut(['app 1']);
    await lab.client.patch(ref, [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'next' }]);
    await rolledOut(['app 0', 'next 1']);
    await disruptorOn(lab).disruptor.perform({ verb: 'delete', ref });
    await rolledOut([]);
    const repaired = (await cleanUp(lab)).filter(({ outcome }) => outcome !== 'reset');
    assert.deepEqual(
      repaired.map((each) => each.ref.name),
      ['app'],
    );
    await rolledOut(['app 0', 'next 1']);
  });

  test('nothing is created that would take over an existing object, unless that is our own', async () => {
    const { template, selector } = workload('stray');
    const [service, endpoints] = CASES['service-deleted'].objects;
    const creating = ({ metadata: { name }, ...object }) => ({
      verb: 'create',
      ref: { resource: resourceOf(object.apiVersion, object.kind), namespace: 'here', name },
      object: { ...object, metadata: { name, namespace: 'here' } },
    });
    await make(
      { apiVersion: 'v1', kind: 'Pod', ...template, metadata: { ...template.metadata, name: 'stray' } },
      'here',
    );
    const set = { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata: { name: 'set' } };
    const matchExpressions = Object.keys(selector.matchLabels).map((key) => ({ key, operator: 'Exists' }));
    for (const each of [selector, { matchExpressions }])
      await assertRefused(creating({ ...set, spec: { selector: each, template } }), /take over Pod here\/stray/);

    const size = { storage: '1Gi' };
    const terms = { accessModes: ['ReadWriteOnce'], storageClassName: 'by-hand' };
    const volume = { ...terms, capacity: size, nfs: { server: 'nfs.example.test', path: '/' } };
    await make({ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'free' }, spec: volume });
    const claim = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'new' } };
    await assertRefused(creating({ ...claim, spec: { ...terms, resources: { requests: size } } }), /Volume free/);

    const { disruptor } = disruptorOn(lab);
    for (const object of [endpoints, service])
      await disruptor.perform(creating({ ...object, metadata: { name: 'ours' } }));
    await cleanUp(lab);
    await make(endpoints, 'here');
    await assertRefused(creating(service), /take over Endpoints here\/db/);
  });

  test('a rollout that the undo starts is awaited, or else named', async () => {
    const deployments = ['quick', 'slow'].map((name) => ({
      kind: 'Deployment',
      metadata: { name },
      spec: workload(name),
    }));
    await fill(lab.client, 'rolls', deployments);
    const { disruptor } = disruptorOn(lab);
    const refs = deployments.map(({ metadata }) => refTo('rolls', 'Deployment', metadata.name));
    const patch = { spec: { template: { metadata: { annotations: { rolled: 'once' } } } } };
    for (const ref of refs) await disruptor.perform({ verb: 'patch', ref, patch });
    await soon(async () => {
      const list = await lab.client.list({ resource: replicaSets, namespace: 'rolls' });
      assert.deepEqual(
        list.items.map(({ status }) => status.replicas).sort((a, b) => a - b),
        [0, 0, 1, 1],
      );
    });
    await lab.client.patch(refs[1], { spec: { minReadySeconds: 3600, progressDeadlineSeconds: 7200 } });
    const undone = await cleanUp(lab);
    const awaited = (name, within) => {
      const wait = { client: lab.client, within, signal: new AbortController().signal, waiting() {} };
      return awaitUndoRollouts(
        undone.filter(({ ref }) => ref.name === name),
        [],
        wait,
      );
    };
    assert.match((await awaited('slow', 0))[0].warning, /rollout of Deployment rolls\/slow, which had not finished/);
    assert.ok((await awaited('quick', 120_000)).every(({ warning }) => !warning));
    const { status } = await lab.client.get(refs[0]);
    assert.equal(status.updatedReplicas, status.replicas);
  });

  test('a dependent that appeared a moment ago is backed up', async () => {
    const maps = ['first', 'owner'].map((name) => ({ kind: 'ConfigMap', metadata: { name } }));
    await fill(lab.client, 'fresh', [...maps, { kind: 'Secret', metadata: { name: 's' }, stringData: { key: 'x' } }]);
    const [owner, secret] = [refTo('fresh', 'ConfigMap', 'owner'), refTo('fresh', 'Secret', 's')];
    const { disruptor } = disruptorOn(lab);
    await disruptor.perform({ verb: 'delete', ref: refTo('fresh', 'ConfigMap', 'first') });
    await lab.client.patch(secret, { metadata: { ownerReferences: await ownedBy(owner) } });
    await disruptor.perform({ verb: 'delete', ref: owner });
    await soon(async () => assert.equal(await lab.client.get(secret), undefined));
    await cleanUp(lab);
    assert.deepEqual((await lab.client.get(secret)).data, { key: btoa('x') });
  });

  test('a pull Secret from before 4.16 is left to the cluster', async () => {
    const ref = await make(load(caseFile('outside/legacy-pull-secret.yaml')), 'here');
    const { disruptor } = disruptorOn(lab);
    assert.ok((await disruptor.perform({ verb: 'delete', ref })).receipt.changed);
    assert.deepEqual([await journalOf(lab), disruptor.lasting], [[], []]);
  });

  after(() => lab.client.delete({ resource: namespaces, name: 'ocp-recovery-journal' }));
});

describe('whole runs', needs('oc'), () => {
  const live = (args) => run([...args, ...lab.flags, ...CONFIRM, '--keep-going']);
  const DEBUG_JOB = JSON.stringify({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'on-node', namespace: 'here' },
    spec: { template: { spec: { ...workload('x').template.spec, hostPID: true, restartPolicy: 'Never' } } },
  });
  const withExec = (rest = '') =>
    scripts({ host: `# disturbs: network\necho '${DEBUG_JOB}' | oc create -f -\n${rest}` });

  test('the scripts of side-effects lose nothing, and a namespace that undo removed is gone', async () => {
    for (const [namespace, { objects }] of Object.entries(CASES)) {
      await fill(lab.client, namespace, []);
      for (const object of objects) await make(object, namespace);
    }
    const claim = { resource: claims, namespace: 'scaled-down', name: 'data-db-0' };
    const uid = await soon(async () => (await lab.client.get(claim)).metadata.uid);
    const endpoints = { resource: resourceOf('v1', 'Endpoints'), namespace: 'service-deleted', name: 'db' };
    const { subsets, metadata } = await lab.client.get(endpoints);
    const quick = (id) => [id, caseFile(`side-effects/${id}.sh`).replace('sleep 10', '')];
    const sources = {
      ...Object.fromEntries(Object.keys(CASES).map(quick)),
      'makes-namespace': '# disturbs: network\noc create namespace brief\noc create configmap map -n brief',
      'namespace-is-free': `# disturbs: network\noc create namespace brief`,
    };
    const { of } = await live([...scripts(sources), ...QUICK]);

    assert.match(of['scaled-down'].reason, /whenScaled: Delete/);
    assert.equal((await lab.client.get(claim)).metadata.uid, uid);
    const restored = await lab.client.get(endpoints);
    assert.deepEqual([restored.subsets, restored.metadata.uid === metadata.uid], [subsets, false]);
    assert.ok(of['job-created'].steps.some(({ title }) => title === 'Removed Job job-created/load'));
    await soon(async () =>
      assert.deepEqual((await lab.client.list({ resource: pods, namespace: 'job-created' })).items, []),
    );
    assert.ok(of['namespace-is-free'].steps.some(({ title }) => title === 'Removed Namespace brief'));
    assert.equal(await lab.client.get({ resource: namespaces, name: 'brief' }), undefined);
  });

  test('a pod that reaches its node needs --allow-exec, in a script and in its saved spec', async () => {
    const refused = await live([...withExec(), ...QUICK]);
    assert.match(refused.of.host.reason, /add: --allow-exec/);
    assert.equal(refused.of.host.cleanup, 'clean');

    const encrypt = `oc patch apiserver cluster --type=merge -p '{"spec":{"encryption":{"type":"aescbc"}}}' || true`;
    const allowed = await live([...withExec(encrypt), ...QUICK, '--allow-exec']);
    const { cleanup, cleanupNotes, tags, reason } = allowed.of.host;
    assert.match(reason, /add: --irreversible/);
    assert.deepEqual([cleanup, tags.includes('exec'), tags.includes('reversible')], ['partial', true, false]);
    assert.match(cleanupNotes.join(), /Job here\/on-node/);

    const saved = (await live([...savedSpecs(allowed), ...QUICK])).of.host;
    assert.deepEqual([saved.verdict, saved.tags.includes('reversible')], ['blocked', false]);
    assert.match(saved.reason, /add: --allow-exec/);
  });

  test("a refusal that depends on the cluster's state blocks only its own scenario, and what stays is named", async () => {
    const held = { kind: 'ConfigMap', metadata: { name: 'held', finalizers: ['example.com/keep'] } };
    await fill(lab.client, 'state', [held, { kind: 'ConfigMap', metadata: { name: 'plain' } }]);
    const spec = `
scenario('wipes', { title: 'wipes' }, ({ cluster, disrupt }) => disrupt.deleteAll(cluster.namespace('state').configMaps));
scenario('freezes', { title: 'freezes', irreversible: 'It stays immutable.' }, ({ cluster, disrupt }) =>
  disrupt.patch(cluster.namespace('state').configMap('plain'), { immutable: true }, { irreversible: true }));`;
    const deadlines = { preflightQuiet: '0s', quiet: '200ms' };
    const { of, code } = await live(['wipes', 'freezes', '--irreversible', ...configWith({ spec, deadlines })]);
    assert.deepEqual([code, of.wipes.verdict, of.freezes.cleanup], [3, 'blocked', 'partial']);
    assert.match(of.wipes.reason, /example\.com\/keep/);
    assert.match(of.freezes.stays.join(), /ConfigMap state\/plain is irreversible/);
  });
});
