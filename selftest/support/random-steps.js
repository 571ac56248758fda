import fc from 'fast-check';

const ownedBy = (...names) => names.map((name) => ({ kind: 'ConfigMap', name }));
const container = (name) => ({ name, image: `${name}:1`, args: ['--a', '--b'], env: [{ name: 'A', value: '1' }] });

/** Owners two deep, a dependent with two owners, a finalizer that nobody serves, lists, Secrets, and odd values. */
export const WORLD = [
  { kind: 'ConfigMap', metadata: { name: 'anchor' } },
  { kind: 'ConfigMap', metadata: { name: 'parent', labels: { set: 'a' } }, data: { key: 'parent' } },
  { kind: 'ConfigMap', metadata: { name: 'uncle' }, data: { key: 'uncle', constructor: 'c', 'a.b': '' } },
  { kind: 'ConfigMap', metadata: { name: 'kept', finalizers: ['example.com/kept'] }, data: { key: 'kept' } },
  {
    kind: 'Oddity',
    metadata: { name: 'odd' },
    spec: { big: 2n ** 53n + 1n, nothing: null, constructor: 'c', 'a/b~c': [null, {}] },
  },
  { kind: 'ConfigMap', metadata: { name: 'child', ownerReferences: ownedBy('parent') }, data: { key: 'child' } },
  { kind: 'Secret', metadata: { name: 'grandchild', ownerReferences: ownedBy('child') }, stringData: { key: 'g' } },
  {
    kind: 'Secret',
    metadata: { name: 'shared', ownerReferences: ownedBy('parent', 'uncle') },
    stringData: { key: 's' },
  },
  { kind: 'Service', metadata: { name: 'app' }, spec: { selector: { app: 'app' }, ports: [{ name: 'a', port: 80 }] } },
  {
    kind: 'Role',
    metadata: { name: 'app', ownerReferences: ownedBy('parent') },
    rules: ['pods', 'secrets'].map((each) => ({ apiGroups: [''], resources: [each], verbs: ['get', 'list'] })),
  },
  {
    kind: 'Deployment',
    metadata: { name: 'app' },
    spec: {
      replicas: 0,
      selector: { matchLabels: { app: 'app' } },
      template: { metadata: { labels: { app: 'app' } }, spec: { containers: ['main', 'side'].map(container) } },
    },
  },
];

const word = fc.constantFrom('x', 'y', 'z');
const entry = fc.dictionary(fc.constantFrom('key', 'other', 'constructor'), fc.option(word), {
  minKeys: 1,
  noNullPrototype: true,
});
const CONTAINERS = '/spec/template/spec/containers';
const PATCHES = {
  ConfigMap: [entry.map((data) => ({ data })), fc.constant({ data: null })],
  Secret: [word.map((key) => ({ stringData: { key, other: key } })), fc.constant({ data: { key: null } })],
  Service: [
    word.map((app) => ({ spec: { selector: { app } } })),
    fc.constant({ spec: { type: 'NodePort' } }),
    fc.constant([{ op: 'add', path: '/spec/ports/0', value: { name: 'b', port: 81 } }]),
  ],
  Oddity: [
    fc
      .dictionary(fc.constantFrom('big', 'nothing', 'constructor', 'a/b~c'), fc.option(word), {
        minKeys: 1,
        noNullPrototype: true,
      })
      .map((spec) => ({ spec })),
    fc.constant({ spec: null }),
  ],
  Role: [fc.constant({ rules: [] }), word.map((value) => [{ op: 'add', path: '/rules/0/verbs/-', value }])],
  Deployment: [
    word.map((value) => [{ op: 'replace', path: `${CONTAINERS}/0/image`, value }]),
    word.map((value) => [{ op: 'add', path: `${CONTAINERS}/0/args/1`, value }]),
    fc.constant([{ op: 'remove', path: `${CONTAINERS}/0` }]),
    word.map((name) => ({ spec: { template: { spec: { containers: [{ name, image: name }] } } } })),
  ],
};
const ANY_PATCH = [
  entry.map((labels) => ({ metadata: { labels } })),
  fc
    .constantFrom({ annotations: null }, { ownerReferences: null }, { finalizers: ['example.com/ours'] })
    .map((metadata) => ({ metadata })),
];

function stepsOn({ kind, metadata: { name } }) {
  const on = (verb, more = {}) =>
    fc.record({ verb: fc.constant(verb), ...more }).map((step) => ({ kind, name, ...step }));
  const patch = on('patch', { patch: fc.oneof(...PATCHES[kind], ...ANY_PATCH) });
  if (kind !== 'ConfigMap' && kind !== 'Secret') return fc.oneof(patch, patch, on('delete'));
  return fc.oneof(patch, patch, on('delete'), on('delete'), on('create'), on('hold', { patch: PATCHES[kind][0] }));
}

const targets = [...WORLD.slice(1), { kind: 'ConfigMap', metadata: { name: 'new' } }];

/** Steps on a few objects of the world, so that most meet the work of an earlier one. Some will be refused. */
export const randomSteps = fc
  .shuffledSubarray(targets, { minLength: 1, maxLength: 4 })
  .chain((few) => fc.array(fc.oneof(...few.map(stepsOn)), { minLength: 3, maxLength: 9, size: 'max' }));
