import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertExit, run } from '../support/cli.js';

test('on a real lab, a scenario passes and another catches its bug', async () => {
  const ended = await run([
    'token-held-empty',
    'csr-signer-delete',
    '--lab',
    '--topology',
    'single',
    '--fault',
    'csr-signer-hot-loop',
  ]);
  assertExit(ended, 1);
  assert.deepEqual(
    ended.results.scenarios.map(({ verdict, cleanup }) => [verdict, cleanup]),
    [
      ['passed', 'clean'],
      ['failed', 'clean'],
    ],
    ended.output,
  );
  assert.match(ended.of['csr-signer-delete'].reason, /csr-signer was rewritten \d+ times/);
});
