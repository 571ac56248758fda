import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { assertExit, cli, configWith } from './support/cli.js';
import { sweep } from './support/sweep.js';
import { audited, OPERAND, testLab } from './support/test-lab.js';

let lab;
before(async () => (lab = await testLab()));
after(() => lab?.stop());

const command = (...args) => ['sweep', 'kube-controller-manager', ...lab.flags, ...args];

test('a dry run writes nothing, and on a cluster lists only what is harmless', async () => {
  const ended = await audited(lab, () => cli(command('--dry-run')));
  assertExit(ended, 0);
  assert.deepEqual(ended.writes, []);
  assert.match(ended.stdout, /\d+ cases, in about \d/);
  assert.match(ended.stdout, /recycler-config \(owned\): it was created by the operator/);
  const commands = ended.stdout.split('\n').filter((line) => /^ +oc /.test(line));
  assert.ok(commands.some((line) => line.includes(`oc delete configmap config -n ${OPERAND}`)));
  assert.deepEqual(
    commands.filter((line) => /secret|-ca |"data"|openshift-config|revision-status|config-\d/.test(line)),
    [],
  );
  assert.match(ended.stdout, /Left out: Secret \S+\/csr-signer: .*--irreversible/);
});

test('without consent every case is blocked, and nothing is written', async () => {
  const ended = await audited(lab, () => sweep(lab.flags));
  assertExit(ended, 3);
  assert.deepEqual(ended.writes, []);
  assert.deepEqual(new Set(ended.results.scenarios.map(({ verdict }) => verdict)), new Set(['blocked']));
  assert.match(ended.stdout, /--confirm ocp-recovery-lab/);
});

test('a bad call names its cause', async () => {
  for (const [args, cause] of [
    [['sweep', 'kube-controler-manager', ...lab.flags, '--dry-run'], /Did you mean "kube-controller-manager"/],
    [command('--dry-run', '--only', 'no-such-thing'), /No case matches --only no-such-thing/],
    [command(...configWith({ knownFailures: [{ object: 'Secret a/b' }] })), /knownFailures\[0\].*"reason"/],
  ]) {
    const ended = await cli(args);
    assertExit(ended, 2);
    assert.match(ended.stderr, cause);
  }
});
