import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readConfig } from '../../cli/run/config.js';
import { knownFailureOf } from '../../cli/run/known-scenarios.js';
import { defineScript } from '../../cli/script/definition.js';
import { headerOf } from '../../cli/script/header.js';
import { scratchFile } from '../support/scratch.js';

const define = (content, name = 'steps.sh') => defineScript(scratchFile(name, content));
const SCRIPT = '#!/bin/bash\n# Title: it heals – soon\n# bugs: 1821690, OCPBUGS-1\n\noc delete pod a\n';

test('the comments before the first command are the header', () => {
  const source = `# A note: this is prose.
# stop after: 2m
# allow-conditions: ADegraded BDegraded
# allow-restarts: sidecar
# allow-finding: no-hot-loop, on a, b
# disturbs: dns
true
# title: too late`;
  assert.deepEqual(headerOf(source), {
    stopAfter: '2m',
    allow: { conditions: ['ADegraded', 'BDegraded'], restartsOf: ['sidecar'], findings: ['no-hot-loop, on a, b'] },
    disturbs: ['dns'],
  });
});

for (const [form, content] of Object.entries({
  'as it is': SCRIPT,
  'with a byte order mark and CRLF': `\uFEFF${SCRIPT.replaceAll('\n', '\r\n')}`,
  'with carriage returns alone': SCRIPT.replaceAll('\n', '\r'),
  'with no-break spaces in its header': SCRIPT.replace('it heals', 'it\u00a0heals'),
  'with colour codes': SCRIPT.replace(/# Title.*/, '\u001b[32m$&\u001b[0m'),
  'in UTF-16': Buffer.from(`\uFEFF${SCRIPT}`, 'utf16le'),
}))
  test(`a script is read ${form}`, () => {
    const { id, title, bugs } = define(content, '1821690.sh');
    assert.deepEqual({ id, title, bugs }, { id: '1821690', title: 'it heals – soon', bugs: [1821690, 'OCPBUGS-1'] });
  });

const listed = (content) =>
  define(content)
    .script.listCommands()
    .map((line) => line.trim());

test('what a terminal or a web page added to a command is dropped, and what the script quotes is kept', () => {
  assert.deepEqual(listed('oc delete\u00a0cm a'), ['1  oc delete cm a']);
  assert.deepEqual(listed('\u001b[1;32m[qa@bastion ~]$\u001b[0m oc delete cm a\ndeleted'), ['1  oc delete cm a']);
  assert.deepEqual(listed('echo "5\u00a0km"'), ['1  echo "5\u00a0km"']);
});

test('prompts and the output between them are dropped, and each command keeps its line', () => {
  for (const prompt of ['$ ', '$', '[qa@bastion ~]$ ', 'qa@laptop:~/bugs$ ', '[root@bastion ~]# ', '# ', '1. '])
    assert.deepEqual(
      listed(`${prompt}oc delete cm a\r\nconfigmap "a" deleted\r\n${prompt}oc get cm\r\nNAME   DATA\r\nit's   1`),
      ['1  oc delete cm a', '3  oc get cm'],
      prompt,
    );
});

test('a command that was typed on a node is not run on this machine', () => {
  assert.throws(
    () => define('$ oc debug node/a\nsh-5.1# rm -rf /etc/kubernetes'),
    /Line 2 was typed on another machine/,
  );
});

test('a dry run checks the syntax, and shows no value that a report would hide', () => {
  assert.throws(() => listed('for i in 1 2; do\ntrue'), /error in line 3/);
  assert.deepEqual(listed('WORD=hunter22\noc create cm a --from-literal=DB_PASS=abcd --from-literal=mode=tcp'), [
    '1  WORD=[redacted]',
    '2  oc create cm a --from-literal=DB_PASS=[redacted] --from-literal=mode=tcp',
  ]);
});

test('a known failure of a scenario holds for its releases alone', () => {
  const config = (release) =>
    readConfig(scratchFile('config.yaml', `knownFailures: [{ id: a, release: ${release}, reason: b }]`));
  const covered = (release) =>
    ['4.2.0', '4.19.3', '4.20.0-0.nightly'].filter((version) =>
      knownFailureOf(config(release).knownScenarios, 'a', version),
    );
  assert.deepEqual(covered('4.19'), ['4.19.3']);
  assert.deepEqual(covered('["4.2", "4.20"]'), ['4.2.0', '4.20.0-0.nightly']);
  assert.throws(() => config('4.20'), /release\[0\]" must be in quotes/);
});

test('a mistake in the header, or a file that is no script, is refused', () => {
  assert.throws(() => define('# allow-condition: ADegraded'), /There is no "allow-condition"/);
  assert.throws(() => define('# stop-after: soon'), /"soon"/);
  assert.throws(() => define('\0\u0001'), /It is not text/);
  assert.throws(() => define('true', 'my steps.sh'), /an id is made of letters/);
});
