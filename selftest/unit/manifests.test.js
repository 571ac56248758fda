import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { parseManifests } from '../../core/kube/manifests.js';
import { withServiceBundle } from '../../lab/operators/service-ca/stand-in.js';
import { readCheckout } from '../../lab/payload/checkout.js';
import { readManifests } from '../../lab/payload/manifest-files.js';
import { needs } from '../support/needs.js';
import { scratch, scratchFile } from '../support/scratch.js';

const HEAD = 'apiVersion: example.com/v1\nkind: Sample\nmetadata: { name: a }\n';
const specOf = (text) => parseManifests(`${HEAD}spec:\n${text}`, 'a.yaml')[0].spec;

const VALUES = [
  ['0644', 420],
  ['0o17', 15],
  ['-0x1F', -31],
  ['0b101', 5],
  ['1_000', 1000],
  ['_1', '_1'],
  ['089', 89],
  ['0', 0],
  ['1e3', 1000],
  ['12e999', '12e999'],
  ['.5', 0.5],
  ['yes', true],
  ['Off', false],
  ['n', false],
  ['yEs', 'yEs'],
  ['"yes"', 'yes'],
  ['!!str 0644', '0644'],
  ['!!binary aGk=', 'hi'],
  ['~', null],
  ['', null],
  ['12:30', '12:30'],
  ['2020-01-02', '2020-01-02'],
  ['1.2.3', '1.2.3'],
  ['{ base: &base { a: 1, b: 1 }, own: { <<: *base, b: 2 } }', { base: { a: 1, b: 1 }, own: { a: 1, b: 2 } }],
  ['{ on: 1, a: 1, a: 2 }', { true: 1, a: 2 }],
];
const LIST = VALUES.map(([text]) => '  - '.concat(text, '\n')).join('');

test('values are read as YAML 1.1', () => {
  assert.deepEqual(
    specOf(LIST),
    VALUES.map(([, value]) => value),
  );
  assert.deepEqual(specOf('  - 9223372036854775807'), [9223372036854775807n]);
});

test('kubectl reads the same values', needs('kubectl'), () => {
  const file = scratchFile('a.yaml', `${HEAD}spec:\n${LIST}`);
  const env = { PATH: process.env.PATH, HOME: scratch(), KUBECONFIG: scratchFile('kubeconfig', '') };
  const printed = execFileSync('kubectl', ['label', '--local', '-f', file, 'a=b', '-o', 'json'], { env });
  assert.deepEqual(specOf(LIST), JSON.parse(printed).spec);
});

test('a file is read the same in UTF-16, with CRLF, or as JSON with tabs', () => {
  const [manifest] = parseManifests(HEAD, 'a.yaml');
  const saved = [
    Buffer.from(`\uFEFF${HEAD.replaceAll('\n', '\r\n')}`, 'utf16le'),
    `\uFEFF---\n${HEAD}---\n# nothing\n`,
    JSON.stringify({ kind: 'List', items: [manifest] }, null, '\t'),
  ];
  for (const content of saved) assert.deepEqual(readManifests(scratchFile('a.yaml', content)), [manifest]);
});

test('aliases without end are refused', () => {
  assert.throws(() => specOf('  &a [*a, *a]'), /a\.yaml has over \d+ values/);
});

test('a manifest ships if its feature gates are as it asks', async () => {
  const gated = (gates) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: "${gates}", annotations: { release.openshift.io/feature-gate: "${gates}" } }\n`;
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'a-operator' },
    spec: { template: { spec: { containers: [{ name: 'operator', image: 'a' }] } } },
  };
  const folder = scratch({
    'vendor/github.com/openshift/api/features.md':
      '| FeatureGate | Default on SelfManagedHA |\n| --- | --- |\n| Ripe| Enabled |\n| Green| |\n',
    'manifests/a.json': JSON.stringify(deployment),
    'manifests/b.yaml': ['Ripe', 'Green', '-Ripe', '-Green', 'Ripe, -Green', 'Ripe,Green', 'Unknown']
      .map(gated)
      .join('---\n'),
  });
  const names = (await readCheckout(folder, join(folder, 'a'))).manifests.map(({ metadata }) => metadata.name);
  assert.deepEqual(names, ['a-operator', 'Ripe', '-Green', 'Ripe, -Green']);
});

test("a conversion webhook gets service-ca's bundle only if its definition asks", () => {
  const bundleWith = (annotations) => {
    const definition = {
      metadata: { name: 'a', annotations },
      spec: { conversion: { webhook: { clientConfig: {} } } },
    };
    return withServiceBundle(definition, { cert: 'pem' }).spec.conversion.webhook.clientConfig.caBundle;
  };
  assert.deepEqual([{}, { 'service.beta.openshift.io/inject-cabundle': 'true' }].map(bundleWith), [
    undefined,
    btoa('pem'),
  ]);
});
