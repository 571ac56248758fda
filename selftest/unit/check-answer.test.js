import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertExit, check, cli, configWith } from '../support/cli.js';
import { BACKING_OFF, clusterOperator, condition, listOf, pod, TIMESTAMP } from '../support/dumps.js';
import { scratch } from '../support/scratch.js';

const CONFIG = 'config.openshift.io/v1';
const CAUSE = `${'An outer controller reports a fault.\n'.repeat(40)}Cause: <b>disk</b> full`;
const node = (name, ready) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name },
  status: { conditions: [condition('Ready', ready)] },
});
const dumpOf = (...items) => scratch({ timestamp: TIMESTAMP, 'all.json': JSON.stringify(listOf(...items)) });
const broken = dumpOf(
  clusterOperator('authentication', { degraded: 'no API server' }),
  clusterOperator('etcd', { degraded: CAUSE }),
  pod('openshift-console', 'console-1', BACKING_OFF),
  node('a', 'True'),
  node('b', 'False'),
  {
    apiVersion: CONFIG,
    kind: 'ClusterVersion',
    metadata: { name: 'version' },
    status: { desired: { version: '4.18.3' } },
  },
  {
    apiVersion: CONFIG,
    kind: 'Infrastructure',
    metadata: { name: 'cluster' },
    status: { infrastructureName: 'prod-7', platform: 'AWS' },
  },
);
const reportsIn = (out) =>
  ['junit_recovery.xml', 'recovery-summary.html'].map((name) => readFileSync(join(out, name), 'utf8'));

test('the answer begins with what was read, goes on with the likely cause, and ends with what had no data', async () => {
  const { stdout } = await cli(['check', broken]);
  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => line.replace(/ +/, ' '));
  assert.deepEqual(lines.slice(0, 7), [
    'Read lists: all.json',
    'Cluster prod-7, AWS',
    'Release 4.18.3',
    'Time 2025-03-10 12:00:00 UTC',
    'Nodes 2, 1 NotReady',
    'Holds 2 ClusterOperators',
    'Missing Deployments, Events, ConfigMaps, Secrets, logs',
  ]);
  assert.match(lines[8], /^FAILED operators-healthy: ClusterOperator etcd is Degraded.*Cause: <b>disk<\/b> full/);
  assert.match(
    lines.at(-1),
    /^FAILED 2 failed, .* (\d+) of \d+ checks had no data\. Start with the etcd operator, and with Node b/,
  );
});

test('--json has one entry for each problem', async () => {
  const { report } = await check([broken]);
  assert.deepEqual(
    report.problems.map(({ check: id, operator, object }) => [id, operator, object]),
    [
      ['operators-healthy', 'etcd', 'ClusterOperator etcd'],
      ['operators-healthy', 'authentication', 'ClusterOperator authentication'],
      ['no-crash-loop', 'console', 'Pod openshift-console/console-1'],
    ],
  );
});

test("an operator of the user's config file is judged in a dump", async () => {
  const widget = {
    apiVersion: 'widgets.example.test/v1',
    kind: 'Widget',
    metadata: { name: 'main' },
    status: { conditions: [condition('Degraded', 'True')] },
  };
  const path = scratch({
    timestamp: TIMESTAMP,
    'namespaces/widgets/core/pods.yaml': JSON.stringify(listOf(pod('widgets', 'w-1', BACKING_OFF))),
    'cluster-scoped-resources/widgets.example.test/widgets/main.yaml': JSON.stringify(widget),
  });
  assertExit(await check([path]), 3);
  const operators = [
    {
      name: 'widgets',
      namespaces: ['widgets'],
      config: { apiVersion: widget.apiVersion, kind: 'Widget', name: 'main' },
    },
  ];
  const { report } = await check([path, ...configWith({ operators })]);
  assert.deepEqual(
    report.problems.map(({ operator, object }) => `${operator}: ${object}`),
    ['widgets: Pod widgets/w-1', 'widgets: Widget main'],
  );
});

test('--out writes the summary and JUnit, and replaces its own', async () => {
  const out = join(scratch(), 'new');
  assertExit(await cli(['check', broken, '--out', out]), 1);
  const [junit, page] = reportsIn(out);
  assert.match(
    junit,
    /failures="2" errors="0"[^]*name="check: operators-healthy".*\n *<failure message="ClusterOperator etcd/,
  );
  for (const text of [junit, page]) assert.ok(text.includes('prod-7') && !text.includes('<b>disk'));
  assert.match(page, /<title>Check: Failed/);

  assertExit(await cli(['check', dumpOf(clusterOperator('etcd')), '--out', out]), 0);
  assert.match(reportsIn(out)[0], /failures="0" errors="0"/);
  for (const [path, code] of [
    [join(out, 'gone'), 2],
    [dumpOf(pod('shop', 'a')), 3],
  ]) {
    assertExit(await cli(['check', path, '--out', out]), code);
    assert.match(reportsIn(out)[0], /failures="1" errors="0"/);
  }
});

test("--out refuses to replace somebody else's file", async () => {
  const out = scratch({ 'recovery-summary.html': 'my notes' });
  const ended = await cli(['check', broken, '--out', out]);
  assertExit(ended, 2);
  assert.match(ended.stderr, /Refused: .*recovery-summary.html/);
  assert.deepEqual(
    [readdirSync(out), readFileSync(join(out, 'recovery-summary.html'), 'utf8')],
    [['recovery-summary.html'], 'my notes'],
  );
});
