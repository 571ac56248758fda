import assert from 'node:assert/strict';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { assertExit, cli, isolated, launch, resultsIn, run, start } from '../support/cli.js';
import { needs, ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { CONFIRM } from '../support/test-lab.js';

const IDS = ['csr-signer-delete', 'token-held-empty', 'operator-scaled-to-zero', 'operator-namespace-wipe'];
const folder = scratch();
const [kubeconfig, auditLog] = ['kubeconfig', 'audit.log'].map((name) => join(folder, name));
let lab, shards, merged;

before(async () => {
  lab = start(['lab', 'up', '--kubeconfig-out', kubeconfig, '--audit-log', auditLog]);
  await lab.until(/The lab is up/);
  shards = await Promise.all([
    run([...IDS, '--shard', '1/2', '--kubeconfig', kubeconfig, ...CONFIRM, '--pace', 'lab']),
    run([...IDS, '--shard', '2/2', '--lab']),
  ]);
  merged = scratch();
});
after(() => lab.child.kill());

test('two shards on two labs merge into one report with every scenario once', async () => {
  for (const shard of shards) assertExit(shard, 0);
  assertExit(await cli(['report', ...shards.map(({ out }) => out), '--out', merged]), 0);
  assert.deepEqual(
    resultsIn(merged).scenarios.map(({ id, verdict }) => [id, verdict]),
    IDS.map((id) => [id, 'passed']),
  );
  for (const id of IDS) assert.ok(existsSync(join(merged, `recordings/${id}.jsonl.gz`)));
});

test('a missing shard is not a pass', async () => {
  assertExit(await cli(['report', shards[0].out, '--out', scratch()]), 3);
});

test('the commands of verification.md, run by the real oc, do what they say', needs('oc'), async () => {
  const env = isolated({ KUBECONFIG: kubeconfig, HOME: scratch() });
  const sh = async (command) => {
    const ended = await launch('sh', ['-ec', command], { env }).done;
    assertExit(ended, 0);
    return ended.stdout;
  };
  const writes = () =>
    readFileSync(auditLog, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter(({ verb }) => !['get', 'list', 'watch'].includes(verb));
  assert.match(await sh('oc get clusteroperators'), /kube-controller-manager/);

  const commands = [
    ...readFileSync(join(merged, 'verification.md'), 'utf8').matchAll(/^ *```sh\n([^]*?)\n *```$/gm),
  ].map(([, command]) => command.trim());
  const done = [];
  for (const command of commands) {
    const from = writes().length;
    await sh(command);
    const made = writes()
      .slice(from)
      .map(
        ({ verb, objectRef, responseStatus }) =>
          `${verb} ${objectRef.resource} ${objectRef.namespace} ${responseStatus.code < 300}`,
      );
    done.push([...new Set(made)].join());
    if (command.includes('immutable')) {
      assert.equal(
        await sh(
          `oc get secret localhost-recovery-client-token -n openshift-kube-controller-manager -o jsonpath='{.immutable},{.data.token}'`,
        ),
        'true,',
      );
    }
  }
  const [operand, wiped] = ['openshift-kube-controller-manager', 'openshift-apiserver-operator'];
  const expected = [
    `delete secrets ${operand}`,
    // The nudge is one command, and each of its three writes is undone by another.
    `create configmaps ${operand} true,patch kubecontrollermanagers undefined true,patch pods ${operand}`,
    `delete configmaps ${operand}`,
    'patch kubecontrollermanagers undefined',
    `patch pods ${operand}`,
    ...['patch secrets', 'delete secrets'].map((write) => `${write} ${operand}`),
    'patch deployments openshift-network-operator',
    ...['secrets', 'configmaps', 'pods'].map((resource) => `delete ${resource} ${wiped}`),
  ];
  // Those three are sent side by side, so they are undone in any order.
  const sorted = (writes) => writes.toSpliced(2, 3, ...writes.slice(2, 5).toSorted((a, b) => a.localeCompare(b)));
  assert.deepEqual(sorted(done), sorted(expected.map((write) => `${write} true`)));
});

test('npx playwright test uses a lab of its own, and writes the reports', async () => {
  const out = scratch();
  const ended = await launch('npx', ['playwright', 'test', '--grep', 'leader-lease-delete'], {
    cwd: ROOT,
    env: isolated({ ARTIFACT_DIR: out }),
  }).done;
  assertExit(ended, 0);
  assert.deepEqual(
    resultsIn(out).scenarios.map(({ id, verdict }) => [id, verdict]),
    [['leader-lease-delete', 'passed']],
  );
});

test("the lab's kubeconfig is private, and goes with the lab", async () => {
  assert.equal(statSync(kubeconfig).mode & 0o077, 0);
  lab.child.kill('SIGINT');
  assertExit(await lab.done, 130);
  assert.equal(existsSync(kubeconfig), false);
});
