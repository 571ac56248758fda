import assert from 'node:assert/strict';
import { test } from 'node:test';
import { examplesOf, fullNameOf, leafCommands } from '../../cli/commands/help.js';
import { createProgram } from '../../cli/commands/main.js';
import { describeProgress, describeTally } from '../../cli/run/run-progress.js';
import { Terminal } from '../../cli/run/terminal.js';

const MINUTE = 60_000;

/** A terminal, and the lines that a screen would show of what it has written. */
function screen(isTTY, size = { columns: 120, rows: 24 }) {
  let lines = [''];
  const write = (text) => {
    // oxlint-disable-next-line no-control-regex -- These are the terminal's own codes.
    const [erasure = '', up = 0] = /^\r(?:\u001b\[(\d+)A)?\u001b\[J/.exec(text) ?? [];
    assert.ok(up < size.rows, 'a line that has scrolled away cannot be erased');
    if (erasure) lines = [...lines.slice(0, -1 - up), ''];
    lines.push(...(lines.pop() + text.slice(erasure.length)).split('\n'));
  };
  return { terminal: new Terminal({ isTTY, ...size, write }, {}), shown: () => lines.join('\n') };
}

function runScenario(terminal, id, steps) {
  terminal.beginScenario(`${id}  begins`);
  for (let step = 1; step <= steps; step++) {
    terminal.progress(id, { awaiting: 'Expect it', seen: 'nothing', left: 1000 });
    terminal.progress(id, { finished: { kind: 'wait', outcome: 'done', title: `Step ${step}.` } });
  }
}

test('a screen keeps the steps of a scenario that is running or has failed, and a log keeps all', () => {
  const stepsOf = (id, text) => text.match(new RegExp(`${id} +done`, 'g'))?.length ?? 0;
  const counts = (isTTY) => {
    const { terminal, shown } = screen(isTTY, { columns: 120, rows: 8 });
    runScenario(terminal, 'good', 30);
    terminal.dropSteps();
    terminal.verdict('passed', 'good', 'It recovered.');
    runScenario(terminal, 'bad', 30);
    terminal.verdict('failed', 'bad', 'It did not.');
    runScenario(terminal, 'running', 3);
    assert.match(shown(), /good: It recovered.\n[^]*bad: It did not./);
    return ['good', 'bad', 'running'].map((id) => stepsOf(id, shown()));
  };
  assert.deepEqual(counts(true), [0, 30, 3]);
  assert.deepEqual(counts(false), [30, 30, 3]);
});

test("a script's output stays on the screen after a pass, under the command that printed it", () => {
  const { terminal, shown } = screen(true);
  terminal.beginScenario('steps  begins');
  terminal.progress('steps', { started: { title: 'oc get pods' } });
  terminal.progress('steps', { output: 'etcd-0', isPrivate: true });
  terminal.dropSteps();
  terminal.verdict('passed', 'steps', 'It recovered.');
  assert.match(shown(), /oc get pods\n +\| etcd-0\n/);
});

test('a long wait is a live line on a terminal, and a periodic one elsewhere', (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  const waitOn = (isTTY) => {
    const { terminal, shown } = screen(isTTY);
    for (let second = 0; second < 40; second++) {
      const progress = { awaiting: 'Expect it to settle', seen: 'node 1\u001b[2J lags', left: 90_000 };
      terminal.progress('demo', progress, '3 of 12');
      t.mock.timers.tick(1000);
    }
    return shown();
  };
  assert.equal(waitOn(true), '[3 of 12] 90 s left: Expect it to settle; last seen: node 1\\u001b[2J lags');
  assert.equal(waitOn(false).match(/demo {2}waiting Expect it to settle; last seen: .* \(90 s left\)\n/g).length, 2);
});

test("the time left goes by the scenarios' estimates, which a lab scales by its finished scenarios", () => {
  const over = { expected: 10 * MINUTE, spent: MINUTE, isOver: true };
  const running = { expected: 20 * MINUTE, spent: MINUTE, isOver: false };
  const waiting = { expected: 30 * MINUTE, spent: undefined, isOver: false };
  assert.equal(describeProgress([over, running, waiting], false), '2 of 3, about 49 min left');
  assert.equal(describeProgress([over, running, waiting], true), '2 of 3, about 4 min left');
  assert.equal(describeProgress([running, waiting], true), '1 of 2');
  assert.equal(describeProgress([{ ...running, spent: 25 * MINUTE }], false), '1 of 1');
});

test('the last line counts the verdicts, and names what went wrong', () => {
  const scenarios = Object.entries({ a: 'passed', b: 'failed', c: 'blocked', d: 'passed' });
  assert.equal(
    describeTally(scenarios.map(([id, verdict]) => ({ id, verdict }))),
    'Of 4 scenarios, 1 failed (b), 1 blocked, 2 passed.',
  );
});

test("each command's help has an example, whose flags the command has", () => {
  for (const command of leafCommands(createProgram())) {
    const calls = examplesOf(command).filter((line) => !line.startsWith('#'));
    assert.ok(calls.length > 0, `add an example of "${fullNameOf(command)}" to cli/commands/help.ts`);
    for (const [call] of calls.map((line) => line.split(' | ')))
      assert.deepEqual(command.parseOptions(call.split(' ')).unknown, [], call);
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    assert.ok(help.includes(calls[0]));
  }
});
