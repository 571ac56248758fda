import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { requireNamespaces } from '../../dist/lab/node/isolation/namespaces.js';
import { assertExit, cli, configWith, resultsIn } from '../support/cli.js';
import { ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { sweep } from '../support/sweep.js';

const OURS = join(ROOT, 'selftest/support/locksmith-operator');
const skip = await requireNamespaces().then(
  () => false,
  ({ message }) => message,
);

function labWith(mended) {
  const manifests = readFileSync(join(OURS, 'manifests/operator.yaml'), 'utf8');
  const checkout = scratch({ 'manifests/operator.yaml': manifests.replace("value: ''", `value: '${mended}'`) });
  const real = ['--real', `${checkout}=${join(OURS, 'locksmith.cjs')}`, '--inputs', join(OURS, 'inputs')];
  return ['--lab', '--topology', 'single', '--pace', 'lab', ...real];
}

/** One case for each of its bugs, and the deletions that show which repairs there are. */
const ONLY = [
  '/(key|password|tenant) delete',
  '/key crash-after-write',
  'locksmith-operator fail-write:3',
  '/tenant miss-events',
  '/password (stale-read|fail-write:1)',
].flatMap((pattern) => ['--only', pattern]);
const sweepOf = (mended) =>
  sweep([...labWith(mended), ...ONLY, '--workers', '2'], { operator: 'locksmith', timeout: 900_000 });
const faultCasesIn = ({ results }) => results.scenarios.filter(({ repair }) => repair);

describe('an operator with a bug for each kind of fault', { skip }, () => {
  let ended;
  const failure = (disturbance) => ended.failed.find((each) => each.disturbance === disturbance);
  before(async () => (ended = await sweepOf('')));

  test('fails those cases, and no other', () => {
    assertExit(ended, 1);
    assert.deepEqual(
      ended.failures,
      [
        'ConfigMap openshift-config/tenant, miss-events, same-end-state',
        'ConfigMap openshift-locksmith/key, crash-after-write:1, same-end-state',
        'ConfigMap openshift-locksmith/password, fail-write:1, same-end-state',
        'ConfigMap openshift-locksmith/password, stale-read, same-end-state',
        'Deployment openshift-locksmith/locksmith-operator, fail-write:3, same-end-state',
      ],
      ended.output,
    );
  });

  test('a failure shows the writes, the point of the fault, and how the end states differ', () => {
    assert.match(
      failure('crash-after-write:1').reason,
      /fingerprint was not renewed\.\n +undisturbed +1\. create .*key\n +2\. update .*fingerprint\n +this time +1\. create .*key\n +✕ +it is killed/,
    );
    assert.match(failure('fail-write:1').reason, /Secret openshift-locksmith\/draft is left over/);
    assert.match(failure('fail-write:3').reason, /ticket-\w+ is left over[^]*reply is lost/);
    assert.match(
      failure('miss-events').reason,
      /data\.tenant of .*binding no longer matches metadata\.uid of .*tenant/,
    );
    assert.match(failure('stale-read').reason, /data\.value of .*password has another value/);
  });

  test('its recording fails check', async () => {
    const checked = await cli(['check', join(ended.out, failure('stale-read').recording)]);
    assertExit(checked, 1);
    assert.match(checked.output, /FAILED +same-end-state/);
  });

  test('its saved specs repeat the failures', async () => {
    const spec = ['miss-events', 'crash-after-write:1'].map((name) => failure(name).spec.replace(/^import .*\n/, ''));
    const ids = spec.map((text) => /^scenario\("([^"]+)"/m.exec(text)[1]);
    const out = scratch();
    const flags = [...labWith(''), ...configWith({ spec: spec.join('') }), '--keep-going', '--out', out];
    const run = await cli(['run', ...ids, ...flags], { timeout: 600_000 });
    assertExit(run, 1);
    assert.deepEqual(
      resultsIn(out).scenarios.map(({ reason }) => /no longer matches|was not renewed/.exec(reason)?.[0]),
      ['no longer matches', 'was not renewed'],
      run.output,
    );
  });
});

test('its mended twin passes the same cases', { skip }, async () => {
  const ended = await sweepOf('yes');
  assertExit(ended, 0);
  assert.deepEqual(
    faultCasesIn(ended)
      .map(({ disturbance, verdict }) => `${disturbance} ${verdict}`)
      .sort(),
    [
      'crash-after-write:1 passed',
      'fail-write:1 passed',
      'fail-write:3 passed',
      'miss-events passed',
      'stale-read passed',
    ],
  );
});
