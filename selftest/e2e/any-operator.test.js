import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { configMaps, daemonSets, resource, secrets, services } from '../../dist/core/kube/resources.js';
import { assertExit, check, cli, configWith, run, startRun } from '../support/cli.js';
import { needsShared, ROOT, SHARED } from '../support/needs.js';
import { playedOperator, workload } from '../support/played-operator.js';
import { entriesOf } from '../support/recording.js';
import { CONFIRM, soon, testLab } from '../support/test-lab.js';

const roles = resource('rbac.authorization.k8s.io/v1', 'Role');
const SETTINGS = [configMaps, { metadata: { name: 'settings' }, data: { mode: 'a' } }];
const service = (metadata) => [services, { metadata, spec: { ports: [{ port: 80 }] } }];
const DEADLINES = { quiet: '2s', preflightQuiet: '0s', recreate: '6s', turnDegraded: '6s', leaderTakeover: '6s' };

/** Keeps its ConfigMap, and once that has been deleted does what `played.afterwards` says. */
async function keepSettings(played, run) {
  const { client, namespace } = played;
  if (!(await client.get({ resource: configMaps, namespace, name: 'settings' }))) {
    await client.create(configMaps, { ...SETTINGS[1], metadata: { name: 'settings', namespace } });
    played.afterwards = played.next;
  }
  await played.afterwards?.(played, run);
}

const touch = ({ client, namespace }, value) =>
  client.patch(
    { resource: services, namespace, name: 'front' },
    { metadata: { annotations: { touched: `${value}` } } },
  );

/** What the quokka operator does after each deletion, and what the scenario must then say. */
const BEHAVIOURS = {
  behaves: [undefined, 'passed', /recovered/],
  'has-a-burst': [
    (played, { ticks }) => (played.burst = (played.burst ?? 0) + 1) < 25 && ticks % 4 === 0 && touch(played, ticks),
    'passed',
    /recovered/,
  ],
  'flips-a-service': [
    (played, { ticks }) => touch(played, ticks % 2),
    'failed',
    /^Service openshift-quokka\/front was rewritten .* between the same values/,
  ],
  'churns-a-service': [
    (played, { ticks }) => ticks % 4 === 0 && touch(played, ticks),
    'failed',
    /^Service openshift-quokka\/front was rewritten 21 times/,
  ],
  'rewrites-a-role': [
    ({ namespace }, { log }) =>
      log(
        `Event(v1.ObjectReference{}): type: 'Normal' reason: 'RoleUpdated' Updated Role.rbac.authorization.k8s.io/reader -n ${namespace} because it changed`,
      ),
    'failed',
    /^Role openshift-quokka\/reader was rewritten/,
  ],
  panics: [
    (played, { log }) => (log('Observed a panic: index out of range'), (played.afterwards = undefined)),
    'failed',
    /logged 1 panic.*index out of range/,
  ],
  'turns-degraded': [
    (played) => ((played.afterwards = undefined), played.report(true, 'out of leaves')),
    'failed',
    /^ClusterOperator quokka is Degraded=True.*out of leaves/,
  ],
  'crash-loops': [() => Promise.reject(new Error('fatal: no leaves')), 'failed', /is crash-looping.*no leaves/],
};

const quokka = playedOperator('quokka', keepSettings);
const addOn = playedOperator('add-on', keepSettings, { namespace: 'add-on', reports: false });
const DESCRIBED = [
  { name: 'add-on', deployment: { namespace: addOn.home, name: addOn.deployment }, namespaces: ['add-on'] },
];

// Each of these three does its duty the first time, and has the reported bug the second.
const monitoring = playedOperator('monitoring', async (played) => {
  const isBad = Boolean(
    await played.client.get({ resource: configMaps, namespace: played.namespace, name: 'cluster-monitoring-config' }),
  );
  if (isBad === Boolean(played.wasBad)) return;
  played.wasBad = isBad;
  if (isBad) played.times = (played.times ?? 0) + 1;
  if (played.times === 1) await played.report(isBad, isBad ? 'the configuration does not parse' : '');
});
const COMMAND = ['/bin/sh', '-c', 'copy-certificates'];
const registry = playedOperator('image-registry', async (played) => {
  const ref = { resource: daemonSets, namespace: played.namespace, name: 'node-ca' };
  const { command } = (await played.client.get(ref)).spec.template.spec.containers[0];
  if (played.hasRepaired || command.length === COMMAND.length) return;
  await played.client.patch(ref, [{ op: 'replace', path: '/spec/template/spec/containers/0/command', value: COMMAND }]);
  played.hasRepaired = true;
});
const dns = playedOperator('dns', async (played, { log, ticks }) => {
  if (ticks === 0) played.starts = (played.starts ?? 0) + 1;
  // The bug is short of a hot loop, which would race with the spec's own assertion.
  if (ticks < (played.starts === 3 ? 20 : 1)) log('updated dns daemonset openshift-dns/dns-default');
  const ref = { resource: secrets, namespace: played.namespace, name: 'dns-default-metrics-tls' };
  const { data } = await played.client.get(ref);
  if (played.hasRepaired || atob(data['tls.crt']) !== 'garbage') return;
  await played.client.patch(ref, { data: played.certificate });
  played.hasRepaired = true;
});

let lab;
before(async () => {
  const all = [quokka, addOn, monitoring, registry, dns];
  lab = await testLab({ programs: Object.assign({}, ...all.map(({ programs }) => programs)) });
  const served = { resource: secrets, namespace: 'openshift-kube-controller-manager', name: 'serving-cert' };
  dns.certificate = (await lab.client.get(served)).data;
  await Promise.all([
    quokka.install(lab, [SETTINGS, service({ name: 'front' }), [roles, { metadata: { name: 'reader' } }]]),
    addOn.install(lab, [SETTINGS]),
    monitoring.install(lab),
    registry.install(lab, [
      [daemonSets, { metadata: { name: 'node-ca' }, spec: workload('node-ca', { command: COMMAND }) }],
    ]),
    dns.install(lab, [[secrets, { metadata: { name: 'dns-default-metrics-tls' }, data: dns.certificate }]]),
  ]);
});
after(() => lab.stop());

describe('the command "operators"', () => {
  test('finds a made-up operator, and one that the config describes', async () => {
    const ended = await cli(['operators', '--json', ...lab.flags, ...configWith({ operators: DESCRIBED })]);
    assertExit(ended, 0);
    const of = Object.fromEntries(JSON.parse(ended.stdout).map((each) => [each.name, each]));
    assert.deepEqual(of.quokka.deployment, { namespace: 'openshift-quokka-operator', name: 'quokka-operator' });
    assert.deepEqual(of.quokka.namespaces, ['openshift-quokka-operator', 'openshift-quokka']);
    assert.deepEqual([of.quokka.revisions, of['kube-apiserver'].revisions], [false, true]);
    assert.deepEqual(of['add-on'].namespaces, ['add-on-operator', 'add-on']);
  });

  test('finds the Deployment of all 33 operators of a real cluster', needsShared, async () => {
    const found = JSON.parse(
      (await cli(['operators', '--json', join(SHARED, 'dumps/write-fight-4.18.tar.xz')])).stdout,
    );
    const irregular = {
      'cluster-autoscaler': 'cluster-autoscaler-operator',
      'config-operator': 'openshift-config-operator',
      'kube-scheduler': 'openshift-kube-scheduler-operator',
      'machine-approver': 'machine-approver',
      'openshift-samples': 'cluster-samples-operator',
      'operator-lifecycle-manager': 'olm-operator',
      'operator-lifecycle-manager-catalog': 'catalog-operator',
      'operator-lifecycle-manager-packageserver': 'package-server-manager',
    };
    assert.equal(found.length, 33);
    for (const { name, deployment, namespaces } of found) {
      assert.match(deployment.name, new RegExp(`^${irregular[name] ?? `(cluster-)?${name}-operator`}$`));
      assert.ok(namespaces.includes(deployment.namespace) && !namespaces.includes('openshift-config'), name);
    }
  });
});

describe('the four example specs', () => {
  const folder = join(ROOT, 'examples/scenarios');
  const specs = readdirSync(folder).map((name) => [
    name.replace('.spec.ts', ''),
    readFileSync(join(folder, name), 'utf8'),
  ]);
  const CAUSES = {
    'daemonset-command':
      /to be restored within 6 s, but .* spec.template.spec.containers.0.command.3 is "extra" \(it was absent\)/,
    'monitoring-bad-config': /to turn Degraded, saying \/config\/i within 6 s, but .* it is not Degraded/,
    'quiet-after-restart': /not to log .* more than 1 time, but .* last ".*updated dns daemonset/,
    'serving-certificate': /its tls.crt is no certificate/,
  };
  let ended;
  before(async () => {
    const spec = specs.map(([, source]) => source.replace(/^import .*$/m, '')).join('');
    const flags = [
      '--repeat',
      '2',
      '--keep-going',
      ...lab.flags,
      ...CONFIRM,
      ...configWith({ spec, deadlines: DEADLINES }),
    ];
    ended = await run([...specs.map(([id]) => id), ...flags]);
  });

  for (const [id, source] of specs) {
    test(`${id} passes on an operator that behaves, and fails on one with its bug`, () => {
      assert.ok(source.trim().split('\n').length <= 20);
      const { verdict, reason, rounds, cleanup } = ended.of[id];
      assert.deepEqual(
        rounds.map((round) => round.verdict),
        ['passed', 'failed'],
        ended.output,
      );
      assert.equal(verdict, 'failed');
      assert.match(reason, CAUSES[id]);
      assert.notEqual(cleanup, 'failed');
    });
  }
  test('--repeat gives the rate, and keeps the recording of each round', () => {
    assert.match(ended.stdout, /Of 2 rounds, 1 failed \(50%\), 1 passed \(50%\)/);
    const starts = ended.of['daemonset-command'].rounds.map(
      ({ recording }) => entriesOf(join(ended.out, recording))[0].startedAt,
    );
    assert.equal(new Set(starts).size, 2);
  });
});

describe('a scenario that only deletes the ConfigMap of a made-up operator', () => {
  // The rehearsal ends at the first line, so only the live write can tell whose verdict this is.
  const spec = `
    const deletes = (id, namespace) => scenario(id, { title: id }, async ({ cluster, disrupt }) => {
      if (!process.env.TEST_WORKER_INDEX) throw new Error('not in a rehearsal');
      const settings = cluster.namespace(namespace).configMap('settings');
      await disrupt.delete(settings);
      await expect(settings).toBeRecreated();
    });
    deletes('described', 'add-on');
    for (const id of ${JSON.stringify(Object.keys(BEHAVIOURS))}) deletes(id, 'openshift-quokka');`;
  let ended;
  before(async () => {
    addOn.next = BEHAVIOURS.panics[0];
    const config = configWith({ spec, deadlines: DEADLINES, operators: DESCRIBED });
    const running = startRun([
      'described',
      ...Object.keys(BEHAVIOURS),
      '--keep-going',
      ...lab.flags,
      ...CONFIRM,
      ...config,
    ]);
    for (const [id, [behaviour]] of Object.entries(BEHAVIOURS)) {
      quokka.next = behaviour;
      await running.until(new RegExp(`^[A-Z-]+ +${id}: `, 'm'));
      quokka.afterwards = undefined;
      await soon(() => quokka.report(false));
    }
    ended = await running.finished();
  });

  for (const [id, [, verdict, reason]] of Object.entries(BEHAVIOURS)) {
    test(`is ${verdict} if the operator ${id}`, async () => {
      const result = ended.of[id];
      assert.equal(result.verdict, verdict, result.reason);
      assert.match(result.reason, reason);
      assert.match(result.evidence.map(({ text }) => text).join(), /Starting the quokka operator/);
      const failed = result.findings.filter((finding) => finding.verdict === 'failed').map((finding) => finding.check);
      assert.deepEqual((await check([join(ended.out, result.recording)])).failed, failed);
    });
  }
  test('answers for an operator that only the config describes', () => {
    assert.match(ended.of.described.reason, /^Pod add-on-operator\/\S+ logged 1 panic/);
    assert.match(ended.of.described.findings.find(({ check: id }) => id === 'no-panic').proof[0], /Observed a panic/);
  });
  test('says that its rehearsal was incomplete', () =>
    assert.match(ended.of.behaves.warnings.join(), /rehearsal ended early.*not in a rehearsal \(own.spec.ts:\d+\)/));
  test('watches only what it involves, and its recording carries the index', async () => {
    const recording = join(ended.out, ended.of.behaves.recording);
    const seen = entriesOf(recording).flatMap(({ object }) => object?.metadata.namespace ?? []);
    assert.deepEqual(new Set(seen), new Set([quokka.home, quokka.namespace]));
    assert.match(
      (await cli(['operators', recording])).stdout,
      /^quokka\n +Deployment +openshift-quokka-operator\/quokka-operator/m,
    );
  });
});
