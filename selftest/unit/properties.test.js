import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { Fingerprint } from '../../core/checks/fingerprint.js';
import { changedFields, patched, reverted } from '../../core/faults/fields.js';
import { commandFor } from '../../core/faults/oc.js';
import { redact } from '../../core/history/redact.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { configMaps, secrets } from '../../core/kube/resources.js';

const SEEDED = { seed: 1821690, numRuns: 200 };
const secretOf = (value) => ({
  kind: 'Secret',
  metadata: { name: 's', namespace: 'n' },
  data: { key: Buffer.from(value).toString('base64'), empty: '' },
});

test("a Secret's value survives in no object or text, raw or in base64", () => {
  const values = fc.stringMatching(/^[!-~]{8,60}$/);
  fc.assert(
    fc.property(values, fc.string(), (value, around) => {
      const scrubber = new Scrubber();
      const secret = secretOf(value);
      const told = `${around}${value}${around}${secret.data.key}`;
      const others = [
        { kind: 'Event', message: told },
        { kind: 'ConfigMap', data: { told } },
        { kind: 'Pod', spec: { containers: [{ image: 'i', args: [told] }] } },
      ];
      const all = JSON.stringify(
        [secret, ...others.map((each) => ({ ...each, metadata: { name: 'o', annotations: { told } } }))].map((each) =>
          redact(each, scrubber),
        ),
      );
      for (const form of [JSON.stringify(value).slice(1, -1), secret.data.key]) assert.ok(!all.includes(form), all);
    }),
    SEEDED,
  );
});

test('digests keep equal values equal and empty ones empty, and differ from run to run', () => {
  const [one, other] = [new Scrubber(), new Scrubber()];
  const data = (value, scrubber) => redact(secretOf(value), scrubber).data;
  assert.deepEqual(data('a', one), data('a', new Scrubber(one.salt)));
  assert.equal(data('a', one).empty, '');
  assert.equal(new Set([data('a', one).key, data('b', one).key, data('a', other).key]).size, 3);
});

test('what looks like a key or a token is hidden unseen, and ordinary text is not', () => {
  const scrubber = new Scrubber();
  const random = 'Zk3QmP9xL2Vb7RtYc1NwHs8EaD5gUj0KoIf4XqB6';
  const secretLike = [
    `-----BEGIN X-----\n${random}\n-----END X-----`,
    `eyJhbGciOi.${random}.sig`,
    `sha256~${random}`,
    `Bearer ${random}`,
    random,
    `{\\"data\\":{\\"k\\":\\"${random.slice(0, 12)}\\"}}`,
  ];
  for (const text of secretLike) assert.ok(!scrubber.scrub(`saw ${text} here`).includes(random.slice(0, 12)), text);
  const ordinary =
    'StartupMonitorPodContainerExcessiveRestartsDegraded at /apis/config/v1/namespaces/default/configmaps/kube1 sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08';
  assert.equal(scrubber.scrub(ordinary), ordinary);
});

test('undoing a patch gives the object back', () => {
  const key = fc.constantFrom('a', 'b', 'c');
  const treeOf = (leaf) =>
    fc.letrec((tie) => ({
      tree: fc.dictionary(key, fc.oneof({ maxDepth: 3 }, leaf, tie('tree')), { minKeys: 1, noNullPrototype: true }),
    })).tree;
  const leaf = fc.oneof(fc.integer({ min: 0, max: 3 }), fc.constant(''), fc.array(fc.nat(2), { maxLength: 2 }));
  fc.assert(
    fc.property(treeOf(leaf), treeOf(fc.option(leaf)), (object, patch) => {
      const after = patched(object, patch);
      const fields = changedFields(object, after).map((change) => ({ ...change, wrote: [change.after ?? null] }));
      assert.deepEqual(reverted(after, JSON.parse(JSON.stringify(fields))), { object, kept: [] });
    }),
    SEEDED,
  );
});

test('a shell hands oc every word of a command as it is', () => {
  const nasty = fc
    .array(fc.constantFrom("'", '"', '`id`', '$(id)', ' ', '\\', ';', '*', 'é', '!'), { minLength: 1 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(nasty, (text) => {
      const patch = { data: { text } };
      const command = commandFor(
        { verb: 'patch', ref: { resource: configMaps, namespace: 'n', name: text }, patch },
        new Scrubber(),
      );
      const words = execFileSync('sh', ['-c', `oc() { printf '%s\\n' "$@"; }; ${command}`], { encoding: 'utf8' });
      assert.deepEqual(words.split('\n'), [
        'patch',
        'configmap',
        text,
        '-n',
        'n',
        '--type=merge',
        '-p',
        JSON.stringify(patch),
        '',
      ]);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

test("a command never shows a Secret's new value", () => {
  const ref = { resource: secrets, namespace: 'n', name: 's' };
  const actions = [
    { patch: { stringData: { k: 'hunter2' } } },
    { patch: [{ op: 'add', path: '/data/k', value: 'hunter2' }] },
    { verb: 'create', object: { metadata: ref, stringData: { k: 'hunter2' } } },
  ];
  for (const action of actions)
    assert.doesNotMatch(commandFor({ verb: 'patch', ref, ...action }, new Scrubber()), /hunter2/);
});

const fingerprintOf = (value) => new Fingerprint().add(value).value();

test('two JSON values have the same fingerprint only if they read the same', () => {
  // Few letters and little depth, so that the two are often nearly alike.
  const text = fc.stringMatching(/^[a1]{0,2}$/);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(text, fc.constantFrom(1, 11, true, null, 'true', 'null')),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(text, tie('value'), { maxKeys: 2 }),
    ),
  }));
  const texts = new Set(fc.sample(value, { ...SEEDED, numRuns: 20_000 }).map((each) => JSON.stringify(each)));
  const fingerprints = () => [...texts].map((each) => fingerprintOf(JSON.parse(each)));
  assert.ok(texts.size > 1000);
  assert.equal(new Set(fingerprints()).size, texts.size);
  assert.deepEqual(fingerprints(), fingerprints());
});

test('each of 300,000 versions of a counter has a fingerprint of its own', () => {
  const versions = Array.from({ length: 300_000 }, (_, count) => fingerprintOf({ data: { count: `${count}` } }));
  assert.equal(new Set(versions).size, versions.length);
});
