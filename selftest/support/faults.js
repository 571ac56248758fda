import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertExit, check, run } from './cli.js';

/** Through the real command line, `fault` must fail the last of `ids`, with `cause` in the first line. */
export function mustFail(fault, ids, cause, andThen = () => undefined) {
  const id = ids.at(-1);
  test(`${fault} fails ${id}`, async (t) => {
    const ended = await run([...ids, '--lab', '--fault', fault]);
    assertExit(ended, 1);
    const { verdict, reason, cleanup, findings, recording } = ended.of[id];
    assert.equal(verdict, 'failed', ended.output);
    assert.match(reason.split('\n')[0], cause);
    assert.notEqual(cleanup, 'failed', ended.output);
    assert.ok(ended.stdout.includes(reason.split('\n')[0]));
    // The report quotes the fault from the command line, in `builds`. The rest is what the lab says of itself.
    const learned = JSON.stringify({ ...ended.results.cluster, builds: undefined });
    assert.ok(!learned.includes(fault), 'the lab does not tell which fault is on');

    const failed = findings.filter((finding) => finding.verdict === 'failed').map((finding) => finding.check);
    assert.deepEqual(
      (await check([join(ended.out, recording)])).failed,
      failed,
      'the recording gives the same failures',
    );
    await andThen(ended, t);
  });
}
