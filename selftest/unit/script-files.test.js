import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineScript } from '../../cli/script/definition.js';
import { headerOf } from '../../cli/script/header.js';
import { scratchFile } from '../support/scratch.js';

const define = (content, name = 'steps.sh') => defineScript({ file: scratchFile(name, content) });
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
  'in UTF-16': Buffer.from(`\uFEFF${SCRIPT}`, 'utf16le'),
}))
  test(`a script is read ${form}`, () => {
    const { id, title, bugs } = define(content, '1821690.sh');
    assert.deepEqual({ id, title, bugs }, { id: '1821690', title: 'it heals – soon', bugs: [1821690, 'OCPBUGS-1'] });
  });

test('a script that names other credentials is refused, with its line', () => {
  for (const line of [
    'export KUBECONFIG=~/admin',
    'KUBECONFIG=admin oc delete pod a',
    'unset KUBECONFIG',
    'oc --kubeconfig admin delete pod a',
    'oc login -u kubeadmin',
  ])
    assert.throws(() => define(`true\n${line}`), /Line 2 has .* past the journal/, line);
  assert.equal(define('# export KUBECONFIG=admin\necho "$KUBECONFIG"').id, 'steps');
});

test('a mistake in the header, or a file that is no script, is refused', () => {
  assert.throws(() => define('# allow-condition: ADegraded'), /There is no "allow-condition"/);
  assert.throws(() => define('# stop-after: soon'), /"soon"/);
  assert.throws(() => define('\0\u0001'), /It is not text/);
  assert.throws(() => define('true', 'my steps.sh'), /an id is made of letters/);
});
