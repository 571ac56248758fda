import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before, describe, test } from 'node:test';
import { configMaps, deployments, secrets, services } from '../../dist/core/kube/resources.js';
import { assertExit, cli, configWith, run } from '../support/cli.js';
import { announced } from '../support/dumps.js';
import { keeper } from '../support/keeper.js';
import { newKeyPair } from '../support/key-pair.js';
import { outputsOf } from '../support/leaks.js';
import { workload } from '../support/played-operator.js';
import { sweep } from '../support/sweep.js';
import { CONFIRM, soon, testLab } from '../support/test-lab.js';

const deadlines = {
  heal: '5s',
  nudge: '2s',
  stillness: '1s',
  quiet: '2s',
  preflightQuiet: '0s',
  recreate: '5s',
  settle: '8s',
  degraded: '3s',
  turnDegraded: '5s',
  leaderTakeover: '1s',
};
const map = (name, data = { url: 'https://good.example' }) => [configMaps, { metadata: { name }, data }];
const tlsData = ({ cert }, { key }) => ({ 'tls.crt': btoa(cert), 'tls.key': btoa(key) });
const [pair, other] = [await newKeyPair(), await newKeyPair()];
const tls = (name) => [secrets, { metadata: { name }, type: 'kubernetes.io/tls', data: tlsData(pair, pair) }];
const ports = [{ name: 'https', port: 443, targetPort: 1 }];

/** It makes each of its objects rightly at first, and after that as `repairs` says. A value that is there stays. */
function remaking(name, objects, repairs) {
  const played = keeper(name, objects);
  const made = new Set();
  played.repair = async (now, wanted) => {
    const id = wanted.metadata.name;
    if (now) return void made.add(id);
    return made.has(id) && id in repairs ? repairs[id](wanted) : wanted;
  };
  return played;
}

const wrong = remaking(
  'wrong',
  [
    [deployments, { metadata: { name: 'no-replicas' }, spec: { replicas: 1, ...workload('app') } }],
    [services, { metadata: { name: 'no-selector' }, spec: { selector: { app: 'app' }, ports } }],
    map('nil-url'),
    map('half', { one: '1', two: '2' }),
    map('generated'),
    tls('mismatched'),
    tls('renewed'),
  ],
  {
    'no-replicas': (wanted) => ({ ...wanted, spec: { ...wanted.spec, replicas: 0 } }),
    'no-selector': (wanted) => ({ ...wanted, spec: { ports } }),
    'nil-url': (wanted) => ({ ...wanted, data: { url: '<nil>' } }),
    half: (wanted) => ({ ...wanted, data: { one: '1' } }),
    generated: (wanted) => ({ ...wanted, data: { url: randomUUID() } }),
    mismatched: (wanted) => ({ ...wanted, data: tlsData(pair, other) }),
    renewed: (wanted) => ({ ...wanted, data: tlsData(other, other) }),
  },
);

/** It remakes `follower` only while it repairs `leader`, and breaks `relapsing` again 3 s after its repair. */
const lazy = remaking('lazy', [map('leader'), map('follower'), map('relapsing'), map('shared'), map('overwritten')], {
  leader: (wanted) => ((lazy.wokeAt = Date.now()), wanted),
  follower: (wanted) => (Date.now() - lazy.wokeAt < 1000 ? wanted : undefined),
  relapsing: (wanted) => {
    setTimeout(
      () =>
        void lazy.client.patch(
          { resource: configMaps, namespace: lazy.namespace, name: 'relapsing' },
          { data: { url: '' } },
        ),
      3000,
    );
    return wanted;
  },
});

/** The repair of `a-loops` starts a loop, and that of `b-restarts` ends the process and the loop. `c-wedges` leaves it Degraded until a restart. */
const PASSWORD = 'hunter2-hunter2';
const moody = keeper('moody', [
  map('a-loops'),
  map('b-restarts'),
  map('c-wedges'),
  map('d-heals'),
  [secrets, { metadata: { name: 'login' }, data: { password: btoa(PASSWORD) } }],
]);
moody.repair = (now, wanted, run) => {
  const { name } = wanted.metadata;
  if (!now && run.ticks > 0) {
    run[name] = true;
    if (name === 'b-restarts') throw new Error('it ends');
  }
  return moody.mend(now, wanted);
};
moody.afterSync = async (run) => {
  if (run['a-loops']) run.log(announced('RoleUpdated', `Updated Role/digger -n ${moody.namespace} because it changed`));
  if (run.reported !== Boolean(run['c-wedges']))
    await moody.report(
      (run.reported = Boolean(run['c-wedges'])),
      `cannot log in with ${PASSWORD} at https://me:s3cr3t-word@db`,
    );
};

const fussy = keeper('fussy', [map('own')]);

const OPERATORS = [wrong, lazy, moody, fussy];
let lab;
before(async () => {
  lab = await testLab({
    topology: 'single',
    programs: Object.assign({}, ...OPERATORS.map(({ programs }) => programs)),
  });
});
after(() => lab?.stop());

const flags = () => [...lab.flags, ...CONFIRM, '--irreversible', ...configWith({ deadlines })];
const ref = ({ namespace }, name) => ({ resource: configMaps, namespace, name });
const deletions = (operator, only = 'delete') => sweep([...flags(), '--only', only], { operator });
const verdictsOf = ({ results }) =>
  Object.fromEntries(results.scenarios.map(({ object, verdict, law }) => [object.split('/')[1], law ?? verdict]));

test('a wrong repair fails, and a generated value or a valid new pair passes', async () => {
  await wrong.install(lab);
  await soon(async () =>
    assert.ok(await lab.client.get({ resource: secrets, namespace: wrong.namespace, name: 'renewed' })),
  );
  const ended = await deletions('wrong');
  const failing = ['no-replicas', 'no-selector', 'nil-url', 'half', 'mismatched'].map((name) => [
    name,
    'heals-or-says-so',
  ]);
  assert.deepEqual(
    verdictsOf(ended),
    { ...Object.fromEntries(failing), generated: 'passed', renewed: 'passed' },
    ended.output,
  );
  assert.match(ended.output, /spec.replicas is 0 \(it was 1\)/);
  assert.match(ended.output, /puts other values into a recreated ConfigMap, in 2 cases/);
  assert.deepEqual((await lab.client.get(ref(wrong, 'half'))).data, { one: '1', two: '2' });
});

describe('an operator that needs a neighbour to wake it', () => {
  let ended;
  before(async () => {
    await lazy.install(lab);
    await soon(async () => assert.ok(await lab.client.get(ref(lazy, 'overwritten'))));
    const admin = { query: { fieldManager: 'admin' } };
    await lab.client.patch(ref(lazy, 'shared'), { data: { added: 'precious' } }, admin);
    await lab.client.patch(ref(lazy, 'overwritten'), { data: { url: 'https://theirs.example' } }, admin);
    ended = await deletions('lazy', 'delete,overwritten blank-data');
  });

  test("fails alone and on a relapse, and is not blamed for an administrator's values", () => {
    assert.deepEqual(
      verdictsOf(ended),
      {
        leader: 'passed',
        follower: 'heals-or-says-so',
        relapsing: 'heals-or-says-so',
        shared: 'passed',
        overwritten: 'passed',
      },
      ended.output,
    );
    assert.equal(ended.failed.length, 2);
  });

  test("loses none of the administrator's values", async () => {
    assert.equal((await lab.client.get(ref(lazy, 'shared'))).data.added, 'precious');
    assert.equal((await lab.client.get(ref(lazy, 'overwritten'))).data.url, 'https://theirs.example');
  });

  test('fails in a second sweep too, although undo has recreated the object', async () => {
    assert.deepEqual(verdictsOf(await deletions('lazy', 'follower delete')), { follower: 'heals-or-says-so' });
  });
});

test('a loop, a crash and a wedge each fail their own case, and no quoted secret is published', async () => {
  await moody.install(lab);
  await soon(async () =>
    assert.ok(await lab.client.get({ resource: secrets, namespace: moody.namespace, name: 'login' })),
  );
  const ended = await deletions('moody', 'ConfigMap * delete');
  const { 'b-restarts': restarted, ...others } = verdictsOf(ended);
  assert.deepEqual(others, { 'a-loops': 'goes-quiet', 'c-wedges': 'goes-quiet', 'd-heals': 'passed' }, ended.output);
  assert.ok(['no-panic', 'passed'].includes(restarted), ended.output);
  assert.ok(ended.failed.every(({ recording }) => recording));

  await moody.report(true, `cannot log in with ${PASSWORD} at https://me:s3cr3t-word@db`);
  const planned = await cli(['sweep', 'moody', '--dry-run', ...flags()]);
  await moody.report(false);
  for (const [name, text] of [...outputsOf(ended), ['the dry run', planned.output]])
    for (const secret of [PASSWORD, 's3cr3t-word']) assert.ok(!text.includes(secret), `${name} holds ${secret}`);
});

test('a loop that lasts only while an input is bad is watched until it shows', async () => {
  await fussy.install(lab);
  const input = ref(fussy, 'input');
  await lab.client.create(configMaps, { metadata: { name: 'input', namespace: fussy.namespace }, data: { a: 'b' } });
  fussy.afterSync = async () => {
    if ((await lab.client.get(input)).data.a === 'b') return;
    await lab.client.patch(input, { data: { tried: randomUUID() } }, { query: { fieldManager: 'fussy-operator' } });
    await new Promise((resolve) => setTimeout(resolve, 300));
  };
  const spec = `scenario('tries', { title: 'tries' }, async ({ cluster, disrupt }) => {
const [operator, input] = [cluster.operator('fussy'), cluster.operator('fussy').configMap('input')];
await disrupt.patch(input, { data: { a: 'bad' } });
await expect(input).toBeContained({ by: operator });
await disrupt.undo(input);
await expect(operator).toGoQuiet();
});`;
  const slow = { ...deadlines, recreate: '60s', stillness: '4s' };
  const ended = await run(['tries', ...lab.flags, ...CONFIRM, ...configWith({ spec, deadlines: slow })]);
  assertExit(ended, 1);
  assert.match(ended.of.tries.reason, /input was rewritten 21 times/);
});

test('a loop of one unlogged flip at each sync fails a scenario that provokes syncs', async () => {
  const flip = ref(moody, 'flip');
  await lab.client.create(configMaps, { metadata: { name: 'flip', namespace: moody.namespace }, data: { side: 'a' } });
  let seen;
  moody.afterSync = async () => {
    const version = (await lab.client.get(ref(moody, 'ocp-recovery-probe')))?.metadata.resourceVersion;
    if (version === seen) return;
    seen = version;
    const side = (await lab.client.get(flip)).data.side === 'a' ? 'b' : 'a';
    await lab.client.patch(flip, { data: { side } }, { query: { fieldManager: 'moody-operator' } });
  };
  const spec = `scenario('flips', { title: 'flips' }, async ({ cluster, disrupt }) => {
await disrupt.provokeSyncs(cluster.operator('moody'));
await expect(cluster).toKeep('no-hot-loop');
});`;
  const ended = await run([
    'flips',
    ...lab.flags,
    ...CONFIRM,
    ...configWith({ spec, deadlines: { ...deadlines, syncInterval: '500ms' } }),
  ]);
  assertExit(ended, 1);
  assert.match(ended.of.flips.reason, /flip was rewritten \d+ times .* between the same values/);
});
