import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { ControlLab } from '../../cli/run/control-lab.js';
import { LabCopies } from '../../cli/run/lab-copies.js';
import { CutShortCases } from '../../cli/sweep/cut-short.js';
import { SweepWorker } from '../../cli/sweep/worker.js';
import { configMaps } from '../../core/kube/resources.js';

function caseOf(id) {
  const ref = { resource: configMaps, namespace: 'n', name: id };
  const target = { ref, name: id, role: 'owned', managers: [] };
  return { id, name: 'delete', title: 'Delete', mustHeal: true, action: { verb: 'delete', ref }, target };
}

/** Sweeps six cases in two labs, after four others have failed early. */
async function sweepInCopies(findRepaired) {
  const running = new Set();
  const seen = { most: 0, reported: [], retracted: [] };
  const create = () => ({
    start: () => Promise.resolve(),
    findRepaired,
    async run() {
      seen.most = Math.max(seen.most, running.add(this).size);
      await setImmediate();
      return { result: { verdict: 'passed' }, hasLanded: true };
    },
    async replace() {
      running.delete(this);
    },
  });
  const [queue, early] = ['abcdef', 'wxyz'].map((ids) => ids.split('').map(caseOf));
  const cutShort = new CutShortCases(early);
  for (const sweepCase of early) cutShort.note(sweepCase, { unrepaired: 'after a restart' });
  const settings = {
    create,
    workers: 2,
    cutShort,
    signal: new AbortController().signal,
    beginRecheck: () => undefined,
    retract: ({ id }) => seen.retracted.push(id),
  };
  const errors = await new LabCopies(settings, {
    operator: { name: 'o' },
    standing: [],
    undisturbedRuns: 0,
    next: () => Promise.resolve(queue.shift()),
    done: () => undefined,
    report: ({ id }) => seen.reported.push(id),
  }).run();
  return { ...seen, reported: seen.reported.sort((a, b) => a.localeCompare(b)).join(''), errors };
}

test('cases that are run again start no more labs than there are workers', async () =>
  assert.deepEqual(await sweepInCopies((cases) => Promise.resolve(cases)), {
    most: 2,
    reported: 'abcdefwxyz',
    retracted: [],
    errors: [],
  }));

test('early failures lose their verdicts if no lab can be started to give them a whole deadline', async () => {
  const error = new Error('The lab did not start.');
  const { retracted, errors } = await sweepInCopies(() => Promise.reject(error));
  assert.deepEqual([retracted.join(''), errors], ['wxyz', [error]]);
});

const DEGRADED = { id: 'condition ClusterOperator o Degraded' };

/** Sweeps one case on an operator that is Degraded in it, and returns its last verdict and what was left out. */
async function sweepWithControl(runControl) {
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
    log: () => undefined,
    leaveOut: (conditions) => sweep.standing.push(...conditions.map(({ id }) => id)),
    report: (_case, _generated, { result }) => (verdict = result.verdict),
  };
  const control = new ControlLab({ start: () => undefined, run: runControl }, sweep);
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
  assert.deepEqual(await sweepWithControl(() => ({ badConditions: [DEGRADED] })), ['passed', [DEGRADED.id]]));

test('a condition that is bad only where the case ran fails it', async () =>
  assert.deepEqual(
    await sweepWithControl(() => ({ badConditions: [{ id: 'condition ClusterOperator o Available' }] })),
    ['failed', []],
  ));

test('an undisturbed copy that has crashed ends no worker', async () =>
  assert.deepEqual(await sweepWithControl(() => Promise.reject(new Error('It is gone.'))), ['failed', []]));
