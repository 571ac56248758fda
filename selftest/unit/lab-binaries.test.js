import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { InputError } from '../../core/base/errors.js';
import { locateBinaries } from '../../lab/binaries/locate.js';
import { PROGRAMS } from '../../lab/binaries/programs.js';
import { isExecutable } from '../../lab/host/executable.js';

const linuxOnly = { skip: process.platform !== 'linux' };

function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), 'lab-binaries-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A machine with an empty cache, and nothing on its PATH but the given scripts. */
function machine(t, scripts = {}) {
  const home = scratch(t);
  mkdirSync(join(home, 'bin'));
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync(join(home, 'bin', name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
  }
  return { HOME: home, PATH: join(home, 'bin'), XDG_CACHE_HOME: join(home, 'cache') };
}

async function etcdArchive(release) {
  const archive = pack();
  archive.entry({ name: `${release}/etcdctl`, mtime: new Date(0) }, 'not this one');
  archive.entry({ name: `${release}/etcd`, mtime: new Date(0) }, 'released etcd');
  archive.finalize();
  return gzipSync(await buffer(archive));
}

/** Lays files out as the two projects do. `tampered` names one whose bytes differ from its checksum. */
async function releaseServer(t, { tampered, empty = false } = {}) {
  const sha256 = (content) => createHash('sha256').update(content).digest('hex');
  const requests = [];
  const answer = async (path) => {
    const file = basename(path);
    const release = `etcd-${basename(dirname(path))}-linux-${process.arch === 'x64' ? 'amd64' : process.arch}`;
    if (file === 'SHA256SUMS')
      return `${sha256('')}  other.zip\n${sha256(await etcdArchive(release))}  ${release}.tar.gz\n`;
    if (file.endsWith('.sha256')) return sha256(`released ${basename(file, '.sha256')}`);
    if (tampered && file.startsWith(tampered)) return 'something else';
    return file === `${release}.tar.gz` ? etcdArchive(release) : `released ${file}`;
  };
  const server = createServer(({ url }, response) => {
    requests.push(url);
    if (empty) response.writeHead(404).end();
    else void answer(url).then((body) => response.end(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}`;
  return { releases: { kubernetes: `${base}/kubernetes`, etcd: `${base}/etcd` }, requests };
}

function assertContents(binaries, origin) {
  for (const name of PROGRAMS) {
    assert.equal(readFileSync(binaries[name], 'utf8').trim(), `${origin} ${name}`);
    assert.ok(isExecutable(binaries[name]));
  }
}

const refusal = (pattern) => (error) => {
  assert.ok(error instanceof InputError, error.stack);
  assert.match(error.message, pattern);
  return true;
};

const WORKING_CONDA = `
  echo "$* $CONDARC $CONDA_PKGS_DIRS $MAMBA_ROOT_PREFIX $HOME" > "$0.call"
  while [ "$1" != --prefix ]; do shift; done
  mkdir -p "$2/bin"
  for name in ${PROGRAMS.join(' ')}; do echo "conda $name" > "$2/bin/$name"; chmod +x "$2/bin/$name"; done`;

test('OCP_RECOVERY_BINARIES comes first, and must be complete', async (t) => {
  const { releases, requests } = await releaseServer(t);
  const folder = scratch(t);
  const env = { ...machine(t, { micromamba: WORKING_CONDA }), OCP_RECOVERY_BINARIES: folder };
  writeFileSync(join(folder, 'etcd'), 'named etcd', { mode: 0o755 });
  await assert.rejects(
    locateBinaries({ env, releases }),
    refusal(/no executable kube-apiserver, kube-controller-manager/),
  );

  for (const name of PROGRAMS) writeFileSync(join(folder, name), `named ${name}`, { mode: 0o755 });
  assertContents(await locateBinaries({ env, releases }), 'named');
  assert.deepEqual(requests, []);
  assert.equal(existsSync(env.XDG_CACHE_HOME), false);
});

test('conda-forge comes before the releases, and conda is kept inside the cache', async (t) => {
  const { releases, requests } = await releaseServer(t);
  const env = machine(t, { mamba: WORKING_CONDA });
  writeFileSync(join(env.HOME, '.condarc'), '');
  assertContents(await locateBinaries({ env, releases }), 'conda');
  assert.deepEqual(requests, []);

  const call = readFileSync(join(env.PATH, 'mamba.call'), 'utf8').trim();
  assert.match(call, /--override-channels --channel conda-forge kubernetes-server=1\.34 etcd/);
  const [settings, ...written] = call.split(' ').slice(-4);
  for (const folder of written) assert.ok(folder.startsWith(join(env.XDG_CACHE_HOME, 'ocp-recovery')));
  assert.equal(settings, join(env.HOME, '.condarc'));
});

test('the releases are downloaded when conda fails, and only once', linuxOnly, async (t) => {
  const { releases, requests } = await releaseServer(t);
  const env = machine(t, { conda: 'exit 1' });
  const lines = [];
  assertContents(await locateBinaries({ env, releases, progress: (line) => lines.push(line) }), 'released');
  assert.match(lines.join('\n'), /Downloading kube-apiserver[^]*Downloading etcd/);

  requests.length = 0;
  assertContents(await locateBinaries({ env, releases }), 'released');
  assert.deepEqual(requests, []);
});

test('two labs can install at once', linuxOnly, async (t) => {
  const { releases } = await releaseServer(t);
  const env = machine(t);
  const both = await Promise.all([locateBinaries({ env, releases }), locateBinaries({ env, releases })]);
  for (const binaries of both) assertContents(binaries, 'released');
});

for (const tampered of ['kube-controller-manager', 'etcd']) {
  test(`nothing is kept when the checksum of ${tampered} is wrong`, linuxOnly, async (t) => {
    const { releases } = await releaseServer(t, { tampered });
    const env = machine(t);
    await assert.rejects(locateBinaries({ env, releases }), refusal(/has SHA-256 \w+, not the published/));
    assert.deepEqual(readdirSync(join(env.XDG_CACHE_HOME, 'ocp-recovery'), { recursive: true }), ['labs']);
  });
}

test('when nothing works, the message says why, and what to install', linuxOnly, async (t) => {
  const { releases } = await releaseServer(t, { empty: true });
  const env = machine(t, { micromamba: 'echo "nothing provides etcd" >&2; exit 1' });
  const expected = /nothing provides etcd[^]*answered 404[^]*Install micromamba[^]*OCP_RECOVERY_BINARIES/;
  await assert.rejects(locateBinaries({ env, releases }), refusal(expected));
});
