import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { z } from 'zod';
import { intervalsJson } from '../../core/report/intervals.js';
import { junitXml } from '../../core/report/junit.js';
import { commandToRepeat, commandToRepeatOne } from '../../core/report/repeat.js';
import { assertExit, cli, configWith, resultsIn } from '../support/cli.js';
import { kubeconfigOf } from '../support/proxy.js';
import {
  failing,
  HOSTILE,
  notRun,
  passing,
  resultsHolding,
  resultsOf,
  signerHistory,
  timelineOf,
} from '../support/sample-results.js';
import { scratch, scratchFile } from '../support/scratch.js';

/** Sippy knows `<failure>` and `<skipped>`, and takes all else for a pass. Two results of one name are a flake. */
function readAsSippy(xml) {
  const statuses = {};
  for (const [, name, body] of xml.matchAll(/<testcase name="([^"]*)"[^>]*>([^]*?)<\/testcase>/g)) {
    const id = name.endsWith(': cleanup') ? name : name.split(':')[0];
    const status = /<(failure|skipped)/.exec(body)?.[1] ?? 'success';
    statuses[id] = id in statuses ? 'flake' : status;
  }
  return statuses;
}

const eightBlocked = Array.from({ length: 8 }, (_, index) => notRun(`b${index}`, 'blocked'));
const eightSkipped = Object.fromEntries(eightBlocked.map(({ id }) => [id, 'skipped']));
const RUNS = {
  passed: [[passing('a')], { a: 'success' }],
  failed: [[failing('a')], { a: 'failure' }],
  inconclusive: [[passing('a'), notRun('b', 'inconclusive')], { a: 'success', b: 'skipped', run: 'failure' }],
  blocked: [eightBlocked, { ...eightSkipped, run: 'failure' }],
  'not applicable in part': [[passing('a'), notRun('b', 'not-applicable')], { a: 'success', b: 'skipped' }],
  'not applicable at all': [[notRun('b', 'not-applicable')], { b: 'skipped', run: 'failure' }],
  'one failure that blocks eight': [[failing('a'), ...eightBlocked], { a: 'failure', ...eightSkipped }],
  'a failed cleanup': [[passing('a', { cleanup: 'failed' })], { a: 'success', 'a: cleanup': 'failure' }],
  'interrupted after a pass': [[passing('a')], { a: 'success', run: 'failure' }, { interrupted: true }],
  'no scenario': [[], { run: 'failure' }, { verdict: 'blocked', reason: 'No answer.' }],
};

for (const [name, [scenarios, expected, more]] of Object.entries(RUNS)) {
  test(`Sippy reads a run rightly: ${name}`, () => {
    const xml = junitXml(resultsOf(scenarios, more));
    assert.deepEqual(readAsSippy(xml), expected);
    assert.doesNotMatch(xml, /<error/);
  });
}

test("the config's suite and Jira component, and what was typed, reach the reports and survive a merge", async () => {
  const [out, merged] = [scratch(), scratch()];
  const config = configWith({
    deadlines: { outage: '1s' },
    junit: { suite: 'lp-chaos--recovery', jiraComponent: 'Networking / DNS' },
  });
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const kubeconfig = scratchFile(
    'k',
    JSON.stringify(kubeconfigOf({ server: `https://127.0.0.1:${server.address().port}` })),
  );
  const flags = ['--shard', '1/1', '--keep-going', '--confirm', 'prod', '--kubeconfig', kubeconfig, '--out', out];
  await cli(['run', '1821690', ...config, ...flags]);
  assertExit(await cli(['report', out, '--out', merged]), 3);
  for (const dir of [out, merged]) {
    const xml = readFileSync(join(dir, 'junit_recovery.xml'), 'utf8');
    assert.match(xml, /<testsuite name="lp-chaos--recovery"/);
    assert.match(xml, /<testcase name="\[Jira:&quot;Networking \/ DNS&quot;\] csr-signer-delete: /);
    assert.equal(readdirSync(dir).filter((name) => /^e2e-timelines.*\.json$/.test(name)).length, 1);
  }
  const [shard, whole] = [out, merged].map(resultsIn);
  assert.match(commandToRepeat(shard), /^ocp-recovery run 1821690 --shard 1\/1 --config [\w.]+ --keep-going$/);
  assert.match(commandToRepeat(whole), /^ocp-recovery run 1821690 --config [\w.]+ --keep-going$/);
  assert.match(commandToRepeatOne(shard, shard.scenarios[0]), /^ocp-recovery run csr-signer-delete --config/);
});

const intervalsSchema = z.strictObject({
  items: z.array(
    z.strictObject({
      level: z.enum(['Info', 'Warning', 'Error']),
      source: z.string(),
      display: z.boolean(),
      locator: z.strictObject({ type: z.string(), keys: z.record(z.string(), z.string()) }),
      message: z.strictObject({
        reason: z.string(),
        cause: z.string(),
        humanMessage: z.string(),
        annotations: z.record(z.string(), z.string()),
      }),
      from: z.iso.datetime({ precision: 0 }),
      to: z.iso.datetime({ precision: 0 }),
    }),
  ),
});

test('intervals have the documented shape, are sorted, and none is empty', () => {
  for (const results of [resultsOf([passing('a'), failing('b'), notRun('c', 'blocked')]), resultsHolding(HOSTILE)]) {
    const { items } = intervalsSchema.parse(JSON.parse(intervalsJson(results)));
    const starts = items.map(({ from }) => Date.parse(from));
    assert.deepEqual(
      starts,
      starts.toSorted((a, b) => a - b),
    );
    assert.ok(items.every(({ from, to }) => from < to));
  }
});

test("scenarios, conditions and Events have the sources that Sippy's chart opens on", () => {
  const degraded = (t, status) => ({
    t,
    resource: 'clusteroperators',
    type: 'MODIFIED',
    object: { metadata: { name: 'dns' }, status: { conditions: [{ type: 'Degraded', status }] } },
  });
  const timeline = timelineOf([degraded(7000, 'True'), degraded(9000, 'False'), ...signerHistory(7)]);
  const scenarios = [passing('a'), failing('b', { timeline }), passing('c', { verdict: 'inconclusive' })];
  const { items } = JSON.parse(intervalsJson(resultsOf(scenarios)));
  const of = (wanted) => items.filter(({ source, display }) => source === wanted && display);
  assert.deepEqual(
    of('E2ETest').map(({ locator, message }) => `${locator.keys['e2e-test']} ${message.annotations.status}`),
    ['a Passed', 'b Failed', 'c Failed'],
  );
  assert.deepEqual(
    of('OperatorState').map(({ locator, message, from, to }) =>
      [locator.keys, message.annotations, from, to].map((each) => each.slice?.(14, 19) ?? each),
    ),
    [[{ clusteroperator: 'dns' }, { condition: 'Degraded', status: 'True' }, '05:07', '05:09']],
  );
  assert.ok(of('KubeEvent').some(({ message }) => message.humanMessage === 'SecretUpdated csr-signer'));
});

test('intervals place each step and finding in wall time', () => {
  const { items } = JSON.parse(intervalsJson(resultsOf([failing()])));
  assert.deepEqual(
    items
      .filter(({ source }) => source !== 'KubeEvent')
      .map(({ level, message, from, to }) => `${level} ${message.reason} ${from.slice(14, 19)} ${to.slice(14, 19)}`),
    [
      'Error Run 04:50 08:00',
      'Error E2ETestFinished 05:00 05:41',
      'Info Disturbance 05:05 05:06',
      'Info Wait 05:05 05:07',
      'Info Disturbance 05:06 05:39',
      'Error Finding 05:16 05:17',
      'Info Cleanup 05:40 05:41',
    ],
  );
});
