import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import fc from 'fast-check';
import { InputError } from '../../dist/core/base/errors.js';
import { Vanished } from '../../dist/core/faults/disruptor.js';
import { hasStatus } from '../../dist/core/kube/errors.js';
import { assertExit, cli, configWith, start } from '../support/cli.js';
import { contentsOf, fill, KINDS, refTo } from '../support/contents.js';
import { cleanUp, disruptorOn, journalOf, openJournal } from '../support/disruptor.js';
import { startProxy } from '../support/proxy.js';
import { randomSteps, WORLD } from '../support/random-steps.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

const seed = Number(process.env.UNDO_SEED ?? 1821690);
const numRuns = Number(process.env.UNDO_RUNS ?? 30);

let lab;
let worlds = 0;
before(async () => (lab = await testLab({ topology: 'single' })));
after(() => lab.stop());

async function newWorld() {
  const namespace = `world-${++worlds}`;
  await fill(lab.client, namespace, WORLD);
  return { namespace, original: await contentsOf(lab.client, namespace) };
}

class Died extends Error {}

/** Lets this many requests through, and then no more. */
function dyingAfter(requests) {
  let left = requests;
  return () => (left-- > 0 ? Promise.resolve() : Promise.reject(new Died()));
}

/** Returns how many steps landed. */
async function take(disruptor, namespace, steps) {
  let landed = 0;
  for (const { verb, kind, name, patch } of steps) {
    const ref = refTo(namespace, kind, name);
    const object = { metadata: { name, namespace } };
    try {
      const action = { verb: verb === 'hold' ? 'patch' : verb, hold: verb === 'hold', ref, patch, object };
      if ((await disruptor.perform(action)).receipt.changed) landed++;
    } catch (error) {
      const isRefusal = error instanceof InputError || error instanceof Vanished || hasStatus(error, 409, 422);
      if (!isRefusal && !(error instanceof Died)) throw error;
    }
  }
  return landed;
}

test('random steps are undone in mid-scenario, at cleanup, or after dying at any request of either', async () => {
  await openJournal(lab);
  const ending = fc.oneof(
    fc.constant({ midway: true }),
    fc.constant({}),
    fc.record({ writes: fc.noBias(fc.nat(20)) }),
    fc.record({ undoWrites: fc.noBias(fc.nat(8)) }),
  );
  let landed = 0;
  const property = fc.asyncProperty(randomSteps, ending, async (steps, { midway, writes = Infinity, undoWrites }) => {
    const { namespace, original } = await newWorld();
    const { disruptor } = disruptorOn(lab, dyingAfter(writes));
    landed += await take(disruptor, namespace, steps);
    if (undoWrites !== undefined) await cleanUp(lab, dyingAfter(undoWrites));
    const refs = steps.map(({ kind, name }) => refTo(namespace, kind, name));
    const undone = await (midway ? disruptor.undo(refs, { deadline: 300 }) : cleanUp(lab));
    assert.deepEqual(
      undone.filter(({ outcome }) => outcome === 'failed'),
      [],
    );
    assert.deepEqual(await journalOf(lab), []);
    assert.deepEqual(await contentsOf(lab.client, namespace), original);
  });
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
  assert.ok(landed > numRuns * 2, `only ${landed} steps landed`);
});

test('what a second writer sets between random steps is theirs, even at our value', async () => {
  await openJournal(lab);
  const theirs = { query: { fieldManager: 'someone-else' } };
  const key = fc.constantFrom('key', 'other', 'constructor');
  const write = fc.record({ isOurs: fc.boolean(), key, value: fc.constantFrom('x', 'y') });
  const property = fc.asyncProperty(fc.array(write, { minLength: 3, maxLength: 8 }), async (writes) => {
    const namespace = `world-${++worlds}`;
    const expected = new Map([['key', 'first']]);
    await fill(lab.client, namespace, [{ kind: 'ConfigMap', metadata: { name: 'map' }, data: { key: 'first' } }]);
    const ref = refTo(namespace, 'ConfigMap', 'map');
    const { disruptor } = disruptorOn(lab);
    for (const { isOurs, key: name, value } of writes) {
      const patch = { data: { [name]: value } };
      if (isOurs) await disruptor.perform({ verb: 'patch', ref, patch });
      else {
        // They go by way of another value, since the server stores nothing for an equal one.
        await lab.client.patch(ref, { data: { [name]: 'passing' } }, theirs);
        await lab.client.patch(ref, patch, theirs);
        expected.set(name, value);
      }
    }
    await cleanUp(lab);
    assert.deepEqual((await lab.client.get(ref)).data, Object.fromEntries(expected));
  });
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
});

/** Each step is taken only if a trial in a twin world has shown that the server takes it. */
async function specOf(sequences) {
  const lines = [];
  const places = [];
  for (const steps of sequences) {
    const [twin, world] = [await newWorld(), await newWorld()];
    const { disruptor } = disruptorOn(lab);
    for (const step of steps.filter(({ verb }) => verb !== 'hold')) {
      const { verb, kind, name, patch = {} } = step;
      const isTaken = (await take(disruptor, twin.namespace, [step])) === 1;
      const handle = JSON.stringify({ apiVersion: KINDS[kind], kind, namespace: world.namespace, name });
      // The garbage collector may get to an object sooner in one world than in the other.
      if (isTaken) lines.push(`await disrupt.${verb}(cluster.object(${handle}), ${JSON.stringify(patch)});`);
      if (isTaken && verb === 'delete' && ['parent', 'child', 'uncle'].includes(name)) break;
    }
    await cleanUp(lab);
    places.push(world);
  }
  const spec = `scenario('random', { title: 'takes random steps' }, async ({ cluster, disrupt }) => {
    ${lines.join('\n')}
    await expect(cluster.namespace('world-1').configMap('anchor')).always('to stay', () => true, { for: '3m' });
  });`;
  return { spec, places, steps: lines.length };
}

test('random steps are undone by restore after SIGKILL', async (t) => {
  const { spec, places, steps } = await specOf(fc.sample(randomSteps, { seed, numRuns: 4 }));
  const proxy = await startProxy(lab);
  t.after(() => proxy.close());
  const [fatal] = fc.sample(fc.noBias(fc.integer({ min: Math.ceil(steps / 2), max: steps })), { seed, numRuns: 1 });
  const running = start([
    'run',
    'random',
    ...proxy.flags,
    ...CONFIRM,
    ...configWith({ spec, deadlines: { lease: '3s' } }),
  ]);
  let writes = 0;
  proxy.after = ({ isDisturbance }) => {
    if (isDisturbance && ++writes === fatal) running.child.kill('SIGKILL');
  };
  const ended = await running.done;
  assert.equal(ended.signal, 'SIGKILL', ended.output);
  const now = () => Promise.all(places.map(({ namespace }) => contentsOf(lab.client, namespace)));
  const originals = places.map(({ original }) => original);
  assert.notDeepEqual(await now(), originals);
  assertExit(await cli(['restore', ...lab.flags, ...CONFIRM]), 0);
  assert.deepEqual(await now(), originals);
});
