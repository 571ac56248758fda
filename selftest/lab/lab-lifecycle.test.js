import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { load } from 'js-yaml';
import { Client } from '../../dist/core/kube/client.js';
import { InputError } from '../../dist/core/base/errors.js';
import { configMaps, leases, pathOf, pods, resource, secrets } from '../../dist/core/kube/resources.js';
import { waitForObject } from '../../dist/core/kube/watch.js';
import { locateBinaries } from '../../dist/lab/binaries/locate.js';
import { startLab } from '../../dist/lab/index.js';
import { configWith, isolated, launch, startRun } from '../support/cli.js';
import { ROOT } from '../support/needs.js';
import { soon } from '../support/test-lab.js';

const RETRY_POLICY = { timeout: 30_000, retryFor: 60_000 };

// A cache of our own, so that whatever is in it, or names it, is ours.
process.env.OCP_RECOVERY_BINARIES = dirname((await locateBinaries()).etcd);
const cache = mkdtempSync(join(tmpdir(), 'lab-lifecycle-'));
process.env.XDG_CACHE_HOME = cache;
after(() => rmSync(cache, { recursive: true, force: true }));

const labsFolder = join(cache, 'ocp-recovery', 'labs');
const folders = () => readdirSync(labsFolder);

function processes() {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' });
  const rows = table.split('\n').map((line) => line.trim().split(/\s+/));
  return rows
    .filter(([, , state]) => state && !state.startsWith('Z'))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), command: args.join(' ') }));
}

const childrenOf = (pid) => processes().filter(({ parent, command }) => parent === pid && !command.startsWith('ps '));

async function eventually(holds) {
  for (const deadline = Date.now() + 60_000; !holds(); await setTimeout(100)) assert.ok(Date.now() < deadline);
}

/** The TCP ports on which these processes listen, and the names of their listening Unix sockets. */
function listenersOf(pids) {
  const target = (link) => {
    try {
      return readlinkSync(link);
    } catch {
      return 'closed meanwhile';
    }
  };
  const open = pids.flatMap((pid) => readdirSync(`/proc/${pid}/fd`).map((fd) => target(`/proc/${pid}/fd/${fd}`)));
  const rows = (table, inode) =>
    readFileSync(`/proc/net/${table}`, 'utf8')
      .split('\n')
      .map((line) => line.trim().split(/\s+/))
      .filter((row) => open.includes(`socket:[${row[inode]}]`));
  const tcp = ['tcp', 'tcp6'].filter((table) => existsSync(`/proc/net/${table}`)).flatMap((table) => rows(table, 9));
  return {
    ports: tcp.filter((row) => row[3] === '0A').map((row) => parseInt(row[1].split(':')[1], 16)),
    sockets: rows('unix', 6)
      .filter((row) => row[3] === '00010000')
      .map((row) => row[7]),
  };
}

function assertNothingLeft() {
  assert.deepEqual(folders(), []);
  assert.deepEqual(childrenOf(process.pid), []);
}

describe('two labs side by side', () => {
  const auditLog = join(cache, 'audit.log');
  const labs = [];
  const clients = [];

  before(async () => {
    const options = [{ auditLog }, { topology: 'single', fault: 'csr-signer-hot-loop' }];
    const results = await Promise.allSettled(options.map(async (one, index) => (labs[index] = await startLab(one))));
    for (const { reason } of results) assert.ifError(reason);
    clients.push(...labs.map(({ connection }) => new Client(connection, RETRY_POLICY)));
  });

  after(async () => {
    for (const client of clients) client.close();
    await Promise.all(labs.flatMap((lab) => [lab.stop(), lab.stop()]));
    assertNothingLeft();
  });

  test("have private folders, and refuse each other's credentials", async () => {
    assert.deepEqual(
      folders().map((name) => statSync(join(labsFolder, name)).mode & 0o777),
      [0o700, 0o700],
    );
    const [one, other] = await Promise.all(labs.map(({ connection }) => connection.credentials(false)));
    const ask = (credentials) => {
      const client = new Client({ ...labs[0].connection, credentials: async () => credentials }, RETRY_POLICY);
      return client.list({ resource: pods }).finally(() => client.close());
    };
    await assert.rejects(ask({ ...one, headers: other.headers }), /401/);
    await assert.rejects(ask({ ...one, ca: other.ca }), /certificate/);
    assert.equal(`Bearer ${load(labs[0].kubeconfig).users[0].user.token}`, one.headers.authorization);
  });

  test('offer other users of the machine nothing but an API server that wants credentials', async () => {
    const { ports, sockets } = listenersOf([process.pid, ...childrenOf(process.pid).map(({ pid }) => pid)]);
    const served = labs.map(({ connection }) => Number(new URL(connection.server).port));
    // The port above each is only held, so that no other lab takes the pair.
    assert.deepEqual(new Set(ports), new Set(served.flatMap((port) => [port, port + 1])));
    const inFolders = folders().flatMap((name) =>
      readdirSync(join(labsFolder, name)).filter((file) => statSync(join(labsFolder, name, file)).isSocket()),
    );
    assert.deepEqual(sockets.map((path) => basename(path)).sort(), inFolders.sort());
    assert.ok(inFolders.includes('etcd:0'));

    const { ca } = await labs[0].connection.credentials(false);
    const stranger = new Client(
      { ...labs[0].connection, credentials: async () => ({ ca, headers: {} }) },
      RETRY_POLICY,
    );
    await assert.rejects(
      stranger.json('GET', '/version').finally(() => stranger.close()),
      /401/,
    );
  });

  test("keep their API server off the host's network", async (t) => {
    let dialled = false;
    const server = createServer((socket) => (dialled = Boolean(socket.destroy())));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.after(() => server.close());
    const hooks = resource('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration');
    const webhook = {
      name: 'hook.lab.invalid',
      clientConfig: { url: `https://127.0.0.1:${server.address().port}` },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['limitranges'] }],
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    await clients[0].create(hooks, { metadata: { name: 'outside' }, webhooks: [webhook] });
    const object = { metadata: { namespace: 'kube-public', generateName: 'any-' } };
    const create = () => clients[0].create(resource('v1', 'LimitRange'), object, { retryFor: 0 });
    await soon(() => assert.rejects(create(), /failed calling webhook/));
    assert.equal(dialled, false);
  });

  test('describe themselves alike, whatever the fault', async () => {
    const ref = { resource: configMaps, namespace: 'kube-public', name: 'ocp-recovery-lab' };
    const [healthy, faulty] = await Promise.all(clients.map((client) => client.get(ref)));
    assert.match(healthy.data.standIns, /kube-controller-manager/);
    assert.equal(healthy.data.realOperators, '');
    // Each lab settles at its own time.
    assert.deepEqual({ ...faulty.data, settledAt: healthy.data.settledAt }, healthy.data);
  });

  test('serve pod logs through the API server', async () => {
    const scope = { resource: pods, namespace: 'openshift-kube-apiserver-operator' };
    const [pod] = (await clients[0].list(scope)).items;
    const log = (query) =>
      clients[0].text('GET', `${pathOf({ ...scope, name: pod.metadata.name })}/log`, undefined, { query });
    assert.match(await log({}), /type: 'Normal' reason: 'RevisionTriggered' new revision 1/);
    assert.match(await log({ timestamps: true, tailLines: 1 }), /^\S+\.\d{9}Z .*\n$/);
    assert.equal((await log({ limitBytes: 7 })).length, 7);
    assert.equal(await log({ sinceTime: '2999-01-01T00:00:00Z' }), '');
    await assert.rejects(log({ previous: true }), /previous terminated container/);
  });

  test('go on working after a restart of the API server, and audit only their user', async () => {
    const ref = { resource: configMaps, namespace: 'openshift-kube-controller-manager', name: 'recycler-config' };
    const { uid } = (await clients[0].get(ref)).metadata;
    await labs[0].restartApiServer();
    await clients[0].delete(ref);
    assert.ok(await waitForObject(clients[0], ref, (object) => object && object.metadata.uid !== uid, 60_000));

    const lines = readFileSync(auditLog, 'utf8').trim().split('\n');
    const entries = lines.map((line) => JSON.parse(line)).filter(({ user }) => user.username);
    assert.deepEqual([...new Set(entries.map(({ user }) => user.username))], ['lab-admin']);
    const verbs = entries.filter(({ objectRef }) => objectRef?.name === ref.name).map(({ verb }) => verb);
    assert.deepEqual(verbs.slice(0, 2), ['get', 'delete']);
  });

  test("name their operators' objects, and show each operator's writes under its own name", async () => {
    const { status } = await clients[1].json('GET', '/apis/config.openshift.io/v1/clusteroperators/kube-apiserver');
    assert.ok(status.relatedObjects.some(({ name }) => name === 'openshift-kube-apiserver-operator'));
    const { metadata } = await clients[1].get({
      resource: configMaps,
      namespace: 'openshift-kube-apiserver',
      name: 'config',
    });
    assert.equal(metadata.managedFields[0].manager, 'cluster-kube-apiserver-operator');
    const user = 'system:serviceaccount:openshift-kube-apiserver-operator:kube-apiserver-operator';
    assert.ok(readFileSync(labs[1].auditLog, 'utf8').includes(`"username":"${user}"`));
  });

  test("follow service-ca's annotations", async () => {
    const [client] = clients;
    const annotated = (name, key, value) => ({
      metadata: { namespace: 'default', name, annotations: { [`service.beta.openshift.io/${key}`]: value } },
    });
    const [serving, bundle] = [
      { resource: secrets, namespace: 'default', name: 'serving' },
      { resource: configMaps, namespace: 'default', name: 'bundle' },
    ];
    await client.create(resource('v1', 'Service'), {
      ...annotated('web', 'serving-cert-secret-name', 'serving'),
      spec: { ports: [{ port: 443 }] },
    });
    await client.create(configMaps, annotated('bundle', 'inject-cabundle', 'true'));
    assert.ok(await waitForObject(client, serving, Boolean, 60_000));
    assert.ok(await waitForObject(client, bundle, (object) => object?.data, 60_000));
    const certificate = new X509Certificate(atob((await client.get(serving)).data['tls.crt']));
    assert.ok(certificate.checkHost('web.default.svc'));
    assert.ok(certificate.verify(new X509Certificate((await client.get(bundle)).data['service-ca.crt']).publicKey));
  });

  test("let a dead pod's Lease expire before its successor leads", async () => {
    const [client] = clients;
    const namespace = 'openshift-network-operator';
    const lock = { resource: leases, namespace, name: 'network-operator-lock' };
    const [{ metadata }] = (await client.list({ resource: pods, namespace })).items;
    const { spec } = await client.get(lock);
    await client.delete({ resource: pods, ...metadata }, { gracePeriodSeconds: 0 });
    const isTaken = (lease) => lease?.spec.holderIdentity && lease.spec.holderIdentity !== spec.holderIdentity;
    assert.ok(await waitForObject(client, lock, isTaken, 60_000));
    const waited = Date.parse((await client.get(lock)).spec.acquireTime) - Date.parse(spec.renewTime);
    assert.ok(waited >= spec.leaseDurationSeconds * 1000, `it waited ${waited} ms`);
  });

  test('end the controller manager in each API rollout on one node, and in none on three', async () => {
    const config = { resource: resource('operator.openshift.io/v1', 'KubeAPIServer'), name: 'cluster' };
    const pod = {
      resource: pods,
      namespace: 'openshift-kube-controller-manager',
      name: 'kube-controller-manager-master-0',
    };
    const statusIn = (object) => object.status.containerStatuses.find(({ name }) => name === 'kube-controller-manager');
    const rollOut = async (client) => {
      const { status } = await client.patch(config, { spec: { forceRedeploymentReason: String(Date.now()) } });
      const isRolledOut = (object) =>
        object.status.nodeStatuses.every(({ currentRevision }) => currentRevision > status.latestAvailableRevision);
      assert.ok(await waitForObject(client, config, isRolledOut, 120_000));
      assert.ok(await waitForObject(client, pod, (object) => statusIn(object).ready, 60_000));
      return statusIn(await client.get(pod));
    };
    const [ofThree, ofOne] = await Promise.all(clients.map(rollOut));
    assert.deepEqual([ofThree.restartCount, ofOne.restartCount], [0, 1]);
    assert.match(ofOne.lastState.terminated.message, /failed to renew lease[^]*leaderelection lost/);
    assert.equal((await rollOut(clients[1])).restartCount, 2);
  });

  test('report a server that dies unasked', async () => {
    const etcd = childrenOf(process.pid).find(
      ({ pid, command }) =>
        command.includes('--data-dir') && readlinkSync(`/proc/${pid}/cwd`) === dirname(labs[1].auditLog),
    );
    process.kill(etcd.pid, 'SIGKILL');
    assert.match((await labs[1].crashed).message, /^etcd was ended by SIGKILL/);
  });
});

test("nothing outlives SIGKILL of the parent's process group", async (t) => {
  const lab = new URL('../../dist/lab/index.js', import.meta.url);
  const script = `await (await import('${lab.href}')).startLab({ topology: 'single' }); console.log('settled');`;
  const parent = spawn(process.execPath, ['--input-type=module', '--eval', script], {
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  t.after(() => parent.kill('SIGKILL'));
  await Promise.race([once(parent.stdout, 'data'), once(parent, 'exit')]);
  const children = childrenOf(parent.pid).map(({ pid }) => pid);
  assert.equal(children.length, 4, 'etcd, kube-apiserver, kube-controller-manager and the watchdog');

  process.kill(-Number(parent.pid), 'SIGKILL');
  await eventually(() => !processes().some(({ pid }) => children.includes(pid)));
  assert.deepEqual(folders(), []);
});

test('nothing outlives SIGKILL of Playwright, which runs the lab from its sources', async () => {
  const args = ['test', '--grep', 'leader-lease-delete'];
  const options = { cwd: ROOT, env: isolated({ ARTIFACT_DIR: join(cache, 'reports') }) };
  const playwright = launch(join(ROOT, 'node_modules/.bin/playwright'), args, options);
  await playwright.until(/Starting kube-controller-manager/);
  const children = childrenOf(playwright.child.pid).map(({ pid }) => pid);
  assert.ok(children.length >= 3 && folders().length === 1);

  playwright.child.kill('SIGKILL');
  await eventually(() => !processes().some(({ pid }) => children.includes(pid)));
  assert.deepEqual(folders(), []);
});

test('a run whose lab crashes is inconclusive, and blames no operator', async () => {
  // With no controller manager the journal's namespace cannot go, and the run need not wait long for that.
  const config = configWith({ deadlines: { recreate: '5s' } });
  const running = startRun(['csr-signer-delete', '--lab', '--topology', 'single', ...config]);
  await running.until(/to be recreated/);
  const servers = childrenOf(running.child.pid).filter(({ command }) => command.includes('--controllers='));
  process.kill(servers[0].pid, 'SIGKILL');
  const { verdict, reason } = (await running.finished()).of['csr-signer-delete'];
  assert.equal(verdict, 'inconclusive');
  assert.match(reason, /^The lab has crashed: kube-controller-manager was ended by SIGKILL/);
});

test('an aborted start leaves nothing', async () => {
  const interrupt = new AbortController();
  const progress = (line) => line.includes('operators') && interrupt.abort(new Error('interrupted'));
  await assert.rejects(startLab({ signal: interrupt.signal, progress }), /interrupted/);
  assertNothingLeft();
});

test('an operator binary that exits fails the start with its last words', async () => {
  const binary = join(cache, 'operator');
  writeFileSync(binary, '#!/bin/sh\necho "unknown command $1" >&2\nexit 3\n', { mode: 0o755 });
  await assert.rejects(startLab({ operators: { 'kube-apiserver': binary } }), /code 3[^]*unknown command operator/);
  assertNothingLeft();
});

test('bad options are refused before anything starts', async () => {
  const text = join(cache, 'text');
  writeFileSync(text, '');
  const cases = [
    [{ operators: { 'kube-apiserver': join(cache, 'absent') } }, /absent does not exist/],
    [{ operators: { 'kube-apiserver': text } }, /not an executable file/],
    [{ operators: { etcd: text } }, /Choose from: kube-controller-manager, kube-apiserver/],
    [{ operators: { 'kube-apiserver': process.execPath }, fault: 'empty-signing-key' }, /a real operator replaces/],
    [{ auditLog: join(text, 'audit.log') }, /Cannot write the audit log/],
  ];
  for (const [options, pattern] of cases) {
    await assert.rejects(startLab(options), (error) => error instanceof InputError && pattern.test(error.message));
  }
});
