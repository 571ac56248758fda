import assert from 'node:assert/strict';
import { test } from 'node:test';
import { configMaps, pods, secrets } from '../../core/kube/resources.js';
import { differencesAfter, strayWrites } from '../../helpers/operator-faults/stray-writes.js';

const write = (verb, isNew, resource = secrets, namespace = 'n') => ({
  verb,
  isNew,
  ref: { resource, namespace, name: 'it' },
});
const [made, applied, patched, deleted] = [
  write('create', true),
  write('patch', true),
  write('patch', false),
  write('delete', false),
];

function differences(writes, isThere) {
  const objects = isThere ? [{ kind: 'Secret', metadata: { name: 'it' } }] : [];
  const state = { get: () => objects[0], list: () => objects };
  const strays = strayWrites(writes, [{ resource: configMaps, namespace: 'n' }]);
  return differencesAfter(strays, state, { name: 'o' }).map(({ text }) => text);
}

for (const [what, [writes, isThere, expected]] of Object.entries({
  made: [[made], true, ['Secret n/it is left over']],
  'made by an apply': [[applied, patched], true, ['Secret n/it is left over']],
  'made in another namespace': [[write('create', true, configMaps, 'm')], true, ['ConfigMap m/it is left over']],
  'made and removed again': [[made, deleted], false, []],
  deleted: [[patched, deleted], false, ['Secret n/it is missing']],
  'deleted and made again': [[deleted, made], true, []],
  'a deleted pod': [[write('delete', false, pods)], false, []],
  'not if the undisturbed repair writes there too': [[write('create', true, configMaps)], true, []],
}))
  test(`an object in a kind or namespace of its own: ${what}`, () =>
    assert.deepEqual(differences(writes, isThere), expected));
