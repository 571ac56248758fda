import assert from 'node:assert/strict';
import { test } from 'node:test';
import { whyOperandIsIdle } from '../../core/engine/operand-leaders.js';

const at = (second) => new Date(second * 1000).toISOString();
const lease = (name, holderIdentity, renewed) => ({
  metadata: { name },
  spec: { holderIdentity, renewTime: at(renewed) },
});
const pod = (name, started) => ({
  metadata: { name },
  status: {
    phase: 'Running',
    conditions: [{ type: 'Ready', status: 'True' }],
    containerStatuses: [{ ready: true, state: { running: { startedAt: at(started) } } }],
  },
});

function stateOf(objects) {
  const list = ({ resource }) => objects[resource.plural];
  return { list, get: (ref) => list(ref).find(({ metadata }) => metadata.name === ref.name) };
}

test("an operand is idle from the end of its Lease's holder until a successor has the Lease", () => {
  const objects = { leases: [lease('lock', 'a_1', 20), lease('abandoned', 'gone_1', 1)], pods: [pod('a', 10)] };

  const before = stateOf({ ...objects });
  const whyIdle = () => whyOperandIsIdle(stateOf(objects), before, { namespace: 'operand', home: 'home' });
  assert.equal(whyIdle(), undefined);
  for (const successor of [pod('a', 30), pod('b', 30)]) {
    objects.pods = [successor];
    assert.equal(whyIdle(), 'no running pod holds Lease operand/lock');
  }
  objects.leases = [lease('lock', 'b_2', 40)];
  assert.equal(whyIdle(), undefined);
});
