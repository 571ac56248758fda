// The single executable, called as openshift-tests calls it, on a machine without Node.js.
import assert from 'node:assert/strict';
import { closeSync, existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { assertExit, launch } from '../support/cli.js';
import { ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { testLab } from '../support/test-lab.js';

const folder = scratch();
const executable = join(folder, 'ocp-recovery-tests-ext');
const artifacts = join(scratch(), 'made-by-the-extension');
const CONSENT = { OCP_RECOVERY_CONFIRM: 'ocp-recovery-lab' };
let lab;

before(async () => {
  const building = launch(process.execPath, ['scripts/extension/build.js', folder], { cwd: ROOT }).done;
  lab = await testLab({ topology: 'single', fault: 'csr-signer-hot-loop' });
  assertExit(await building, 0);
});
after(() => lab.stop());

function call(args, variables = {}) {
  const env = { PATH: scratch(), KUBECONFIG: lab.file, EXTENSION_ARTIFACT_DIR: artifacts, ...variables };
  return launch(executable, args, { env }).done;
}

/** openshift-tests reads stderr together with stdout, and drops a last line that has no newline. */
const linesOf = ({ output }) =>
  output
    .split('\n')
    .slice(0, -1)
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));

const tests = {};
const idOf = ({ name }) => /\] (\S+): /.exec(name)[1];

async function runTest(id, variables) {
  const { name } = tests[id];
  const [result, ...others] = linesOf(await call(['run-test', '-n', name, '-o', 'jsonl'], variables));
  assert.deepEqual([result.name, others], [name, []]);
  for (const time of [result.startTime, result.endTime])
    assert.match(time, /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6} UTC$/);
  return result;
}

test('it is an ELF file, whose info and images are JSON and nothing else', async () => {
  const [file, magic] = [openSync(executable), Buffer.alloc(4)];
  readSync(file, magic);
  closeSync(file);
  assert.equal(magic.toString('latin1'), '\u007fELF');
  const { apiVersion, component, suites } = JSON.parse((await call(['info'])).output);
  assert.deepEqual([apiVersion, component.name], ['v1.1', 'ocp-recovery']);
  assert.ok(suites.length > 0 && suites.every(({ parallelism }) => parallelism === 1));
  assert.deepEqual(JSON.parse((await call(['images'])).output), []);
});

test("list takes origin's flags, and has a test for each of the cluster's operators", async () => {
  const flags = [
    '--platform=none',
    '--topology=SingleReplica',
    '--version=4.20',
    '--feature-gate=A',
    '--feature-gate=B',
  ];
  for (const listed of linesOf(await call(['list', '-o', 'jsonl', ...flags]))) tests[idOf(listed)] = listed;
  assert.deepEqual(tests['csr-signer-delete'].labels['suite:bugs'], {});
  assert.deepEqual(tests['cluster-operator-delete.kube-apiserver'].labels['suite:operators'], {});
});

test('without a cluster, each generic scenario is still listed', async () => {
  const listed = linesOf(await call(['list', '-o', 'jsonl'], { KUBECONFIG: join(folder, 'none') }));
  assert.ok(listed.map(idOf).includes('cluster-operator-delete'));
});

test('a scenario that is blocked has failed, and says which variable gives consent', async () => {
  const { result, error } = await runTest('csr-signer-delete');
  assert.equal(result, 'failed');
  assert.match(error, /OCP_RECOVERY_CONFIRM=ocp-recovery-lab/);
});

test('a test passes on a sound operator', async () => {
  const { result, output } = await runTest('cluster-operator-delete.kube-apiserver', CONSENT);
  assert.equal(result, 'passed', output);
});

test('a test fails on an operator with the bug, and leaves its report', async () => {
  const { result, error } = await runTest('csr-signer-delete', CONSENT);
  assert.equal(result, 'failed');
  assert.match(error, /csr-signer was rewritten \d+ times/);
  const reports = readdirSync(artifacts).findLast((name) => name.startsWith('csr-signer-delete'));
  assert.ok(existsSync(join(artifacts, reports, 'recovery-summary.html')));
});
