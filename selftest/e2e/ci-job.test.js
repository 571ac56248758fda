// There may be no container engine, so the Containerfile's instructions are replayed in a folder that stands for its root.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { load } from 'js-yaml';
import { assertExit, launch, resultsIn } from '../support/cli.js';
import { needs, ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { testLab } from '../support/test-lab.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
/** As OpenShift chooses one: it has no name, and is in group 0. Only root can become it. */
const ARBITRARY_UID = process.getuid() === 0 ? ['setpriv', '--reuid=1000650000', '--regid=0', '--clear-groups'] : [];

async function buildImage(root) {
  const image = { cwd: root, env: {} };
  const context = [...read('.dockerignore').matchAll(/^!(.*)/gm)]
    .map(([, name]) => name)
    .filter((name) => existsSync(join(ROOT, name)));
  const instructions = read('Containerfile').replace(/\/opt\/|\/usr\/local\//g, (path) => root + path);
  mkdirSync(join(root, 'usr/local/bin'), { recursive: true });
  for (const [, instruction, rest] of instructions.matchAll(/^([A-Z]+) (.*)/gm)) {
    if (instruction === 'WORKDIR') mkdirSync((image.cwd = rest), { recursive: true });
    if (instruction === 'ENV') image.env[rest.split('=')[0]] = rest.split('=')[1];
    if (instruction === 'COPY')
      for (const name of context) cpSync(join(ROOT, name), join(image.cwd, name), { recursive: true });
    // Its own cache would be empty, and group 0 is root's to give.
    const command = rest.replace(/ --cache \S+/g, ' --prefer-offline').replace('-g 0', `-g ${process.getgid()}`);
    // System packages would be installed on this machine, not in the folder.
    if (instruction === 'RUN' && !command.startsWith('apt-get'))
      assertExit(await launch('sh', ['-c', command], { cwd: image.cwd }).done, 0);
  }
  return image;
}

test(
  "the ci-operator example's steps run from the Containerfile's files, under an arbitrary UID",
  needs('oc'),
  async (t) => {
    const root = scratch();
    for (const folder of [dirname(root), root]) chmodSync(folder, 0o755);
    const image = await buildImage(root);
    assert.ok(!existsSync(join(root, 'opt/ocp-recovery/node_modules/typescript')));
    // ci-operator adds oc. Ours, like Node.js, may lie in a home that is closed to others.
    const oc = process.env.PATH.split(delimiter)
      .map((folder) => join(folder, 'oc'))
      .find(existsSync);
    for (const [name, path] of Object.entries({ oc, node: process.execPath }))
      cpSync(path, join(root, 'usr/local/bin', name), { dereference: true });

    const lab = await testLab({ topology: 'single' });
    t.after(() => lab.stop());
    const [KUBECONFIG, ARTIFACT_DIR] = ['kubeconfig', 'artifacts'].map((name) => join(image.cwd, name));
    writeFileSync(KUBECONFIG, lab.kubeconfig);
    const PATH = `${join(root, 'usr/local/bin')}:/usr/bin:/bin`;
    const env = { ...image.env, PATH, KUBECONFIG, ARTIFACT_DIR, SHARED_DIR: image.cwd };

    const { steps } = load(read('examples/ci-operator.yaml')).tests[0];
    for (const { commands } of [steps.test[0], steps.post[0]]) {
      const script = commands.replace('ocp-recovery run', 'ocp-recovery run csr-signer-delete');
      const [program, ...args] = [...ARBITRARY_UID, 'bash', '-euc', script];
      assertExit(await launch(program, args, { cwd: image.cwd, env }).done, 0);
    }
    assert.equal(resultsIn(ARTIFACT_DIR).verdict, 'passed');
    assert.ok(existsSync(join(ARTIFACT_DIR, 'index.html')));
    assert.match(readFileSync(join(ARTIFACT_DIR, 'junit_recovery.xml'), 'utf8'), /name="lp-chaos--ocp-recovery"/);
  },
);
