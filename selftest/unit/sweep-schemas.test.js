import assert from 'node:assert/strict';
import { test } from 'node:test';
import { changeSpec } from '../../cli/sweep/disturbances/change-spec.js';
import { schemaFrom, varySettings } from '../../cli/sweep/disturbances/vary-settings.js';
import { patched } from '../../core/faults/fields.js';

const object = (properties, required) => ({ type: 'object', properties, required });
const MODE = { type: 'string', enum: ['', 'a', 'b'] };

/** Each change of a resource with this one field: the specs that it goes through, and whether it must have an effect. */
function changesOf(name, schema, value) {
  const resource = { metadata: { name: 'x' }, spec: value === undefined ? {} : { [name]: value } };
  const variants = changeSpec({ object: resource, isOwnResource: true }, object({ spec: object({ [name]: schema }) }));
  return variants
    .filter(({ patch }) => patch)
    .map(({ firstPatch, patch, effect }) => {
      const first = firstPatch ? patched(resource, firstPatch) : resource;
      const specs = [...(firstPatch ? [first] : []), patched(first, patch)];
      return `${specs.map(({ spec }) => JSON.stringify(spec[name]) ?? 'dropped').join(', ')} ${effect}`;
    });
}

const TABLE = {
  'an enum': ['mode', MODE, 'a', ['"b" required', 'dropped optional']],
  'an absent enum, of which either value may be the default': ['mode', MODE, undefined, ['"a", "b" required']],
  'an enum with a default, which cannot be dropped': ['mode', { ...MODE, default: 'a' }, 'a', ['"b" required']],
  'a switch': ['on', { type: 'boolean' }, true, ['false required', 'dropped optional']],
  'bounds, of which zero may mean the default': [
    'size',
    { type: 'integer', minimum: 0, maximum: 9 },
    5,
    ['0 optional', '9 required', 'dropped optional'],
  ],
  'replicas, whose maximum would fill the lab': [
    'replicas',
    { type: 'integer', maximum: 500 },
    2,
    ['3 required', 'dropped optional'],
  ],
  "the operator's own log level": ['operatorLogLevel', { ...MODE, default: 'a' }, 'a', ['"b" optional']],
  'a text that a pattern restricts': ['url', { type: 'string', pattern: '^https://' }, undefined, []],
  'an absent object, with what it requires': [
    'proxy',
    object({ host: { type: 'string' }, tls: { type: 'boolean' } }, ['host']),
    undefined,
    [
      '{"host":"ocp-recovery"} optional',
      '{"host":"ocp-recovery","tls":false}, {"host":"ocp-recovery","tls":true} optional',
    ],
  ],
  'what the operator observes for itself': [
    'observedConfig',
    { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    { a: 1 },
    [],
  ],
};

for (const [what, [name, schema, value, expected]] of Object.entries(TABLE))
  test(`the changes of ${what}`, () => assert.deepEqual(changesOf(name, schema, value), expected));

test('a setting is varied one field or list item at a time', () => {
  const part = object({ mode: MODE, networks: { type: 'array', items: { type: 'string' } } }, ['networks']);
  const setting = { spec: { mode: 'a', networks: ['x', 'y'] }, status: { mode: 'a' } };
  const variants = varySettings(
    { object: setting, hasStatus: true, isSetting: true },
    object({ spec: part, status: part }),
  );
  assert.deepEqual(
    variants.map(({ name, subresource = '' }) => `${name} ${subresource}`.trim()),
    [
      'empty-spec',
      'drop-field:spec.mode',
      'change-field:spec.mode',
      'drop-item:spec.networks[0]',
      'drop-item:spec.networks[1]',
      'empty-status status',
      'drop-field:status.mode status',
    ],
  );
});

test('a setting whose definition names no fields is varied by those that it has', () => {
  const setting = { status: { platformStatus: { type: 'None' } } };
  assert.deepEqual(
    varySettings({ object: setting, hasStatus: true, isSetting: true }, schemaFrom(setting)).map(({ name }) => name),
    ['empty-status', 'drop-field:status.platformStatus', 'drop-field:status.platformStatus.type'],
  );
});
