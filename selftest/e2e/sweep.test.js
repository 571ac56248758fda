import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { assertExit, cli, configWith, resultsIn, start } from '../support/cli.js';
import { startProxy } from '../support/proxy.js';
import { scratch } from '../support/scratch.js';
import { sweep } from '../support/sweep.js';
import { audited, configMap, CONFIRM, JOURNAL_HOME, OPERAND, secret, soon, testLab } from '../support/test-lab.js';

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
  assert.match(ended.stdout, /Spared: Secret \S+\/csr-signer\. .*only in a lab/);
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
    [
      command(...configWith({ knownFailures: [{ object: 'Secret a/b' }] })),
      /"knownFailures\[0\].reason" must be given/,
    ],
  ]) {
    const ended = await cli(args);
    assertExit(ended, 2);
    assert.match(ended.stderr, cause);
  }
});

test('a healthy operator passes a shard, in which a known failure is fixed and no key leaks', async () => {
  const key = (await lab.client.get(secret('csr-signer'))).data['tls.key'];
  const knownFailures = [
    { object: `ConfigMap ${OPERAND}/controller-manager-*`, disturbance: 'delete', reason: 'OCPBUGS-2' },
    { object: `ConfigMap ${OPERAND}/*`, disturbance: 'delete', reason: 'OCPBUGS-3' },
  ];
  const only = [
    '--only',
    `${OPERAND}/.*config delete,${OPERAND}/csr-signer blank,managed/service-ca`,
    '--shard',
    '1/2',
  ];
  const ended = await sweep([...lab.flags, ...CONFIRM, '--irreversible', ...only, ...configWith({ knownFailures })]);
  assertExit(ended, 0);
  const { scenarios, shard } = ended.results;
  assert.deepEqual(
    scenarios.map(({ id }) => id),
    shard.of.filter((_, index) => index % 2 === 0).map(({ id }) => id),
  );
  assert.deepEqual(new Set(scenarios.map(({ role }) => role)), new Set(['owned', 'input']));
  assert.ok(scenarios.filter(({ recoveries }) => recoveries.length > 0).length >= 2);
  assert.match(ended.stdout, /Fixed: the known failure of .*OCPBUGS-2/);
  assert.doesNotMatch(ended.stdout, /OCPBUGS-3/, 'some of its cases did not run');
  for (const name of readdirSync(ended.out).filter((each) => /\.(json|html|xml|md)$/.test(each)))
    assert.ok(!readFileSync(join(ended.out, name), 'utf8').includes(key.slice(60, 120)), name);
  await soon(async () => assert.equal(await lab.client.get(configMap('ocp-recovery-probe')), undefined));
});

test('no case passes if the log cannot be read after its fault', async (t) => {
  const proxy = await startProxy(lab);
  t.after(() => proxy.close());
  const out = scratch();
  const only = ['--only', `${OPERAND}/recycler-config delete`];
  const started = start(['sweep', 'kube-controller-manager', ...proxy.flags, ...CONFIRM, ...only, '--out', out]);
  proxy.after = ({ method, url }) => {
    if (method !== 'DELETE' || !url.endsWith('/recycler-config')) return;
    proxy.before = (request) => (request.url.includes('/log?') ? 403 : undefined);
  };
  assertExit(await started.done, 3);
  const { verdict, reason } = resultsIn(out).scenarios.at(-1);
  assert.equal(verdict, 'inconclusive');
  assert.match(reason, /could not be judged.*could not be read/);
});

test('an interrupted sweep puts an input back, and passes nothing', async () => {
  const input = configMap('service-ca', 'openshift-config-managed');
  const { data } = await lab.client.get(input);
  const out = scratch();
  const slow = configWith({ deadlines: { stillness: '5s', quiet: '1s' } });
  const started = start(
    command(...CONFIRM, '--irreversible', '--only', 'managed/service-ca garble', '--out', out, ...slow),
  );
  await soon(async () => assert.equal((await lab.client.get(input)).data['ca-bundle.crt'], 'Junk!'));
  started.child.kill('SIGINT');
  assertExit(await started.done, 130);
  assert.deepEqual((await lab.client.get(input)).data, data);
  assert.deepEqual(
    resultsIn(out).scenarios.map(({ verdict }) => verdict),
    ['inconclusive'],
  );
  await soon(async () => assert.equal(await lab.client.get(JOURNAL_HOME), undefined));
});
