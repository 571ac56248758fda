import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { load } from 'js-yaml';
import { OURS } from '../../dist/core/faults/journal.js';
import { configMaps, resource, secrets } from '../../dist/core/kube/resources.js';
import { assertExit, cli, configWith, run } from '../support/cli.js';
import { contentsOf, fill, refTo } from '../support/contents.js';
import { cleanUp, disruptorOn, journalOf, openJournal } from '../support/disruptor.js';
import { WORLD } from '../support/random-steps.js';
import { CONFIRM, JOURNAL, JOURNAL_HOME, secret, soon, testLab } from '../support/test-lab.js';

const caseFile = (name) => readFileSync(new URL(`../cases/${name}`, import.meta.url), 'utf8');
const map = (name, data = { key: 'good' }) => ({ kind: 'ConfigMap', metadata: { name }, data });

let lab;
before(async () => (lab = await testLab({ topology: 'single' })));
after(() => lab.stop());

/** Fills a namespace. `assertUntouched` holds it against what it was then. */
async function place(namespace, objects) {
  await fill(lab.client, namespace, objects);
  const original = await contentsOf(lab.client, namespace);
  return {
    ref: (kind, name) => refTo(namespace, kind, name),
    assertUntouched: async () => assert.deepEqual(await contentsOf(lab.client, namespace), original),
  };
}

const restore = (...flags) => cli(['restore', ...lab.flags, ...CONFIRM, ...flags]);

test('each case of lose-nothing.spec.ts leaves its namespace as it was', async () => {
  const spec = caseFile('lose-nothing.spec.ts').replace(/^import .*$/m, '');
  const ids = [...spec.matchAll(/^undone\('([\w-]+)'/gm)].map(([, id]) => id);
  const objects = load(caseFile('objects.yaml'));
  const places = await Promise.all(ids.map((id) => place(id, [...objects['every-case'], ...(objects[id] ?? [])])));
  const ended = await run([...ids, ...lab.flags, ...CONFIRM, ...configWith({ spec, deadlines: { quiet: '200ms' } })]);
  assertExit(ended, 0);
  assert.deepEqual(
    ids.map((id) => ended.of[id].cleanup),
    ['clean', 'repaired', 'repaired', 'repaired', 'repaired'],
  );
  for (const { assertUntouched } of places) await assertUntouched();
});

test('300 deleted objects come back, in one line of the report', async () => {
  const many = Array.from({ length: 300 }, (_, index) => map(`map-${index}`));
  const { assertUntouched } = await place('many', many);
  const spec = `scenario('many', { title: 'deletes many' }, async ({ cluster, disrupt }) => {
    const here = cluster.namespace('many');
    await disrupt.deleteAll(here.configMaps, { title: 'Wipe' });
    await expect(cluster.namespace('default').configMap('kube-root-ca.crt')).always('to stay', () => true, { for: '1s' });
  });`;
  const ended = await run(['many', ...lab.flags, ...CONFIRM, ...configWith({ spec, deadlines: { quiet: '200ms' } })]);
  assertExit(ended, 0);
  assert.match(ended.of.many.cleanupNotes.join('\n'), /^Put 300 objects back from their backups: .* and 297 more$/);
  assert.equal(ended.of.many.steps.filter(({ kind }) => kind === 'cleanup').length, 1, ended.output);
  await assertUntouched();
});

describe('in mid-scenario', () => {
  before(() => openJournal(lab));

  test('our value leaves a list that someone else has edited, and theirs stays', async () => {
    const { ref } = await place('list', WORLD);
    const [app, containers] = [ref('Deployment', 'app'), '/spec/template/spec/containers'];
    const { disruptor } = disruptorOn(lab);
    const patch = [
      { op: 'replace', path: `${containers}/0/image`, value: 'bad' },
      { op: 'remove', path: `${containers}/1/args/0` },
    ];
    await disruptor.perform({ verb: 'patch', ref: app, patch });
    await lab.client.patch(app, [
      { op: 'replace', path: `${containers}/1/image`, value: 'theirs' },
      { op: 'add', path: `${containers}/0`, value: { name: 'new', image: 'new' } },
    ]);
    await disruptor.undo([app]);
    assert.deepEqual(
      (await lab.client.get(app)).spec.template.spec.containers.map(({ image, args }) => [image, args]),
      [
        ['new', undefined],
        ['main:1', ['--a', '--b']],
        ['theirs', ['--a', '--b']],
      ],
    );
  });

  test('a value that an operator has set between two patches is the one that comes back', async () => {
    const ref = (await place('between', [map('map')])).ref('ConfigMap', 'map');
    const { disruptor } = disruptorOn(lab);
    await disruptor.perform({ verb: 'patch', ref, patch: { data: { key: 'bad' } } });
    await lab.client.patch(ref, { data: { key: 'regenerated' } });
    await disruptor.perform({ verb: 'patch', ref, patch: { data: { key: 'bad' } } });
    await disruptor.undo([ref]);
    assert.equal((await lab.client.get(ref)).data.key, 'regenerated');
  });

  test('a repeated patch does not lose a key that has appeared since its first round', async () => {
    const ref = (await place('repeated', [map('map')])).ref('ConfigMap', 'map');
    const { disruptor, history } = disruptorOn(lab);
    await disruptor.perform({ verb: 'patch', ref, patch: { data: null } });
    const object = await lab.client.patch(ref, { data: { added: 'precious' } });
    history.view.observe({ t: 0, resource: ref.resource.id, type: 'MODIFIED', object });
    await disruptor.perform({ verb: 'patch', ref, patch: { data: null } });
    await disruptor.undo([ref]);
    assert.deepEqual((await lab.client.get(ref)).data, { key: 'good', added: 'precious' });
  });

  test('a held token is replaced, and filled by the token controller', async () => {
    const token = secret('localhost-recovery-client-token');
    const { disruptor } = disruptorOn(lab);
    await disruptor.perform({ verb: 'patch', hold: true, ref: token, patch: { data: { token: '' } } });
    await disruptor.undo([token]);
    const { data, immutable, metadata } = await lab.client.get(token);
    assert.deepEqual([Boolean(data.token), immutable, metadata.finalizers], [true, undefined, undefined]);
  });

  test('a Secret of 900 KB is patched, deleted and put back', async () => {
    const random = () => ({ key: randomBytes(900_000).toString('base64') });
    const { ref, assertUntouched } = await place('large', [
      { kind: 'Secret', metadata: { name: 's' }, data: random() },
    ]);
    const { disruptor } = disruptorOn(lab);
    await disruptor.perform({ verb: 'patch', ref: ref('Secret', 's'), patch: { data: random() } });
    await disruptor.perform({ verb: 'delete', ref: ref('Secret', 's') });
    await cleanUp(lab);
    await assertUntouched();
    assert.deepEqual(await journalOf(lab), []);
  });

  test('a receipt says whether anything was stored, and status is undone like the rest', async () => {
    const ref = (await place('status', WORLD)).ref('Service', 'app');
    const { disruptor, writes } = disruptorOn(lab);
    const { receipt: pruned } = await disruptor.perform({ verb: 'patch', ref, patch: { spec: { noSuchField: 1 } } });
    assert.deepEqual([pruned.changed, pruned.before.spec.selector, await journalOf(lab)], [false, { app: 'app' }, []]);

    const condition = {
      type: 'Bad',
      status: 'True',
      reason: 'Bad',
      message: '',
      lastTransitionTime: '2026-01-01T00:00:00Z',
    };
    const patch = { status: { conditions: [condition] } };
    assert.ok((await disruptor.perform({ verb: 'patch', ref, patch, subresource: 'status' })).receipt.changed);
    const [{ receipt, command }] = await disruptor.undo([ref]);
    const now = await lab.client.get(ref);
    assert.deepEqual([now.status.conditions, receipt.resourceVersion], [undefined, now.metadata.resourceVersion]);
    assert.match(command, /--subresource=status/);
    assert.deepEqual(writes, ['patch app', 'patch app', 'patch app']);
  });

  test('a hold withstands a repair, and leaves no finalizer', async () => {
    const { ref: refOf, assertUntouched } = await place('held', [map('map')]);
    const ref = refOf('ConfigMap', 'map');
    const { disruptor } = disruptorOn(lab);
    await disruptor.perform({ verb: 'patch', hold: true, ref, patch: { data: { key: '' } } });
    await assert.rejects(lab.client.patch(ref, { data: { key: 'good' } }), /immutable/);
    await lab.client.delete(ref);
    assert.equal((await lab.client.get(ref)).data.key, '');
    assert.deepEqual(
      (await disruptor.undo([ref])).map(({ outcome }) => outcome),
      ['reset', 'reset'],
    );
    await assertUntouched();

    await disruptor.perform({ verb: 'patch', hold: true, ref, patch: { data: { key: '' } }, irreversible: true });
    await cleanUp(lab);
    assert.equal(await lab.client.get(ref), undefined);
  });

  test('what has no undo is refused before any write', async () => {
    const { ref, assertUntouched } = await place('refused', WORLD);
    const { uid } = (await lab.client.get(ref('ConfigMap', 'uncle'))).metadata;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'uncle', uid }];
    await lab.client.create(resource('v1', 'PersistentVolumeClaim'), {
      metadata: { name: 'data', namespace: 'refused', ownerReferences },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    });
    const { disruptor, writes } = disruptorOn(lab);
    const patching = (kind, name, patch) => disruptor.perform({ verb: 'patch', ref: ref(kind, name), patch });
    const digest = 'redacted:0123456789ab';
    await assert.rejects(
      disruptor.perform({ verb: 'delete', ref: ref('ConfigMap', 'uncle') }),
      /takes PersistentVolumeClaim refused\/data along/,
    );
    await assert.rejects(patching('ConfigMap', 'anchor', { metadata: { ownerReferences } }), /garbage collector/);
    await assert.rejects(patching('ConfigMap', 'anchor', { data: { key: digest } }), /redacted value/);
    await assert.rejects(patching('Secret', 'shared', { data: { key: btoa(digest) } }), /redacted value/);
    assert.deepEqual([writes, await journalOf(lab)], [[], []]);
    await assertUntouched();
  });
});

/** As release 6ed750a stores one: in a ConfigMap, unless it holds a Secret's values. */
function plantOldEntry(number, entry) {
  const isSecret = entry.ref.resource.kind === 'Secret' && ['recreate', 'revert'].includes(entry.remedy);
  const json = JSON.stringify({ format: 1, ...entry });
  return lab.client.create(isSecret ? secrets : configMaps, {
    metadata: { name: `undo-0000${number}`, namespace: JOURNAL, labels: OURS },
    data: { 'entry.json': isSecret ? btoa(json) : json },
  });
}

test('a journal of format 1 is restored, and what cannot be is abandoned only when asked', async () => {
  const password = (name) => ({ kind: 'Secret', metadata: { name }, stringData: { key: 'good' } });
  const { ref, assertUntouched } = await place('old', [map('gone'), map('set'), password('gone'), password('set')]);
  await openJournal(lab);
  const token = secret('localhost-recovery-client-token');
  const { metadata, type } = await lab.client.patch(token, { immutable: true, data: { token: '' } });
  const account = 'kubernetes.io/service-account.name';
  const shell = {
    type,
    metadata: {
      name: metadata.name,
      namespace: metadata.namespace,
      annotations: { [account]: metadata.annotations[account] },
    },
  };
  const entries = [{ ref: token, remedy: 'token', uid: metadata.uid, shell }];
  for (const [kind, encode] of [
    ['ConfigMap', String],
    ['Secret', btoa],
  ]) {
    const gone = await lab.client.get(ref(kind, 'gone'));
    await lab.client.delete(ref(kind, 'gone'));
    const copy = { ...gone, metadata: { name: 'gone', namespace: 'old' } };
    const set = await lab.client.patch(ref(kind, 'set'), { data: { key: encode('bad') } });
    const fields = [{ path: ['data', 'key'], before: encode('good'), existing: 2, wrote: [encode('bad')] }];
    entries.push(
      { ref: ref(kind, 'gone'), remedy: 'recreate', uid: gone.metadata.uid, copy },
      { ref: ref(kind, 'set'), remedy: 'revert', uid: set.metadata.uid, fields },
    );
  }
  const annotations = { 'ocp-recovery/created-by': 'old-run' };
  await lab.client.create(configMaps, { metadata: { name: 'extra', namespace: 'old', annotations } });
  const homeless = { ...map('map'), metadata: { name: 'map', namespace: 'nowhere' } };
  entries.push(
    { ref: ref('ConfigMap', 'extra'), remedy: 'remove', run: 'old-run' },
    { ref: refTo('nowhere', 'ConfigMap', 'map'), remedy: 'recreate', uid: 'gone', copy: homeless },
  );
  await Promise.all(entries.map((entry, index) => plantOldEntry(index + 1, entry)));
  await lab.client.create(configMaps, {
    metadata: { name: 'undo-00009', namespace: JOURNAL },
    data: { 'entry.json': '{' },
  });

  const jammed = await restore();
  assertExit(jammed, 4);
  assert.match(jammed.stdout, /Could not undo the change to ConfigMap nowhere\/map[^]*--abandon/);
  await assertUntouched();
  const refilled = await lab.client.get(token);
  assert.deepEqual([Boolean(refilled.data.token), refilled.immutable], [true, undefined]);

  const abandoned = await restore('--abandon');
  assertExit(abandoned, 0);
  assert.match(abandoned.stdout, /Abandoned: .*ConfigMap nowhere\/map.*\n.*Abandoned: .*undo-00009 is not JSON/);
  await soon(async () => assert.equal(await lab.client.get(JOURNAL_HOME), undefined));
});

test('journals of formats 2 and 3 are restored, with their parts and field managers', async () => {
  const { ref, assertUntouched } = await place('older', [map('gone'), map('set')]);
  await openJournal(lab);
  const store = (name, text) =>
    lab.client.create(secrets, { metadata: { name, namespace: JOURNAL }, data: { 'entry.json': btoa(text) } });

  const gone = await lab.client.get(ref('ConfigMap', 'gone'));
  await lab.client.delete(ref('ConfigMap', 'gone'));
  const head = { format: 2, ref: ref('ConfigMap', 'gone'), remedy: 'recreate' };
  const copy = { ...gone, metadata: { name: 'gone', namespace: 'older' } };
  const whole = JSON.stringify({ ...head, uid: gone.metadata.uid, copy });
  await store('part-undo-00001-a', whole.slice(0, 100));
  await store('part-undo-00001-b', whole.slice(100));
  await store('undo-00001', JSON.stringify({ ...head, parts: ['part-undo-00001-a', 'part-undo-00001-b'] }));

  const set = ref('ConfigMap', 'set');
  const { uid, managedFields: managers } = (await lab.client.get(set)).metadata;
  await lab.client.patch(set, { data: { key: 'bad' } });
  const fields = [{ path: ['data', 'key'], before: 'good', existing: 2, wrote: ['bad'] }];
  await store('undo-00002', JSON.stringify({ format: 3, ref: set, remedy: 'revert', uid, managers, fields }));

  assertExit(await restore(), 0);
  await assertUntouched();
});
