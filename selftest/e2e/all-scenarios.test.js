import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { after, before, test } from 'node:test';
import { CHECKS } from '../../dist/core/checks/all.js';
import { assertPages, needsChromium } from '../support/browser.js';
import { assertExit, check, cli, run } from '../support/cli.js';
import { collectSecrets } from '../support/leaks.js';
import { audited, CONFIRM, JOURNAL_HOME, testLab } from '../support/test-lab.js';

let lab, leaks, plainBefore, ended;

/** How each Secret and ConfigMap begins in etcd itself. */
async function storedPrefixes() {
  const ranges = ['secrets', 'configmaps'].map(async (resource) => {
    const body = JSON.stringify({ key: btoa(`/registry/${resource}/`), range_end: btoa(`/registry/${resource}0`) });
    const asked = request({ socketPath: lab.etcdSocket, path: '/v3/kv/range', method: 'POST' }).end(body);
    const { kvs } = await json((await once(asked, 'response'))[0]);
    return kvs.map(({ value }) => /^k8s(:enc:\w+:v1:\d+:)?/.exec(atob(value))[0]);
  });
  return [...new Set((await Promise.all(ranges)).flat())];
}

before(async () => {
  lab = await testLab();
  leaks = await collectSecrets(lab);
  plainBefore = await storedPrefixes();
  ended = await audited(lab, () =>
    run([...lab.flags, ...CONFIRM, '--irreversible', '--exclude', 'encryption-key-rotation']),
  );
});
after(async () => {
  leaks.stop();
  await lab.stop();
});

test('the scenarios pass on a healthy lab, in the order of `list`', async () => {
  assertExit(ended, 0);
  const listed = JSON.parse((await cli(['list', '--json'])).stdout).filter(
    ({ id }) => id !== 'encryption-key-rotation',
  );
  assert.deepEqual(
    ended.results.scenarios
      .toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))
      .map(({ id, verdict, cleanup }) => [id, verdict, cleanup]),
    listed.map(({ id, irreversible }) => [id, 'passed', irreversible ? 'partial' : 'clean']),
  );
  for (const { findings } of ended.results.scenarios) assert.equal(findings.length, CHECKS.length);
  assert.equal(ended.results.cluster.lab, true);
});

test('the token was really blanked a hundred times', () => {
  assert.ok(ended.writes.filter((write) => /^patch .*localhost-recovery-client-token$/.test(write)).length >= 100);
});

test('etcd holds ciphertext after encryption-under-debug', async () => {
  assert.deepEqual(plainBefore, ['k8s']);
  assert.deepEqual(await storedPrefixes(), ['k8s:enc:aescbc:v1:1:']);
});

test('nothing of ours is left, and the log levels are as they were', async () => {
  assert.equal(await lab.client.get(JOURNAL_HOME), undefined);
  for (const plural of ['kubeapiservers', 'openshiftapiservers']) {
    assert.equal(
      (await lab.client.json('GET', `/apis/operator.openshift.io/v1/${plural}/cluster`)).spec.operatorLogLevel,
      'Normal',
    );
  }
  assert.deepEqual(
    readdirSync(ended.out).filter((name) => name.startsWith('.')),
    [],
  );
});

test('no Secret value or credential is in any output of a passing run', () => leaks.assertAbsentFrom(ended));

test('both pages show the passing run', needsChromium, () => assertPages(ended.out, ended.results));

test('the report tabulates how long each owned object took to return', () => {
  const { recoveries } = ended.of['owned-objects-return'];
  assert.equal(recoveries.length, 14);
  assert.ok(!JSON.stringify(recoveries).includes('service-account-private-key'));
  assert.ok(readFileSync(join(ended.out, 'verification.md'), 'utf8').includes('recycler-config'));
});

test('check finds nothing in the recording of a pass, nor in the live cluster', async () => {
  assert.deepEqual((await check([join(ended.out, ended.of['encryption-under-debug'].recording)])).failed, []);
  const live = await check(lab.flags);
  assertExit(live, 0);
  // These judge what follows a write or a promotion, and one look at a cluster sees neither.
  assert.deepEqual(
    live.report.findings
      .filter(({ verdict }) => verdict !== 'passed')
      .map(({ check: id }) => id)
      .sort(),
    ['contains', 'heals-or-says-so', 'same-end-state', 'signing-key-order'],
  );
});

test('once encrypted, first enablement does not apply and a rotation rewrites etcd', async () => {
  const again = await run([
    'encryption-under-debug',
    'encryption-key-rotation',
    ...lab.flags,
    ...CONFIRM,
    '--irreversible',
  ]);
  assertExit(again, 0);
  assert.deepEqual(
    again.results.scenarios.map(({ verdict }) => verdict),
    ['not-applicable', 'passed'],
  );
  assert.deepEqual(await storedPrefixes(), ['k8s:enc:aescbc:v1:2:']);
  assert.ok(
    !(await lab.client.json('GET', '/apis/operator.openshift.io/v1/kubeapiservers/cluster')).spec
      .unsupportedConfigOverrides,
  );
});
