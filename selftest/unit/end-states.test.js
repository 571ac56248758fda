import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { differencesFrom, referenceOf, restartReferenceOf } from '../../helpers/operator-faults/end-states.js';

const stateOf = (objects) =>
  new Map(
    Object.entries(objects)
      .filter(([, values]) => values)
      .map(([name, values]) => [name, new Map(Object.entries(values))]),
  );
const digest = (text) => createHash('sha256').update(text).digest('hex');

/** What an operator has after its nth repair. */
const after = (n, changes = {}) =>
  stateOf({
    'Secret n/key': { 'metadata.uid': `uid-of-key-${n}`, 'data.id': `random-value-${n}` },
    'ConfigMap n/digest': { 'data.of': digest(`random-value-${n}`), 'data.mode': 'ready' },
    [`ConfigMap n/ticket-${n}`]: {},
    'PersistentVolumeClaim n/data': { 'metadata.uid': 'first' },
    'Deployment n/app': {
      'metadata.uid': 'first',
      'metadata.annotations.seen': '7',
      'status.at': '2026-01-01T00:00:00Z',
    },
    ...changes,
  });
const reference = referenceOf(
  [
    [after(0), after(1)],
    [after(1), after(2)],
  ],
  [after(2), after(2)],
);

const ENDS = {
  'new generated values and names': [after(3)],
  'a later time, a higher count, and the same content under a new UID': [
    after(3, {
      'Deployment n/app': {
        'metadata.uid': 'second',
        'metadata.annotations.seen': '12',
        'status.at': '2026-01-01T00:09:00Z',
      },
    }),
  ],
  'a missing object': [after(3, { 'Deployment n/app': undefined }), /app is missing/],
  'no successor of an object with a generated name': [
    after(3, { 'ConfigMap n/ticket-3': undefined }),
    /lacks 1 object/,
  ],
  'one object too many': [after(3, { 'ConfigMap n/ticket-4': {} }), /1 of .*ticket-4 is left over/],
  'a claim that was made anew': [
    after(3, { 'PersistentVolumeClaim n/data': { 'metadata.uid': 'second' } }),
    /with the loss of/,
  ],
  'a changed constant': [
    after(3, { 'ConfigMap n/digest': { 'data.of': digest('random-value-3'), 'data.mode': 'begun' } }),
    /data.mode .* has another value/,
  ],
  'a placeholder for a generated value': [
    after(3, { 'ConfigMap n/digest': { 'data.of': 'pending', 'data.mode': 'ready' } }),
    /data.of .* has another value/,
  ],
  'a value that was not renewed': [
    after(3, { 'ConfigMap n/digest': { 'data.of': digest('random-value-2'), 'data.mode': 'ready' } }),
    /was not renewed/,
  ],
  'new values that do not belong together': [
    after(3, { 'ConfigMap n/digest': { 'data.of': digest('another'), 'data.mode': 'ready' } }),
    /no longer matches data.id of Secret n\/key/,
  ],
};

for (const [what, [end, expected]] of Object.entries(ENDS))
  test(`${what}: ${expected ? 'another' : 'the same'} end state`, () => {
    const texts = differencesFrom(reference, [after(2), end]).map(({ text }) => text);
    assert.match(texts.join('\n'), expected ?? /^$/);
    assert.doesNotMatch(texts.join('\n'), /random-value/);
  });

test('an operator that has missed the events need not renew anything', () =>
  assert.deepEqual(differencesFrom(reference, [after(2), after(2)], true), []));

test('a restart may change a field, but not a secret', () => {
  const started = (n) =>
    stateOf({
      'ConfigMap n/a': { 'data.instance': `instance-${n}` },
      'Secret n/a': { 'data.password': `password-${n}` },
    });
  const found = differencesFrom(referenceOf([], [started(0), started(1)]), [started(1), started(2)]);
  assert.deepEqual(
    found.map(({ object }) => object),
    ['Secret n/a'],
  );
});

test('after a stale read, a value that another program passes on may still arrive', () => {
  const written = ['Secret n/key'];
  const differences = (end) =>
    differencesFrom(restartReferenceOf(reference, [after(2), after(2)], written), [after(2), after(2, end)]);
  assert.deepEqual(differences({ 'ConfigMap n/digest': { 'data.of': digest('late'), 'data.mode': 'ready' } }), []);
  assert.equal(differences({ 'Secret n/key': { 'data.id': 'overwritten-value' } })[0].object, 'Secret n/key');
});

test('a pod template may lose the marker that forced a rollout, but no other annotation', () => {
  const state = (value, isMarked = true) =>
    stateOf({
      'Deployment n/app': {
        'metadata.annotations.mark': value,
        ...(isMarked && { 'spec.template.metadata.annotations.mark': value }),
      },
    });
  const differences = (valueOf) => {
    const [first, second, third] = [0, 1, 2].map((n) => state(valueOf(n)));
    const runs = [
      [first, second],
      [second, third],
    ];
    return differencesFrom(referenceOf(runs, [third, third]), [third, state(valueOf(3), false)]);
  };
  assert.deepEqual(
    differences((n) => `${n}b2f6c1e-55d0-4c0a-8f43-0d1e2a3b4c5d`),
    [],
  );
  assert.equal(differences((n) => digest(`config ${n}`)).length, 1);
});

test('a value that each repair generates is missed if it has never been there', () => {
  const stateWith = (path, n) =>
    stateOf({ 'Deployment n/app': n ? { [path]: `${'abcd'[n]}b2f6c1e-55d0-4c0a-8f43-0d1e2a3b4c5d` } : {} });
  const differences = (path, end) => {
    const [fresh, first, second] = [0, 1, 2].map((n) => stateWith(path, n));
    const runs = [
      [fresh, first],
      [first, second],
    ];
    return differencesFrom(referenceOf(runs, [second, second]), [fresh, stateWith(path, end)]).map(({ text }) => text);
  };
  const path = 'metadata.annotations.force';
  assert.deepEqual(differences(path, 0), [`${path} of Deployment n/app was not renewed`]);
  assert.deepEqual(differences(path, 3), []);
  assert.deepEqual(differences(`spec.template.${path}`, 0), [], "a rollout's marker may have come and gone");
});
