import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { ControlLab } from '../../cli/run/control-lab.js';
import { LabCopies } from '../../cli/run/lab-copies.js';
import { SweepWorker } from '../../cli/sweep/worker.js';
import { configMaps } from '../../core/kube/resources.js';

function caseOf(id) {
  const ref = { resource: configMaps, namespace: 'n', name: id };
  const target = { ref, name: id, role: 'owned', managers: [] };
  return { id, name: 'delete', title: 'Delete', mustHeal: true, action: { verb: 'delete', ref }, target };
}

test('cases that are run again start no more labs than there are workers', async () => {
  const running = new Set();
  let most = 0;
  const create = () => ({
    start: () => Promise.resolve(),
    findRepaired: (cases) => Promise.resolve(cases),
    async run() {
      most = Math.max(most, running.add(this).size);
      await setImmediate();
      return { result: { verdict: 'passed' }, hasLanded: true };
    },
    async replace() {
      running.delete(this);
    },
  });
  const queue = 'abcdef'.split('').map(caseOf);
  const reported = [];
  const labs = new LabCopies(create, 2, {
    operator: { name: 'o' },
    standing: [],
    undisturbedRuns: 0,
    next: () => Promise.resolve(queue.shift()),
    done: () => undefined,
    report: ({ id }) => reported.push(id),
  });
  await Promise.all([labs.work(), labs.waitOutDeadline(['wxyz'.split('').map(caseOf)])]);
  assert.equal(reported.sort((a, b) => a.localeCompare(b)).join(''), 'abcdefwxyz');
  assert.equal(most, 2);
});

const DEGRADED = { id: 'condition ClusterOperator o Degraded' };

/** Sweeps one case on an operator that is Degraded in it, and returns its last verdict and what was left out. */
async function sweepWithControl(badInControl) {
  const queue = [caseOf('a')];
  let verdict;
  const sweep = {
    operator: { name: 'o' },
    standing: [],
    confirmed: new Set(),
    undisturbedRuns: 0,
    next: () => Promise.resolve(queue.shift()),
    done: () => undefined,
    isKnown: () => false,
    leaveOut: (conditions) => sweep.standing.push(...conditions.map(({ id }) => id)),
    report: (_case, _generated, { result }) => (verdict = result.verdict),
  };
  const control = new ControlLab({ start: () => undefined, run: () => ({ badConditions: badInControl }) }, sweep);
  sweep.leaveOutShared = (conditions) => control.leaveOutShared(conditions);
  const run = ({ options }, sweepCase) => {
    const fails = sweepCase && !options.allow?.findings.includes(DEGRADED.id);
    const result = { verdict: fails ? 'failed' : 'passed', reason: '', steps: [], warnings: [] };
    return Promise.resolve({ result, hasLanded: true, badConditions: fails ? [DEGRADED] : [] });
  };
  await new SweepWorker({ run, replace: () => Promise.resolve() }, sweep).work();
  return [verdict, sweep.standing];
}

test('a condition that turns bad with age, in an undisturbed copy too, is left out and fails no case', async () =>
  assert.deepEqual(await sweepWithControl([DEGRADED]), ['passed', [DEGRADED.id]]));

test('a condition that is bad only where the case ran fails it', async () =>
  assert.deepEqual(await sweepWithControl([{ id: 'condition ClusterOperator o Available' }]), ['failed', []]));
