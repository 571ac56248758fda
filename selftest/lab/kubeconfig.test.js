import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { delimiter, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { dump } from 'js-yaml';
import { Client } from '../../dist/core/kube/client.js';
import { connectionFromKubeconfig } from '../../dist/core/kube/credentials.js';
import { proxyFor } from '../../dist/core/kube/proxy.js';
import { assertExit, cli, isolated, launch } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { kubeconfigOf } from '../support/proxy.js';
import { scratch } from '../support/scratch.js';
import { testLab } from '../support/test-lab.js';

/** Too long for DNS, so no query leaves the machine; only the test's proxy can reach it. */
const REMOTE = `${'a'.repeat(64)}.lab.test`;
const REVIEW = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };

let lab, proxy, ca, token, cluster, remote, proxyUrl;
let tunnels = 0;

before(async () => {
  lab = await testLab();
  const credentials = await lab.connection.credentials(false);
  [ca, token] = [credentials.ca, Object.values(credentials.headers)[0].replace('Bearer ', '')];
  cluster = { server: lab.connection.server, 'certificate-authority-data': btoa(ca) };
  remote = { ...cluster, server: `https://${REMOTE}:6443`, 'tls-server-name': 'localhost' };
  proxy = createServer().on('connect', (request, socket) => {
    tunnels++;
    const upstream = connect(new URL(cluster.server).port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const [from, to] of [
      [socket, upstream],
      [upstream, socket],
    ])
      from
        .on('error', () => to.destroy())
        .on('close', () => to.destroy())
        .pipe(to);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  proxyUrl = `http://127.0.0.1:${proxy.address().port}`;
});
after(async () => {
  proxy.close();
  await lab.stop();
});

const as = (user, name = 'test', where = cluster) => dump(kubeconfigOf(where, { token, as: user }, name));
const one = (user, where = cluster) => dump(kubeconfigOf(where, user));
const plugin = () =>
  `#!/bin/sh\ncase "$KUBERNETES_EXEC_INFO" in *ExecCredential*) ;; *) exit 1;; esac\necho '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"'$1$REST'"}}'\n`;
const exec = () => ({
  apiVersion: 'client.authentication.k8s.io/v1',
  command: './bin/plugin',
  args: [token.slice(0, 5)],
  env: [{ name: 'REST', value: token.slice(5) }],
  interactiveMode: 'Never',
});

/** Each gives its files, of which those named k* are KUBECONFIG; the user it must come to (none: refused); and more. */
const FORMS = {
  'the first current-context wins': () => [{ k1: as('first', 'a'), k2: as('second', 'b') }, 'first'],
  'the first of two names wins, server and user': () => [
    { k1: as('first'), k2: as('second', 'test', remote) },
    'first',
  ],
  'a context in one file, its user in another': () => [
    { k1: dump({ ...kubeconfigOf(cluster), users: [] }), k2: as('second', 'test', remote) },
    'second',
  ],
  'a missing and an empty file are passed over': () => [{ k1: '', k2: as('second') }, 'second', { missing: true }],
  '--context': () => [{ k1: as('first', 'a'), k2: as('second', 'b') }, 'second', { context: 'b' }],
  'a name twice in one file': () => [
    {
      k1: dump({
        ...kubeconfigOf(cluster),
        users: [
          { name: 'test', user: { token } },
          { name: 'test', user: { token } },
        ],
      }),
    },
  ],
  'relative paths and tokenFile': () => [
    {
      k1: one({ tokenFile: 'sub/token' }, { server: cluster.server, 'certificate-authority': 'sub/ca.crt' }),
      'sub/token': `${token}\n`,
      'sub/ca.crt': ca,
    },
    'lab-admin',
  ],
  'tokenFile beside token': () => [{ k1: one({ token: 'stale', tokenFile: 'token' }), token }, 'lab-admin'],
  'an exec plugin by relative path': () => [{ k1: one({ exec: exec() }), 'bin/plugin': plugin() }, 'lab-admin'],
  impersonation: () => [
    { k1: one({ token, as: 'qa', 'as-uid': '7', 'as-groups': ['red', 'blue'], 'as-user-extra': { 'a/b': ['c'] } }) },
    'qa',
  ],
  'BOM and CRLF': () => [{ k1: `\ufeff${as('windows').replaceAll('\n', '\r\n')}` }, 'windows'],
  'UTF-16': () => [{ k1: Buffer.from(`\ufeff${as('powershell')}`, 'utf16le') }, 'powershell'],
  'a certificate authority beside insecure-skip-tls-verify': () => [
    { k1: one({ token }, { ...cluster, 'insecure-skip-tls-verify': true }) },
  ],
  'an unknown certificate authority': () => [{ k1: one({ token }, { server: cluster.server }) }],
  'proxy-url': () => [{ k1: one({ token }, { ...remote, 'proxy-url': proxyUrl }) }, 'lab-admin', { proxied: true }],
  'proxy-url despite NO_PROXY': () => [
    { k1: one({ token }, { ...cluster, 'proxy-url': proxyUrl }) },
    'lab-admin',
    { proxied: true, env: { NO_PROXY: '*' } },
  ],
  HTTPS_PROXY: () => [
    { k1: one({ token }, remote) },
    'lab-admin',
    { proxied: true, env: { HTTPS_PROXY: proxyUrl, NO_PROXY: 'other.test' } },
  ],
  'HTTPS_PROXY and loopback': () => [{ k1: one({ token }) }, 'lab-admin', { env: { https_proxy: proxyUrl } }],
  NO_PROXY: () => [
    { k1: one({ token }, remote) },
    undefined,
    { env: { HTTPS_PROXY: proxyUrl, NO_PROXY: 'other.test, .lab.test' } },
  ],
};

async function ourAnswer(env, context) {
  const client = new Client(
    connectionFromKubeconfig({ context }, () => undefined, env),
    { timeout: 20_000, retryFor: 0 },
  );
  try {
    return (await client.json('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', REVIEW)).status.userInfo;
  } finally {
    client.close();
  }
}

async function kubectlAnswer(env, context) {
  const { stdout } = await launch(
    'kubectl',
    ['auth', 'whoami', '-o', 'json', ...(context ? ['--context', context] : [])],
    { env },
  ).done;
  return JSON.parse(stdout).status.userInfo;
}

describe('kubeconfigs resolve as in kubectl', () => {
  for (const [name, make] of Object.entries(FORMS)) {
    test(name, needs('kubectl'), async () => {
      const [files, user, { missing, context, proxied = false, env: extra } = {}] = make();
      const folder = scratch(files);
      if (files['bin/plugin']) chmodSync(join(folder, 'bin/plugin'), 0o755);
      const listed = [...(missing ? ['absent'] : []), ...Object.keys(files).filter((file) => /^k\d/.test(file))];
      const env = isolated({
        KUBECONFIG: listed.map((file) => join(folder, file)).join(delimiter),
        HOME: scratch(),
        ...extra,
      });
      const answers = [];
      for (const ask of [ourAnswer, kubectlAnswer]) {
        const earlier = tunnels;
        answers.push({ user: await ask(env, context).catch(() => undefined), proxied: tunnels > earlier });
      }
      assert.deepEqual(answers[0], answers[1]);
      assert.deepEqual([answers[0].user?.username, answers[0].proxied], [user, proxied]);
    });
  }
});

test('NO_PROXY matches domains, ports and subnets', () => {
  const isProxied = (server, NO_PROXY) =>
    proxyFor(server, undefined, { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY }) !== undefined;
  for (const rule of ['*', 'lab.test', '.lab.test', '*.lab.test', 'API.lab.test:6443'])
    assert.equal(isProxied('https://api.lab.test:6443', rule), false, rule);
  for (const rule of ['', 'ab.test', '.api.lab.test', 'api.lab.test:443', '192.0.2.0/24'])
    assert.equal(isProxied('https://api.lab.test:6443', rule), true, rule);
  assert.deepEqual(
    ['192.0.2.0/24', '192.0.2.7', '192.0.2.128/25'].map((rule) => isProxied('https://192.0.2.7', rule)),
    [false, false, true],
  );
});

test('a refused credential is one clear message that does not quote it', async () => {
  const ended = await cli([
    'check',
    '--kubeconfig',
    join(scratch({ k: one({ token: 'sha256~not-the-right-token-at-all' }) }), 'k'),
  ]);
  assertExit(ended, 2);
  assert.match(ended.stderr, /^https:\S+ does not accept the kubeconfig's credentials. Log in again.\n$/);
});
