import assert from 'node:assert/strict';
import { test } from 'node:test';
import { likeliestOf } from '../../dist/helpers/sweep/suspects.js';

function attempt(object, startedAt, { role = 'owned', outcome = 'cut short' } = {}) {
  const [kind, name] = object.split(' ');
  return { startedAt, outcome, subject: { target: { name: object, role, ref: { resource: { kind }, name } } } };
}

const panicIn = (place) => ({
  check: 'no-panic',
  since: 100,
  proof: ['Observed a panic', '\tpanic({0x2850e80?})', `\texample.com/pkg/resourceapply.${place}({0x31}, 0xc0)`],
});
const guesses = (attempts, problem, failuresLike = () => 0) =>
  likeliestOf(attempts, [problem], failuresLike).map(({ subject }) => subject.target.name);

test('of a panic, what its function is named for is tried first, and then what was disturbed last before it', () => {
  const attempts = [
    attempt('RoleBinding installer', 10),
    attempt('Secret early', 20),
    attempt('Secret late', 90),
    attempt('Secret earliest', 5),
    attempt('Secret healed', 95, { outcome: 'healed' }),
    attempt('Secret afterwards', 110),
  ];
  assert.deepEqual(guesses(attempts, panicIn('ApplyRoleBinding')), [
    'RoleBinding installer',
    'Secret late',
    'Secret early',
  ]);
});

test('among equals, a case like one that has failed is tried first', () => {
  const attempts = [attempt('Role older', 1), attempt('Role newer', 2)];
  const failuresLike = (each) => Number(each === attempts[0].subject);
  assert.deepEqual(guesses(attempts, panicIn('ApplyRole'), failuresLike), ['Role older', 'Role newer']);
});

test('inputs are guessed at by name alone', () => {
  const inputs = ['Network cluster', 'Infrastructure cluster'].map((each) => attempt(each, 1, { role: 'input' }));
  assert.deepEqual(guesses(inputs, panicIn('observeInfrastructure')), ['Infrastructure cluster']);
  assert.deepEqual(guesses(inputs, panicIn('syncCluster')), []);
});

test('of a loop, the object that it rewrites is tried first', () => {
  const attempts = [attempt('Secret a', 1, { outcome: 'healed' }), attempt('Secret b', 2)];
  assert.deepEqual(guesses(attempts, { check: 'no-hot-loop', object: 'Secret a', since: 9 }), ['Secret a']);
});
