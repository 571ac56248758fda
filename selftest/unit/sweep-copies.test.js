import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { LabCopies } from '../../cli/run/lab-copies.js';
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
  const queue = [...'abcdef'].map(caseOf);
  const reported = [];
  const labs = new LabCopies(create, 2, {
    operator: { name: 'o' },
    standing: [],
    undisturbedRuns: 0,
    next: () => Promise.resolve(queue.shift()),
    done: () => undefined,
    report: ({ id }) => reported.push(id),
  });
  await Promise.all([labs.work(), labs.waitOutDeadline([[...'wxyz'].map(caseOf)])]);
  assert.equal(reported.sort().join(''), 'abcdefwxyz');
  assert.equal(most, 2);
});
