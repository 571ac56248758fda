import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { describe, test } from 'node:test';
import fc from 'fast-check';
import { plain } from '../../core/base/text.js';
import { junitXml } from '../../core/report/junit.js';
import { codeBlock, inline } from '../../core/report/markdown.js';
import { exitCode, overall } from '../../core/report/outcome.js';
import { verificationText } from '../../core/report/verification.js';
import {
  awkwardText,
  failing,
  HOSTILE,
  notRun,
  passing,
  resultsHolding,
  resultsOf,
} from '../support/sample-results.js';

const untidy = passing('untidy', { cleanup: 'failed', cleanupNotes: ['The log level is still Debug.'] });
const [blocked, unsure, absent] = ['blocked', 'inconclusive', 'not-applicable'].map((verdict) =>
  notRun(verdict, verdict),
);
const interrupted = { interrupted: true };

describe('the outcome of a run', () => {
  const cases = [
    ['all passed', [passing(), absent], {}, 'passed', 0],
    ['a repair is still a pass', [passing('a', { cleanup: 'repaired' })], {}, 'passed', 0],
    ['a later pass hides no failure', [blocked, failing(), passing()], {}, 'failed', 1],
    ['inconclusive', [passing(), blocked, unsure], {}, 'inconclusive', 3],
    ['blocked', [passing(), blocked], {}, 'blocked', 3],
    ['nothing applied', [absent], {}, 'not-applicable', 3],
    ['nothing ran', [], {}, 'not-applicable', 3],
    ['interrupted after a pass', [passing()], interrupted, 'inconclusive', 130],
    ['interrupted after a failure', [failing()], interrupted, 'failed', 130],
    ['cleanup failed after a pass', [untidy], {}, 'inconclusive', 4],
    ['a failed cleanup outranks all', [failing(), untidy], interrupted, 'failed', 4],
  ];
  for (const [name, scenarios, more, verdict, code] of cases) {
    test(name, () => {
      const results = resultsOf(scenarios, more);
      assert.deepEqual([results.verdict, exitCode(results)], [verdict, code]);
      assert.equal(/<failure /.test(junitXml(results)), code !== 0, 'JUnit is red unless the run passed');
    });
  }

  test('its reason is one line that names the scenario and the cause', () => {
    assert.match(overall([passing('a'), failing('b')], false).reason, /^b: Secret \S+ was rewritten 7 times[^\n]*$/);
    assert.match(overall([untidy], false).reason, /^Cleanup failed after untidy/);
  });

  test('a verdict that contradicts the scenarios is no pass', () => {
    assert.equal(exitCode(resultsOf([failing()], { verdict: 'passed' })), 1);
    assert.equal(exitCode(resultsOf([passing()], { verdict: 'inconclusive' })), 3);
  });
});

describe('JUnit', () => {
  test('gives each verdict its element, with the cause first', () => {
    const xml = junitXml(resultsOf([passing('a'), failing('b'), blocked, unsure, absent, untidy]));
    assert.match(xml, /<testsuite name="ocp-recovery" tests="7" failures="2" errors="0" skipped="3"/);
    assert.match(xml, /<failure message="Secret \S+ was rewritten 7 times[^"\n]*" type="failed">Secret /);
    assert.match(xml, /<skipped message="Blocked: Why blocked is blocked\."/);
    assert.match(xml, /<skipped message="Not applicable: Why/);
    assert.match(xml, /name="untidy: cleanup".*\n.*Cleanup failed: The log level is still Debug/);
    assert.match(xml, /no verdict on OpenShift itself/);
  });

  test('names a test alike whatever its outcome', () => {
    const names = (scenario) => junitXml(resultsOf([scenario])).match(/<testcase name="[^"]*"/g);
    assert.deepEqual(names(failing()), names(passing()));
  });
});

describe('verification.md', () => {
  const FENCED = /^(`{3,})(\w+)\n([^]*?)\n\1$/gm;
  const commandsIn = (text) => [...text.matchAll(FENCED)].filter((match) => match[2] === 'sh').map((match) => match[3]);
  const outsideCode = (text) => text.replace(FENCED, '').replace(/(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)/g, '');

  test('holds what QA pastes into a bug', () => {
    const text = verificationText(resultsOf([passing()]));
    for (const wanted of [
      '**Verdict: passed.** csr-signer came back',
      '[Bug 1821690](https://bugzilla.redhat.com/show_bug.cgi?id=1821690)',
      'Payload: 4.20.0',
      '2026-01-31 14:05:00 UTC to 2026-01-31 14:05:41 UTC',
      '**Departs from the bug report**: The report only waits.',
      'measured 0 rewrites; limit 2 rewrites',
      'Stand-ins played: nodes, the three operators.',
    ]) {
      assert.ok(text.includes(wanted), wanted);
    }
  });

  test('its sh blocks are the commands, in the order in which they ran', () => {
    const scenarios = [passing('a'), failing('b')];
    const commands = scenarios.flatMap(({ steps }) => steps.flatMap(({ command }) => command ?? []));
    assert.deepEqual(commandsIn(verificationText(resultsOf(scenarios))), commands);
  });

  test('hostile text is inert, and cannot pose as a command', () => {
    const text = verificationText(resultsHolding(HOSTILE));
    assert.doesNotMatch(outsideCode(text), /<|`|\$\(|!\[|\]\]>|&lt;/);
    assert.doesNotMatch(text, /^```sh\nplanted/m);
    const echoed = execFileSync('sh', { input: commandsIn(text)[0].replace('echo', 'printf %s') });
    assert.equal(echoed.toString(), plain(HOSTILE));
  });

  test('no text can break out of a line or a block', () => {
    const property = fc.property(awkwardText, (text) => {
      assert.doesNotMatch(outsideCode(`a ${inline(text)}`), /[\n\\`*_[\]<>&|~$#@]|:\/\//);
      const [opening, ...lines] = codeBlock('text', text).split('\n');
      const fence = lines.pop();
      assert.equal(opening, `${fence}text`);
      assert.ok(lines.every((line) => !line.includes(fence) && !line.startsWith('```')));
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
