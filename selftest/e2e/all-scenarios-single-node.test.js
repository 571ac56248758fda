import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertExit, run } from '../support/cli.js';

test('every scenario passes on a single node', async () => {
  const ended = await run(['--lab', '--topology', 'single']);
  assertExit(ended, 0);
  assert.equal(ended.results.cluster.topology, 'SingleReplica');
  assert.deepEqual(
    ended.results.scenarios.map(({ verdict }) => verdict),
    Array(12).fill('passed'),
  );
  const [preflight] = ended.of['csr-signer-delete'].steps;
  assert.match(preflight.measured, /^true from the start|^[\d.]+ m?s$/);
});
