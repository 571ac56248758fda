import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertExit, run } from '../support/cli.js';

test('on a real lab, a scenario passes and another catches its bug', async () => {
  const ended = await run([
    'csr-signer-delete',
    'token-held-empty',
    '--lab',
    '--topology',
    'single',
    '--fault',
    'token-guard-missing',
  ]);
  assertExit(ended, 1);
  assert.deepEqual(
    ended.results.scenarios.map(({ verdict, cleanup }) => [verdict, cleanup]),
    [
      ['passed', 'clean'],
      ['failed', 'repaired'],
    ],
    ended.output,
  );
  assert.match(ended.of['token-held-empty'].reason, /had an empty token/);
});
