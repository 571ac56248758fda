import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { check, cli } from '../support/cli.js';
import { needsShared, ROOT, SHARED } from '../support/needs.js';

const CASES = join(ROOT, 'selftest/dumps');

for (const [name, { why, exit, failed, says }] of Object.entries(
  JSON.parse(readFileSync(join(CASES, 'expected.json'), 'utf8')),
)) {
  test(`${name}: ${why}`, async () => {
    const ended = await cli(['check', join(CASES, name), '--json']);
    assert.ok(exit.includes(ended.code), ended.output);
    const findings = ended.stdout ? JSON.parse(ended.stdout).findings : [];
    if (failed)
      assert.deepEqual(
        findings.filter(({ verdict }) => verdict === 'failed').map((each) => each.check),
        failed,
      );
    for (const word of says) assert.ok(ended.output.includes(word), `${word} in ${ended.output}`);
  });
}

describe('a real 4.18 cluster', needsShared, () => {
  test('has one write fight, between two operators, and nothing else wrong', async () => {
    const { code, report } = await check([join(SHARED, 'dumps/write-fight-4.18.tar.xz')]);
    assert.equal(code, 1);
    assert.deepEqual(
      report.problems.map(({ check: id, operator, object }) => [id, operator, object]),
      [['no-hot-loop', 'machine-config', 'ConfigMap openshift-machine-config-operator/kube-rbac-proxy']],
    );
    assert.match(
      report.problems[0].message,
      /50 times in 98 min, by machine-config-operator and cluster-version-operator/,
    );
    assert.deepEqual(report.warnings, []);
  });

  test('is broken while it installs, by its Insights archive', async () => {
    const path = join(SHARED, 'dumps/insights-4.18-installing.tar.gz');
    const { code, report } = await check([path]);
    assert.equal(code, 1);
    const saying = (words) =>
      report.problems.filter(({ message }) => words.test(message)).map(({ operator }) => operator);
    assert.deepEqual(
      [...new Set(saying(/^ClusterOperator \S+ is /))],
      [
        'kube-apiserver',
        'kube-controller-manager',
        'kube-scheduler',
        'openshift-apiserver',
        'openshift-controller-manager',
        'authentication',
      ],
    );
    assert.equal(saying(/never reported/).length, 15);
    assert.match(
      (await cli(['check', path])).stdout,
      /^Read +Insights archive\n.*\nRelease +4\.18.*the install has not finished/,
    );
  });
});
