import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { Client } from '../../dist/core/kube/client.js';
import { connectionFromKubeconfig } from '../../dist/core/kube/credentials.js';
import { deployments, pathOf, pods, resource } from '../../dist/core/kube/resources.js';
import { requireNamespaces } from '../../dist/lab/node/isolation/namespaces.js';
import { assertExit, cli, configWith, isolated, launch, resultsIn, run, start } from '../support/cli.js';
import { ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { CONFIRM, configMap, soon } from '../support/test-lab.js';

const OURS = join(ROOT, 'selftest/support/greeter-operator');
const BINARY = join(OURS, 'greeter.cjs');
const HOME = 'openshift-greeter';
const skip = await requireNamespaces().then(
  () => false,
  ({ message }) => message,
);

function script(name, text) {
  const folder = scratch({ [name]: `#!/bin/sh\n${text}\n` });
  chmodSync(join(folder, name), 0o755);
  return { folder, path: join(folder, name) };
}

const labUp = (...args) => [
  'lab',
  'up',
  '--kubeconfig-out',
  join(scratch(), 'kubeconfig'),
  '--topology',
  'single',
  ...args,
];

describe('an operator of our own, from its checkout', { skip }, () => {
  const [checkout, folder] = [scratch(), scratch()];
  const [kubeconfig, auditLog] = [join(folder, 'kubeconfig'), join(folder, 'audit.log')];
  const greeting = async () => (await client.get(configMap('greeting', HOME)))?.data.text;
  let lab, client, commit;

  before(async () => {
    cpSync(join(OURS, 'manifests'), join(checkout, 'manifests'), { recursive: true });
    const git =
      'git init -q && git add . && git -c user.name=test -c user.email=test@lab.invalid commit -qm test && git rev-parse HEAD';
    commit = (await launch('sh', ['-c', git], { cwd: checkout }).done).stdout.trim();
    const real = ['--real', `${checkout}=${BINARY}`, '--inputs', join(OURS, 'inputs'), '--audit-log', auditLog];
    lab = start(['lab', 'up', '--kubeconfig-out', kubeconfig, '--topology', 'single', ...real]);
    await lab.until(/The lab is up/);
    client = new Client(
      connectionFromKubeconfig({ kubeconfig }, () => undefined),
      { timeout: 20_000, retryFor: 60_000 },
    );
  });
  after(async () => {
    client?.close();
    lab.child.kill('SIGINT');
    await lab.done;
  });

  test('runs as its pod says, with no root, no network and only its own rights', async () => {
    const [{ metadata }] = (await client.list({ resource: pods, namespace: HOME })).items;
    const log = await client.text('GET', `${pathOf({ resource: pods, ...metadata })}/log?container=operator`);
    assert.deepEqual(JSON.parse(log.split('\n')[0]), {
      args: ['start', `--namespace=${HOME}`],
      variables: [
        'HOME',
        'HOSTNAME',
        'KUBERNETES_SERVICE_HOST',
        'KUBERNETES_SERVICE_PORT',
        'NAMESPACE',
        'PATH',
        'VERSION',
      ],
      version: '4.20.0-lab',
      user: 1234,
      capabilities: '0000000000000000',
      hostname: metadata.name,
      interfaces: ['lo'],
      writable: ['/scratch', '/tmp'],
      note: 'prepared\n',
      certificate: '-----BEGIN CERTIFICATE-----',
      secrets: 'Forbidden',
    });
    assert.ok(readFileSync(auditLog, 'utf8').includes(`"system:serviceaccount:${HOME}:greeter-operator"`));
  });

  test('gets the manifests of a self-managed cluster, of whatever kind', async () => {
    const policies = resource('monitoring.example.com/v1', 'AlertPolicy', 'alertpolicies');
    assert.ok(await client.get({ resource: policies, namespace: HOME, name: 'greeter' }));
    assert.equal(await client.get(configMap('only-when-hosted', HOME)), undefined);
  });

  test('sees its inputs, and the changes to its volumes', async () => {
    assert.equal(await greeting(), 'hello, world');
    await client.patch(configMap('config', HOME), { data: { greeting: 'goodbye' } });
    await soon(async () => assert.equal(await greeting(), 'goodbye, world'));
  });

  test('gets a verdict, in reports that identify its binary', async () => {
    const spec = `
      scenario('own', { title: 'the greeting comes back', expected: '1m' }, async ({ cluster, disrupt }) => {
        const greeting = cluster.operator('greeter').configMap('greeting');
        await disrupt.delete(greeting);
        await expect(greeting).toBeRecreated();
        await expect(cluster.operator('greeter')).toSettle();
      });`;
    const ended = await run(['own', '--kubeconfig', kubeconfig, ...CONFIRM, '--pace', 'lab', ...configWith({ spec })]);
    assertExit(ended, 0);
    const sha256 = createHash('sha256').update(readFileSync(BINARY)).digest('hex');
    assert.deepEqual(ended.results.cluster.builds, [
      `greeter.cjs, SHA-256 ${sha256}, its checkout at commit ${commit}`,
    ]);
    for (const name of ['verification.md', 'recovery-summary.html', 'junit_recovery.xml']) {
      const report = readFileSync(join(ended.out, name), 'utf8');
      assert.ok(report.includes(sha256) && report.includes(commit), name);
    }
  });

  test('is put back by the stand-in for the cluster-version operator', async () => {
    const ref = { resource: deployments, namespace: HOME, name: 'greeter-operator' };
    await client.patch(ref, { spec: { replicas: 0 } });
    await soon(async () => assert.equal((await client.get(ref)).spec.replicas, 1));
  });
});

test('an operator that lacks an input says so in its own words, and can be looked at', { skip }, async () => {
  const args = labUp('--real', `${OURS}=${BINARY}`);
  const lab = start(args);
  await lab.until(/Waiting for the greeter operator: .*configmaps "audience" not found/);
  const client = new Client(
    connectionFromKubeconfig({ kubeconfig: args[3] }, () => undefined),
    { timeout: 20_000, retryFor: 60_000 },
  );
  const marker = await client.get(configMap('ocp-recovery-lab', 'kube-public')).finally(() => client.close());
  assert.equal(marker.data.state, 'starting');
  lab.child.kill('SIGINT');
  assertExit(await lab.done, 130);
  assert.equal(existsSync(args[3]), false);
});

test('an operator that keeps exiting ends the start with its last words', { skip }, async () => {
  const { path } = script('operator', 'echo "unknown command $1" >&2; exit 3');
  const ended = await cli(labUp('--real', `${OURS}=${path}`));
  assertExit(ended, 2);
  assert.match(ended.stderr, /greeter operator did not come up.*code 3[^]*unknown command start/);
});

test('a host that forbids user namespaces is told of --operator', async () => {
  const { folder } = script('unshare', 'echo "unshare: unshare failed: Operation not permitted" >&2; exit 1');
  const env = isolated({ PATH: folder + delimiter + process.env.PATH });
  const ended = await cli(labUp('--real', `${OURS}=${BINARY}`), { env });
  assertExit(ended, 2);
  assert.match(ended.stderr, skip ? /--operator/ : /user namespaces.*Operation not permitted.*--operator/);
});

test('a bad checkout, binary or input is refused before anything starts', async () => {
  const real = (files) => ['--real', `${scratch(files)}=${BINARY}`];
  const cases = [
    [['--real', OURS], /CHECKOUT=BINARY/],
    [['--real', `${OURS}/absent=${BINARY}`], /absent is not a folder/],
    [['--real', `${OURS}=${OURS}/absent`], /absent does not exist/],
    [['--real', `${OURS}=${BINARY}`, '--real', `${OURS}=${BINARY}`], /greeter operator is given twice/],
    [real({ 'go.mod': '' }), /has no folder manifests/],
    [real({ 'manifests/a.yaml': 'a: [' }), /a\.yaml is not valid YAML/],
    [real({ 'manifests/a.yaml': 'a: b' }), /a\.yaml holds something that is not a manifest/],
    [real({ 'manifests/a.yaml': '{ apiVersion: v1, kind: Namespace, metadata: { name: a } }' }), /has no Deployment/],
    [
      real({ 'a.yaml': 'apiVersion: v1\nkind: ClusterServiceVersion\nmetadata: { name: a }' }),
      /has no whole Deployment/,
    ],
    [['--inputs', BINARY], /not a folder/],
    [['--inputs', scratch()], /holds no YAML or JSON/],
  ];
  for (const [args, pattern] of cases) {
    const ended = await cli(labUp(...args));
    assertExit(ended, 2);
    assert.match(ended.stderr, pattern);
  }
});

test('the sweep of the guide "Test your own operator" passes', { skip }, async () => {
  const [, command] = /^\$ ocp-recovery (sweep .*)$/m.exec(readFileSync(join(ROOT, 'docs/your-operator.md'), 'utf8'));
  const cwd = scratch();
  cpSync(OURS, cwd, { recursive: true });
  const args = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ''));
  // At a real operator's pace, its quiet periods take two minutes.
  assertExit(await cli([...args, '--pace', 'lab'], { cwd }), 0);
  assert.deepEqual(
    resultsIn(join(cwd, 'reports')).scenarios.map(({ verdict, healing }) => [verdict, healing]),
    [['passed', 'by itself']],
  );
});
