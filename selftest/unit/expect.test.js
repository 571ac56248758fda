import assert from 'node:assert/strict';
import { test } from 'node:test';
import { expect } from '../../helpers/expect.js';
import { processState } from '../../helpers/process-state.js';

processState.driver = { assertValue: (assertion) => assertion() };

const isFailure = (pattern) => (error) => 'matcherResult' in error && pattern.test(error.message);
const quickly = { timeout: 60, intervals: [1] };

test("in a scenario, Playwright's matchers hold and fail, with the author's message first", async () => {
  expect({ a: 1, b: 'x' }).toMatchObject({ a: expect.any(Number), b: expect.not.stringContaining('y') });
  await expect(Promise.resolve(1)).resolves.not.toBe(2);
  assert.throws(() => expect(1, 'replicas').toBe(2), isFailure(/^replicas\n\n[^]*Expected/));
  await assert.rejects(expect(Promise.resolve(1), 'later').resolves.toBe(2), isFailure(/^later/));
});

test('poll asks until it holds, and fails with the last value', async () => {
  let reads = 0;
  await expect.poll(() => ++reads, { intervals: [1] }).toBe(3);
  await assert.rejects(expect.poll(() => 'stuck', quickly).toBe('done'), isFailure(/stuck[^]*Timeout 60ms/));
  await assert.rejects(
    expect
      .configure(quickly)
      .poll(() => 1)
      .not.toBe(1),
    isFailure(/Timeout 60ms/),
  );
});

test('poll ends at its timeout if a read hangs, and at once if one throws', async () => {
  await assert.rejects(expect.poll(() => new Promise(() => {}), quickly).toBe(1), isFailure(/Timeout 60ms/));
  await assert.rejects(expect.poll(() => assert.fail('no reply')).toBe(1), /no reply$/);
});

test('toPass tries a block again', async () => {
  let tries = 0;
  await expect(() => expect(++tries).toBe(3)).toPass({ intervals: [1] });
  await assert.rejects(expect(() => expect(1).toBe(2)).toPass(quickly), isFailure(/Timeout 60ms/));
  await assert.rejects(expect(() => {}).not.toPass(quickly), isFailure(/It passed/));
});

test('an added matcher works plainly, negated and polled', async () => {
  const own = expect.extend({ toBeEven: (value) => ({ pass: value % 2 === 0, message: () => `${value} is odd` }) });
  own(1).not.toBeEven();
  await own.poll(() => 2).toBeEven();
  assert.throws(() => own(3).toBeEven(), isFailure(/3 is odd/));
});
