// Release 6ed750a wrote these recordings on its lab, and findings.json is what its own `check` made of them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertExit, check } from '../support/cli.js';
import { ROOT } from '../support/needs.js';

const FOLDER = join(ROOT, 'selftest/released/recordings');
/** The words may get better. The object and what was seen of it may not change. */
const subjectOf = (message) => message?.split(/[;,]/)[0];
const essence = ({ verdict, message, measured, at }) =>
  verdict === 'failed' ? { verdict, subject: subjectOf(message), measured, at } : { verdict };

for (const [name, then] of Object.entries(JSON.parse(readFileSync(join(FOLDER, 'findings.json'), 'utf8')))) {
  test(`the released recording ${name} gives the findings that it gave`, async () => {
    const now = await check([join(FOLDER, `${name}.jsonl.gz`)]);
    assertExit(now, then.verdict === 'failed' ? 1 : 0);
    assert.deepEqual([now.report.format, now.report.verdict], [1, then.verdict]);
    for (const finding of then.findings)
      assert.deepEqual(essence(now.of[finding.check]), essence(finding), finding.check);
    assert.equal(now.failed.length, then.findings.filter(({ verdict }) => verdict === 'failed').length);
  });
}
