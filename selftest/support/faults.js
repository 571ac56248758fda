import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertExit, check, run } from './cli.js';
import { ROOT } from './needs.js';

/** The table of faults in docs/lab.md: the scenarios that each must fail. */
export function scenariosToFail() {
  const [table] = /^\| `--fault` .*\n(\|.*\n)+/m.exec(readFileSync(join(ROOT, 'docs/lab.md'), 'utf8'));
  const names = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, name]) => name);
  const rows = table
    .trim()
    .split('\n')
    .slice(2)
    .map((row) => row.split('|'));
  return new Map(rows.map(([, fault, , scenarios]) => [names(fault)[0], names(scenarios)]));
}

/** Through the real command line, `fault` must fail the one of `ids` that docs/lab.md names, with `cause` in the first line. */
export function mustFail(fault, ids, cause, andThen = () => undefined) {
  const id = ids.find((one) => scenariosToFail().get(fault).includes(one));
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
