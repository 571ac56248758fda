import assert from 'node:assert/strict';
import { test } from 'node:test';
import { changedFields, reverted, withChanges } from '../../core/faults/fields.js';

const objectWith = (lines) => ({ data: { config: lines.replaceAll(' ', '\n') } });

for (const [what, before, ours, theirs, expected] of [
  ['a changed line', 'a b c d', 'a BAD c d', 'a BAD c new', 'a b c new'],
  ['an added last line', 'a b c', 'a b c BAD', 'new b c BAD', 'new b c'],
  ['a removed line', 'a b c d', 'a c d', 'a c new', 'a b c new'],
  ['a line that they have changed too', 'a b c', 'a BAD c', 'a new c'],
  ['a text that they have made anew', 'BEGIN old END', 'BEGIN BAD END', 'BEGIN new END'],
  ['a line that they have put back elsewhere', 'a b c', 'a c', 'a c b'],
  ['a passage that occurs twice', 'a b c', 'a BAD c', 'a BAD c a BAD c'],
]) {
  test(`in a text that someone else has edited, ${what} is ${expected ? 'undone' : 'left and named'}`, () => {
    const fields = withChanges([], changedFields(objectWith(before), objectWith(ours)));
    assert.deepEqual(reverted(objectWith(theirs), fields), {
      object: objectWith(expected ?? theirs),
      kept: expected ? [] : ['data.config'],
    });
  });
}
