import assert from 'node:assert/strict';
import { test } from 'node:test';
import { patched } from '../../core/faults/fields.js';
import { transitionRuleFor } from '../../core/kube/transition-rules.js';

const OBJECT = { spec: { level: 'Normal', 'max-age': 1, store: { mode: 'Open' }, disks: [{ name: 'a', size: 1 }] } };
const LEVEL = { spec: { level: 'Debug' } };
const MODE = { spec: { store: { mode: 'Locked' } } };
const ruled = (rule, rest) => ({ 'x-kubernetes-validations': [{ rule }], ...rest });
const isGuarded = (schema, patch) => transitionRuleFor(schema, OBJECT, patched(OBJECT, patch)) !== undefined;

for (const [rule, guarded, free] of [
  ["oldSelf.spec.store.mode != 'level'", MODE, LEVEL],
  ['!has(oldSelf.spec) || !has(oldSelf.spec.store) || has(self.spec.store)', { spec: { store: null } }, MODE],
  ["oldSelf.?spec.?store.?mode.orValue('') == self.spec.store.mode", MODE, LEVEL],
  ['!oldSelf.hasValue() || oldSelf.value().spec.store == self.spec.store', MODE, LEVEL],
  ['self.spec.max__dash__age >= oldSelf.spec.max__dash__age', { spec: { 'max-age': 2 } }, LEVEL],
  ['oldSelf.spec.disks.all(disk, disk in self.spec.disks)', { spec: { disks: [] } }, LEVEL],
  ['self.spec == oldSelf.spec', LEVEL, { status: { seen: true } }],
]) {
  test(`the rule ${JSON.stringify(rule)} guards only what it names`, () =>
    assert.deepEqual([isGuarded(ruled(rule), guarded), isGuarded(ruled(rule), free)], [true, false]));
}

test("a rule on a list's items guards those that stay in the list", () => {
  const disks = { 'x-kubernetes-list-map-keys': ['name'], items: { properties: { size: ruled('self >= oldSelf') } } };
  const schema = { properties: { spec: { properties: { disks } } } };
  assert.equal(isGuarded(schema, { spec: { disks: [{ name: 'a', size: 2 }] } }), true);
  assert.equal(isGuarded(schema, { spec: { disks: [...OBJECT.spec.disks, { name: 'b', size: 2 }] } }), false);
});
