import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { load } from 'js-yaml';
import { assertExit, cli, configWith, run } from '../support/cli.js';
import { contentsOf, fill, refTo } from '../support/contents.js';
import { outputsOf } from '../support/leaks.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

const caseFile = (name) => readFileSync(new URL(`../cases/${name}`, import.meta.url), 'utf8');
const DEADLINES = { quiet: '200ms', preflightQuiet: '0s', recreate: '500ms', leaderTakeover: '1s' };
const PASSWORD = 'swordfish-in-env';
const LONG = `a: ${'long '.repeat(500)}\nmode: one\n`;

const MORE_OBJECTS = [
  { kind: 'ConfigMap', metadata: { name: 'long' }, data: { key: LONG } },
  { kind: 'Secret', metadata: { name: 'other' }, stringData: { extra: 'a second secret' } },
  {
    kind: 'Job',
    metadata: { name: 'job' },
    spec: {
      suspend: true,
      template: {
        spec: {
          restartPolicy: 'Never',
          containers: [{ name: 'c', image: 'c', env: [{ name: 'LOGIN', value: PASSWORD }] }],
        },
      },
    },
  },
];

/** More cases of each kind. They share one namespace, which undo puts back after each. */
const MORE = `
const more = (id, body, options = {}) =>
  scenario(id, { title: id, ...options }, ({ cluster, disrupt }) => {
    const here = cluster.namespace('more');
    const job = cluster.object({ apiVersion: 'batch/v1', kind: 'Job', namespace: 'more', name: 'job' });
    const spoil = () => disrupt.patch(here.configMap('map'), { data: { key: 'bad' } });
    return body({ cluster, disrupt, here, job, spoil, map: here.configMap('map') });
  });
const isThere = ({ metadata }) => Boolean(metadata.name);

more('stuck-terminating', async ({ cluster, disrupt }) => {
  const held = cluster.namespace('default').configMap('held');
  await disrupt.create(held, { metadata: { finalizers: ['example.test/stays'] }, data: { key: 'good' } });
  await disrupt.delete(held, { irreversible: true });
  await expect(held).toHaveValue('key');
}, { irreversible: 'It is deleted.' });
more('awaited-too-late', async ({ spoil, map }) => {
  const write = spoil();
  await expect(map).eventually('to be good', ({ data }) => data.key === 'good');
  await write;
});
more('met-but-not-awaited', async ({ spoil, map }) => {
  await spoil();
  await expect(map).toHaveValue('key');
  [map].forEach(async (each) => await expect(each).toHaveValue('key'));
});
more('read-not-awaited', async ({ spoil, here }) => {
  await spoil();
  expect(here.configMap('absent').exists()).toBeTruthy();
});
more('filter-for-a-test', async ({ spoil, here }) => {
  await spoil();
  await expect(here.configMaps).eventually('to be good', (all) => all.filter(({ data }) => data?.key === 'nonesuch'));
});
more('none-of-none', async ({ cluster, disrupt }) => {
  const maps = cluster.objects({ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'more', labels: { set: 'a' } });
  await disrupt.deleteAll(maps);
  await expect(maps).eventually('to have no bad one', (all) => !all.some(({ data }) => data.key === 'bad'));
});
more('namespace-mistyped', async ({ cluster, spoil }) => {
  await spoil();
  await expect(cluster.namespace('mroe').pods).eventually('to be gone', (pods) => pods.length === 0);
});
more('gone-mistyped', async ({ disrupt, here, map }) => {
  await disrupt.delete(map);
  await expect(here.configMap('mab')).toBeGone();
});
more('kind-mistyped', ({ cluster }) => cluster.object({ apiVersion: 'v1', kind: 'Configmap', namespace: 'more', name: 'map' }).read());
more('matcher-on-a-handle', async ({ spoil, map }) => {
  await spoil();
  await expect(map).toBeTruthy();
});
more('loop-changes-nothing', async ({ disrupt, map }) => {
  await disrupt.repeat(() => disrupt.patch(map, { data: { key: 'good' } }), { times: 2 });
  await expect(map).toHaveValue('key');
});
more('restored-untouched', async ({ spoil, here }) => {
  await spoil();
  await expect(here.configMap('long')).toBeRestored();
});
more('restored-by-ourselves', async ({ disrupt, map }) => {
  await disrupt.delete(map);
  await disrupt.undo(map);
  await expect(map).toBeRecreated();
});
more('prints-and-fails', async ({ spoil, here, job }) => {
  await spoil();
  const [found, secret] = [await job.read(), await here.secret('other').read()];
  console.log(JSON.stringify(found), atob(secret.data.extra), 'the end of what it printed');
  expect.soft(found.spec).toEqual({});
  await expect.soft(job).eventually('to log in otherwise', ({ spec }) => spec.template.spec.containers[0].env[0].value === 'x');
  expect(secret.data).toEqual({});
});

more('edits-a-long-value', async ({ disrupt, here }) => {
  const long = here.configMap('long');
  await disrupt.edit(long, '/data/key', (text) => text.replace('mode: one', 'mode: two'));
  await expect(long).eventually('to be whole', (now, before) => now.data.key === before.data.key.replace('one', 'two'));
});
more('copies-and-holds', async ({ disrupt, here, map }) => {
  await disrupt.copyData(here.secret('other'), here.secret('secret'));
  expect((await here.secret('secret').read()).data).toEqual((await here.secret('other').read()).data);
  await disrupt.hold(map, { data: { key: '' } });
  await expect(map).always('to be held', ({ immutable, data }) => immutable && data.key === '');
  await disrupt.undo(map);
  await expect(map).toHaveValue('key');
});
more('polls-and-extends', async ({ disrupt, spoil, map, here }) => {
  const own = expect.extend({ toSay: (object, word) => ({ pass: object.data.key === word, message: () => 'no' }) });
  await spoil();
  await own.poll(() => map.read()).toSay('bad');
  await disrupt.delete(here.configMap('long'));
  await expect(here.configMap('long')).toBeGone();
});
more('only-polls', async ({ spoil, map }) => {
  await spoil();
  await expect.poll(async () => (await map.read()).data.key).toBe('bad');
});
more('polls-a-quick-reaction', async ({ disrupt, here }) => {
  const published = here.configMap('kube-root-ca.crt');
  await disrupt.delete(published);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await expect.poll(() => published.exists()).toBe(true);
});
more('holds-of-another', async ({ spoil, here }) => {
  await spoil();
  await expect(here.configMap('long')).toChangeAtMost(0);
});
more('keeps-with-no-operator', async ({ cluster, spoil }) => {
  await spoil();
  await expect(cluster).toKeep();
});
more('heals-with-no-fault', async ({ spoil, here }) => {
  await spoil();
  await expect(here.configMap('long')).toHeal();
});
more('rolls-a-revision', async ({ cluster, disrupt }) => {
  const operator = cluster.operator('kube-controller-manager');
  await disrupt.patch(operator.config, { spec: { forceRedeploymentReason: cluster.runId } });
  await expect(operator).toRollOutNewRevision();
  await expect(operator).toLog(/new revision \\d+ triggered/, { within: '15s' });
  await expect(operator.clusterOperator).toHaveCondition('Progressing', 'False', { within: '15s' });
});`;

const EXPECTED = {
  'command-edited': ['failed', /containers.0.command.0 is "sleep" \(it was "serve"\)/],
  'secret-compared-with-literal': ['failed', /data.key is redacted:\w+ \(it was redacted:\w+\)/],
  'long-value-searched': ['failed', /data.key is redacted:\w+ \(it was "good"\)/],
  'patch-changes-nothing': ['inconclusive', /changed nothing/],
  'every-one-of-none': ['failed', /a test of no objects proves nothing/],
  'absent-object-is-quiet': ['inconclusive', /mistyped has never existed/],
  'last-await-forgotten': ['failed', /toBeRecreated\(\) at own.spec.ts:\d+ was not awaited/],
  'write-not-awaited': ['failed', /patch\(\) at own.spec.ts:\d+ was not awaited/],
  'async-predicate': ['inconclusive', /Take "async" off it/],
  'assertion-in-repeat': ['failed', /data.key is "bad" \(it was "good"\)/],
  'operator-mistyped': ['inconclusive', /no operator "netwrok". Did you mean "network"/],
  'stuck-terminating': ['failed', /being deleted, and held by example.test\/stays/],
  'awaited-too-late': ['failed', /data.key is "bad"/],
  'met-but-not-awaited': ['inconclusive', /toHaveValue\(\) at own.spec.ts:\d+ was not awaited/],
  'read-not-awaited': ['inconclusive', /exists\(\) at own.spec.ts:\d+ was not awaited/],
  'filter-for-a-test': ['inconclusive', /must return true or false/],
  'none-of-none': ['failed', /a test of no objects proves nothing/],
  'namespace-mistyped': ['inconclusive', /never been any of the Pods in mroe/],
  'gone-mistyped': ['inconclusive', /Did you mean "map"/],
  'kind-mistyped': ['inconclusive', /Did you mean ConfigMap/],
  'matcher-on-a-handle': ['inconclusive', /no assertion "toBeTruthy"/],
  'loop-changes-nothing': ['inconclusive', /changed nothing/],
  'restored-untouched': ['inconclusive', /true all along/],
  'restored-by-ourselves': ['inconclusive', /by the scenario's own write/],
  'prints-and-fails': [
    'failed',
    /toEqual[^]*also +Expected Job more\/job to log in|toEqual[^]*also +expect\(received\)/,
  ],
  'status-lags': ['inconclusive', /true all along/],
  'own-undo-counts': ['inconclusive', /by the scenario's own write/],
  'garbage-is-a-value': ['inconclusive', /true all along/],
  'deleted-and-quiet': ['inconclusive', /only of what we left there ourselves/],
  'edits-a-long-value': ['inconclusive', /by the scenario's own write|true all along/],
  'copies-and-holds': ['inconclusive', /by the scenario's own write/],
  'polls-and-extends': ['inconclusive', /by the scenario's own write/],
  'only-polls': ['inconclusive', /true all along/],
  'polls-a-quick-reaction': ['passed', /recovered|reacted/],
  'holds-of-another': ['passed', /the cluster held/],
  'keeps-with-no-operator': ['inconclusive', /no operator|could not be judged/],
  'heals-with-no-fault': ['inconclusive', /left no fault/],
  'rolls-a-revision': ['passed', /reacted/],
};

let lab;
before(async () => (lab = await testLab()));
after(() => lab.stop());

const bodyOf = (name) => caseFile(name).replace(/^import .*$/m, '');
const cases = `${bodyOf('never-pass.spec.ts')}{${bodyOf('no-evidence.spec.ts')}}`;
const everyCase = load(caseFile('objects.yaml'))['every-case'];

describe('a scenario in which nothing recovers', () => {
  const ids = [...cases.matchAll(/^never\(\s*'([\w-]+)'/gm)].map(([, id]) => id);
  let ended, original;
  before(async () => {
    await Promise.all(ids.map((id) => fill(lab.client, id, everyCase)));
    await fill(lab.client, 'more', [...everyCase, ...MORE_OBJECTS]);
    original = await contentsOf(lab.client, 'more');
    const config = configWith({ spec: cases + MORE, deadlines: DEADLINES });
    ended = await run([
      ...Object.keys(EXPECTED),
      '--keep-going',
      '--irreversible',
      ...lab.flags,
      ...CONFIRM,
      ...config,
    ]);
  });

  for (const [id, [verdict, reason]] of Object.entries(EXPECTED)) {
    test(`${id} is ${verdict}`, () => {
      assert.equal(ended.of[id].verdict, verdict, ended.of[id].reason);
      assert.match(ended.of[id].reason, reason);
      if (verdict !== 'passed' && id !== 'keeps-with-no-operator') assert.match(ended.of[id].reason, /own.spec.ts:\d+/);
    });
  }

  test('points at the very line', () => {
    const line = cases.split('\n').findIndex((text) => text.includes('replica: 0')) + 2;
    assert.match(ended.of['patch-changes-nothing'].reason, new RegExp(`own.spec.ts:${line}$`));
  });

  test('publishes nothing of the real values that it printed and failed on', () => {
    assert.match(ended.output, /\[redacted\].*the end of what it printed/);
    for (const [name, text] of outputsOf(ended))
      for (const value of [PASSWORD, 'a second secret', btoa('a second secret')])
        assert.ok(!text.includes(value), `${name} holds ${value}`);
  });

  test('leaves its objects as they were', async () => {
    assert.deepEqual(await contentsOf(lab.client, 'more'), original);
    assert.equal((await lab.client.get(refTo('more', 'ConfigMap', 'long'))).data.key, LONG);
  });

  test('a dry run refuses an unknown matcher, with its line', async () => {
    for (const assertion of ['expect(cluster.controllerManager).toBeHappy()', 'expect(1).toBee(1)']) {
      const spec = `scenario('typo', { title: 'typo' }, async ({ cluster }) => {\nawait ${assertion};\n});`;
      const planned = await cli(['run', 'typo', '--dry-run', ...lab.flags, ...configWith({ spec })]);
      assertExit(planned, 2);
      assert.match(planned.stderr, /There is no (assertion|matcher) "toBe\w+".*own.spec.ts:3/);
    }
  });

  test('dead-operator-settles is failed', async () => {
    assert.deepEqual(
      ids.filter((id) => !(id in EXPECTED)),
      ['dead-operator-settles'],
    );
    const config = configWith({ spec: cases, deadlines: { leaderTakeover: '1s' } });
    const { verdict, reason } = (await run(['dead-operator-settles', ...lab.flags, ...CONFIRM, ...config])).of[
      'dead-operator-settles'
    ];
    assert.equal(verdict, 'failed', reason);
    assert.match(reason, /to settle .* it is not running/);
  });
});
