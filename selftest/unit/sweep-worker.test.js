import assert from 'node:assert/strict';
import { test } from 'node:test';
import { configMaps } from '../../core/kube/resources.js';
import { SweepWorker } from '../../cli/sweep/worker.js';

const caseOf = (id) => {
  const ref = { resource: configMaps, namespace: 'n', name: id };
  return {
    id,
    name: 'delete',
    title: 'Delete',
    mustHeal: true,
    action: { verb: 'delete', ref },
    target: { ref, name: id, role: 'owned', managers: [] },
  };
};

/**
 * Sweeps the cases a to f with an operator that `react` plays. It gets the case, the operator's memory, which a restart
 * clears, and whether the run has a whole quiet period. It returns the check that fails, if any.
 */
async function verdictsWith(react, isLab) {
  let memory = {};
  const verdicts = {};
  const environment = {
    replace: isLab ? () => Promise.resolve(void (memory = {})) : undefined,
    run({ id, calls, options }, each) {
      if (id.endsWith('_restart')) memory = {};
      const found = id.endsWith('_restart')
        ? undefined
        : react(each?.id, memory, calls.at(-1).options.for !== undefined);
      const check = options.allow?.findings.includes(found) ? undefined : found;
      const verdict = check === 'error' ? 'inconclusive' : check ? 'failed' : 'passed';
      return Promise.resolve({
        result: { verdict, reason: '', steps: [], warnings: [] },
        problem: check && { check },
        hasLanded: true,
      });
    },
  };
  const report = (each, _, { result }) => (verdicts[each?.id ?? 'none'] = result.verdict);
  const queue = 'abcdef'.split('').map(caseOf);
  const state = {
    operator: { name: 'o' },
    next: () => Promise.resolve(queue.shift()),
    done: () => undefined,
    confirmed: new Set(),
    standing: [],
    undisturbedRuns: 0,
    isKnown: () => false,
    log: () => undefined,
    report,
  };
  const worker = new SweepWorker(environment, state);
  await worker.takeBaseline();
  await worker.work();
  assert.equal(Object.keys(verdicts).filter((id) => id !== 'none').length, 6);
  return Object.entries(verdicts)
    .filter(([, verdict]) => verdict !== 'passed')
    .map((each) => each.join(' '));
}

const OPERATORS = {
  'a healthy operator': [[], () => undefined],
  'an object that does not heal': [['c failed'], (id) => (id === 'c' ? 'heals-or-says-so' : undefined)],
  'a case that errors': [['b inconclusive'], (id) => (id === 'b' ? 'error' : undefined)],
  'a case that wedges the operator': [
    ['b failed'],
    (id, memory) => {
      memory.isWedged ||= id === 'b';
      return memory.isWedged ? 'operators-healthy' : undefined;
    },
  ],
  'a loop that shows only in the next case': [
    ['b failed'],
    (id, memory, isThorough) => {
      const isLooping = memory.isLooping || (id === 'b' && isThorough);
      memory.isLooping ||= id === 'b';
      return isLooping ? 'no-hot-loop' : undefined;
    },
  ],
  'a loop that only a whole quiet period shows': [
    ['b failed'],
    (id, memory, isThorough) => ((memory.isLooping ||= id === 'b') && isThorough ? 'no-hot-loop' : undefined),
  ],
  'a loop that needs no case': [['none failed'], () => 'no-hot-loop'],
};

for (const [what, [expected, react]] of Object.entries(OPERATORS))
  for (const isLab of [true, false])
    test(`${what}, on ${isLab ? 'copies of a lab' : 'a cluster'}`, async () =>
      assert.deepEqual(await verdictsWith(react, isLab), expected));

test('an object that an earlier case has left wrong fails no case on copies of a lab', async () => {
  const react = (id, memory) => ((memory.isStale ||= id === 'b') && id === 'c' ? 'heals-or-says-so' : undefined);
  assert.deepEqual(await verdictsWith(react, true), []);
});
