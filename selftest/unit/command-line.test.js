import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { select } from '../../cli/run/selection.js';
import { assertExit, cli, configWith, isolated, resultsIn } from '../support/cli.js';
import { kubeconfigOf } from '../support/proxy.js';
import { scratch, scratchFile } from '../support/scratch.js';

const BAD_CALLS = {
  'an unknown id': [['run', 'csr', '--lab'], /no scenario or bug "csr"[^]*csr-signer-delete \(1821690, 1821689\)/],
  'an unknown id to exclude': [['run', '--lab', '--exclude', 'csr'], /no scenario or bug "csr"/],
  'an unknown flag': [
    ['run', '--lab', '--fast'],
    /^error: unknown option '--fast'.*--fault.* See: ocp-recovery run --help\n$/,
  ],
  'an unknown fault': [['run', '--lab', '--fault', 'fire'], /token-snapshot-race.*operator-unauthorized/],
  'an unknown command': [['walk'], /^error: unknown command 'walk'.*restore.*\n$/],
  'an unknown operator': [['run', '--lab', '--operator', 'etcd=/bin/true'], /kube-controller-manager=BINARY/],
  'a fault without the lab': [['run', '--fault', 'revision-storm'], /needs --lab/],
  'the lab and a kubeconfig': [['run', '--lab', '--kubeconfig', 'x'], /cannot be used with/],
  'a shard past the last': [['run', '--lab', '--shard', '3/2'], /I from 1 to N/],
  'a duration without a unit': [['check', '--watch', '10'], /not a duration/],
  'no kubeconfig': [['check'], /^There is no kubeconfig at .*--lab\n$/],
  'a broken kubeconfig': [
    ['run', '--kubeconfig', scratchFile('k', 'users:\n- token: "hunter2hunter2\n  x: [')],
    /^The kubeconfig \S+ is not valid YAML, at line \d+\.\n$/,
  ],
  'an unknown context': [
    ['check', '--context', 'prod', '--kubeconfig', scratchFile('k', JSON.stringify(kubeconfigOf({})))],
    /no context "prod".*It has: test/,
  ],
  'an unknown key in the config': [['list', ...configWith({ deadline: {} })], /no key "deadline".*deadlines/],
  'an unknown deadline': [
    ['list', ...configWith({ deadlines: { recreat: '5s' } })],
    /no key "deadlines.recreat".*recreate/,
  ],
  'a deadline without a unit': [
    ['list', ...configWith({ deadlines: { quiet: 90 } })],
    /"deadlines.quiet": "90" is not a duration/,
  ],
  'a scenario folder that is not there': [
    ['list', ...configWith({ scenarios: ['nowhere'] })],
    /"scenarios" names \S+nowhere/,
  ],
  'a spec that does not parse': [['list', ...configWith({ spec: 'scenario(' })], /Cannot load \S+own.spec.ts/],
  'an id twice': [
    ['list', ...configWith({ spec: `scenario('token-held-empty', { title: 'x' }, async () => {});` })],
    /Two scenarios have the id/,
  ],
  "someone's kubeconfig as the lab's": [
    ['lab', 'up', '--kubeconfig-out', scratchFile('config', 'precious')],
    /exists and is not a lab's kubeconfig/,
  ],
};

for (const [name, [args, message]] of Object.entries(BAD_CALLS)) {
  test(`${name} exits 2 and says what is valid`, async () => {
    const ended = await cli(args);
    assertExit(ended, 2);
    assert.match(ended.stderr, message);
    assert.doesNotMatch(ended.output, /\n\s+at |hunter2/);
  });
}

test('an unreachable cluster gets one message, and reports in $ARTIFACT_DIR that are not green', async () => {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const kubeconfig = scratchFile(
    'k',
    JSON.stringify(kubeconfigOf({ server: `https://127.0.0.1:${server.address().port}` })),
  );
  const out = scratch();
  const ended = await cli(['run'], { env: isolated({ KUBECONFIG: kubeconfig, ARTIFACT_DIR: out }) });
  server.close();
  assertExit(ended, 3);
  assert.equal(ended.output.match(/Cannot reach https:\/\/127.0.0.1/g).length, 1, ended.output);
  assert.doesNotMatch(ended.output, /\n\s+at /);
  assert.equal(resultsIn(out).verdict, 'blocked');
  assert.ok(existsSync(join(out, 'index.html')));
  assert.match(readFileSync(join(out, 'junit_recovery.xml'), 'utf8'), /<failure/);
});

test('any bug number selects its scenarios; what is irreversible only on request', async () => {
  const all = JSON.parse((await cli(['list', '--json'])).stdout);
  const ids = (names, exclude = [], irreversible = false) =>
    select(all, { names, exclude, irreversible }).chosen.map(({ id }) => id);
  for (const name of ['1821689', '1821690', 'BZ1821690', 'csr-signer-delete'])
    assert.deepEqual(ids([name]), ['csr-signer-delete']);
  assert.deepEqual(ids(['1819256'], ['token-held-empty']), ['token-blank-loop']);
  assert.deepEqual(ids(['1900446']), ['signing-keys-valid']);
  assert.deepEqual(ids(['1900446'], [], true), [
    'signing-keys-valid',
    'signing-key-rotation',
    'signing-key-held-empty',
  ]);
  assert.deepEqual(ids(['rhba-2020:0062']), ['encryption-under-debug']);
});
