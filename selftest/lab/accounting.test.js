// Scripts and specs against an operator that repairs well, late, briefly or never. See "Accounting for faults" in the docs.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { load } from 'js-yaml';
import { configMaps, deployments, namespaces, pods, resource } from '../../dist/core/kube/resources.js';
import { check, configWith, run } from '../support/cli.js';
import { needs, ROOT } from '../support/needs.js';
import { playedOperator, workload } from '../support/played-operator.js';
import { project } from '../support/scripts.js';
import { CONFIRM, soon, testLab } from '../support/test-lab.js';

const caseFile = (name) => readFileSync(join(ROOT, 'selftest/cases', name), 'utf8');
const CASES = load(caseFile('script-truth/cases.yaml'));
const GOOD = { url: 'https://good:2379' };
const AS_STORE = { query: { fieldManager: 'store-operator' } };
const map = (name, operator, manager) => ({
  object: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: GOOD },
  operator,
  manager,
});
const spec = (id, body) => `import { expect, scenario } from 'ocp-recovery';
scenario('${id}', { title: '${id}' }, async ({ cluster, disrupt }) => {
  const store = cluster.operator('store');
  const map = store.configMap('${id}');
  ${body}
});`;

/** More cases of each kind: the steps, the objects, the verdict, and words of its reason. */
const MORE = {
  'asserts-nothing.spec.ts': ['await disrupt.delete(map);', map('asserts-nothing', 'repairs'), 'passed', /recovered/],
  'hides-strings.spec.ts': [
    "const password = 'hunter2';\nawait disrupt.delete(map);",
    map('hides-strings'),
    'failed',
    /it is missing/,
  ],
  'added-key.sh': ['oc set data configmap/added-key -n openshift-store stray=1', map('added-key'), 'failed', /stray/],
  'declared.spec.ts': [
    'await disrupt.delete(map); await expect(map).toStay(); await expect(store).toSettle();',
    map('declared', undefined, 'installer'),
    'passed',
    /held/,
  ],
  'only-declared.spec.ts': [
    'await disrupt.delete(map); await expect(map).toStay();',
    map('only-declared', undefined, 'installer'),
    'inconclusive',
    /nothing was seen to react/,
  ],
  'does-not-stay.spec.ts': [
    "await expect(map).toStay(); await disrupt.patch(map, { data: { url: 'mine' } }); await expect(store).toSettle();",
    map('does-not-stay', 'repairs'),
    'failed',
    /expected to stay/,
  ],
  'given-longer.spec.ts': [
    "await disrupt.delete(map); await expect(map).toBeRecreated({ within: '1m' });",
    map('given-longer', 'repairs after 6 s'),
    'passed',
    /recovered/,
  ],
  'was-available.spec.ts': [
    `const app = cluster.namespace('plain').deployment('app');
    await disrupt.patch(app, { spec: { replicas: 0 } });
    await expect(app).toHaveCondition('Available');`,
    undefined,
    'inconclusive',
    /true all along/,
  ],
  'pod-returns.sh': ['oc delete pod -l app=web -n openshift-store', undefined, 'passed', /Pod \S+ recovered/],
};
const OBJECTS = [
  ...Object.values(CASES).flatMap(({ objects }) => objects),
  ...Object.values(MORE).flatMap(([, object]) => object ?? []),
];

/** Whether the operator, which has seen the object wrong for `wrongFor` ms, repairs it now. */
function repairsNow(behaviour = '', wrongFor) {
  return behaviour.startsWith('repairs') && wrongFor >= 1000 * Number(/after (\d+) s/.exec(behaviour)?.[1] ?? 0);
}

const [wrongSince, breaksAt] = [new Map(), new Map()];
const store = playedOperator('store', async ({ client, namespace, isReady }) => {
  if (!isReady) return;
  const { items } = await client.list({ resource: configMaps, namespace });
  for (const { object, operator } of OBJECTS.filter((each) => each.operator)) {
    const { name } = object.metadata;
    const ref = { resource: configMaps, namespace, name };
    const now = items.find(({ metadata }) => metadata.name === name);
    if (breaksAt.has(name)) {
      if (Date.now() < breaksAt.get(name)) continue;
      breaksAt.set(name, Infinity);
      await client.patch(ref, { data: { url: 'broken' } }, AS_STORE);
    } else if (now?.data.url === GOOD.url) wrongSince.delete(name);
    else {
      wrongSince.set(name, wrongSince.get(name) ?? Date.now());
      if (!repairsNow(operator, Date.now() - wrongSince.get(name))) continue;
      if (now) await client.patch(ref, { data: GOOD }, AS_STORE);
      else await client.create(configMaps, { ...object, metadata: { name, namespace } }, AS_STORE);
      if (operator === 'repairs for 10 s') breaksAt.set(name, Date.now() + 10_000);
    }
  }
});

/** It recreates its ConfigMap, and rolls out for longer than the quiet period. Soon after that it turns Degraded. */
const slow = playedOperator('slow', async (played) => {
  const { client, namespace, isReady } = played;
  const settings = { resource: configMaps, namespace, name: 'settings' };
  const setProgressing = (status) =>
    client.patch(
      { resource: resource('config.openshift.io/v1', 'ClusterOperator'), name: 'slow' },
      {
        status: {
          conditions: [
            ['Available', 'True'],
            ['Progressing', status],
          ].map(([type, value]) => ({ type, status: value, lastTransitionTime: new Date().toISOString() })),
        },
      },
      { subresource: 'status' },
    );
  const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  if (!isReady || (await client.get(settings))) return;
  await setProgressing('True');
  await client.create(
    configMaps,
    { metadata: { name: 'settings', namespace }, data: GOOD },
    { query: { fieldManager: 'slow-operator' } },
  );
  await wait(9000);
  await setProgressing('False');
  await wait(1500);
  await played.report(true, 'the new pods cannot serve');
});

let lab;
before(async () => {
  lab = await testLab({ topology: 'single', programs: { ...store.programs, ...slow.programs } });
  const { client } = lab;
  await Promise.all([store.install(lab), slow.install(lab)]);
  const make = ({ object, manager = 'store-operator' }, namespace = store.namespace) =>
    client.create(
      resource(object.apiVersion, object.kind),
      { ...object, metadata: { ...object.metadata, namespace } },
      { query: { fieldManager: manager } },
    );
  const app = (name) => ({
    object: { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec: workload(name) },
  });
  for (const name of ['plain', 'quiet-before-fault']) await client.create(namespaces, { metadata: { name } });
  for (const object of [...OBJECTS, app('web')]) await soon(() => make(object));
  await make({ ...app('app'), manager: 'installer' }, 'plain');
  await make(map('map', undefined, 'installer'), 'quiet-before-fault');
  await make(map('settings', undefined, 'slow-operator'), slow.namespace);
  await soon(async () => {
    const { status } = await client.get({ resource: deployments, namespace: 'plain', name: 'app' });
    assert.equal(status.availableReplicas, 1);
    const { items } = await client.list({ resource: pods, namespace: store.namespace });
    assert.ok(items.length === 3 && items.every(({ status: { phase } }) => phase === 'Running'));
  });
  store.isReady = slow.isReady = true;
});
after(() => lab?.stop());

function runFiles(files, deadlines, ...flags) {
  const config = configWith({ deadlines: { preflightQuiet: '0s', stillness: '1s', relapse: '1s', ...deadlines } });
  return run([...Object.values(project(files)), '--keep-going', ...flags, ...lab.flags, ...CONFIRM, ...config]);
}

describe('each fault is accounted for', needs('oc', 'jq'), () => {
  let ended;
  before(async () => {
    const names = readdirSync(join(ROOT, 'selftest/cases/script-truth')).filter((name) => name !== 'cases.yaml');
    const more = Object.entries(MORE).map(([name, [steps]]) => [
      name,
      name.endsWith('.sh') ? steps : spec(name.split('.')[0], steps),
    ]);
    const files = [...names.map((name) => [name, caseFile(`script-truth/${name}`)]), ...more];
    files.push(['before-the-fault.spec.ts', caseFile('before-the-fault.spec.ts')]);
    ended = await runFiles(Object.fromEntries(files), { quiet: '2s', heal: '5s', resync: '5s', podStart: '12s' });
  });

  const RIGHT = { ...CASES, 'quiet-before-fault': { right: ['inconclusive'] }, control: { right: ['passed'] } };
  for (const [id, { right }] of Object.entries(RIGHT))
    test(`${id} is ${right.join(' or ')}`, () => assert.ok(right.includes(ended.of[id].verdict), ended.of[id].reason));

  for (const [name, [, , verdict, reason]] of Object.entries(MORE))
    test(`${name} gets its verdict and its reason`, () => {
      const result = ended.of[name.split('.')[0]];
      assert.equal(result.verdict, verdict, result.reason);
      assert.match(result.reason, reason);
    });

  test('a script that waits in vain is stopped at the deadline of its damage, and not at its own limit', () => {
    assert.deepEqual(
      ended.of['until-back'].faults.map(({ kind, outcome }) => [kind, outcome]),
      [['damage', 'failed']],
    );
  });

  test('damage that nobody is known to owe is a doubt, whose reason says how to settle it', () => {
    assert.equal(ended.of['other-manager'].verdict, 'inconclusive');
    assert.match(ended.of['other-manager'].reason, /toHeal\(\) or toStay\(\)/);
  });

  test('a failure has its lines of the spec, without the strings that the report lacks, and its object', () => {
    const { source, object } = ended.of['hides-strings'].failure;
    assert.match(source.lines.join('\n'), /password = '…';\s+await disrupt.delete\(map\)/);
    assert.deepEqual([source.file, source.line, object.after], ['hides-strings.spec.ts', 6, undefined]);
    assert.match(object.before, /name: hides-strings/);
  });

  test('a pass has its recovery time', () => {
    const { recoveryMs, faults } = ended.of['given-longer'];
    assert.ok(recoveryMs >= faults[0].ms && faults[0].ms >= 6000);
  });

  test('`check` gives each recording the verdict of its run', async () => {
    for (const id of ['sound', 'only-settles', 'other-manager', 'relapses', 'was-available', 'does-not-stay']) {
      const { verdict, reason, recording } = ended.of[id];
      const { report } = await check([join(ended.out, recording)]);
      assert.deepEqual([report.verdict, report.reason], [verdict, reason], id);
    }
  });
});

describe('steps that the gateway cannot see into', needs('oc'), () => {
  let ended;
  before(async () => {
    const names = ['node-command.sh', 'only-looks.sh', 'late-trouble.sh'];
    const files = Object.fromEntries(names.map((name) => [name, caseFile(`node-steps/${name}`)]));
    ended = await runFiles(files, { quiet: '6s', degraded: '1s' }, '--irreversible');
  });

  for (const id of ['node-command', 'only-looks'])
    test(`${id} shows no symptom, and is inconclusive`, () => {
      assert.equal(ended.of[id].verdict, 'inconclusive', ended.of[id].reason);
      assert.deepEqual(
        ended.of[id].faults.map(({ kind, outcome }) => [kind, outcome]),
        [['opaque', 'open']],
      );
    });

  test('a rollout uses up none of the quiet period', () => {
    assert.equal(ended.of['late-trouble'].verdict, 'failed', ended.of['late-trouble'].reason);
    assert.match(ended.of['late-trouble'].reason, /cannot serve/);
  });
});
