import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readCheckout } from '../../lab/payload/checkout.js';
import { needs } from '../support/needs.js';
import { scratch } from '../support/scratch.js';

const DEFINITION = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: cups.example.com }
spec: { group: example.com, scope: Namespaced, names: { kind: Cup, plural: cups }, versions: [{ name: v1, served: true, storage: true }] }
`;
const deployment = (name, image) => `apiVersion: apps/v1
kind: Deployment
metadata: { name: "${name}" }
spec: { template: { spec: { containers: [{ name: manager, image: "${image}" }] } } }
`;
const placeOf = ({ kind, metadata }) => [kind, metadata.namespace, metadata.name].filter(Boolean).join(' ');

test("kubebuilder's kustomize tree is rendered, and its samples are the examples", needs('kubectl'), async () => {
  const checkout = await readCheckout(
    scratch({
      'config/default/kustomization.yaml':
        'namespace: tea\nnamePrefix: tea-operator-\nresources: [crd.yaml, manager.yaml]',
      'config/default/crd.yaml': DEFINITION,
      'config/default/manager.yaml': deployment('controller-manager', 'controller:latest'),
      'config/samples/kustomization.yaml': 'resources: [cup.yaml]',
      'config/samples/cup.yaml': '{ apiVersion: example.com/v1, kind: Cup, metadata: { name: small } }',
      'config/samples/other.yaml': '{ apiVersion: v1, kind: ConfigMap, metadata: { name: other } }',
    }),
    'manager',
  );
  assert.equal(checkout.name, 'tea');
  assert.equal(placeOf(checkout.deployment), 'Deployment tea tea-operator-controller-manager');
  assert.deepEqual(checkout.examples.map(placeOf), ['Cup tea small']);
});

test('a Helm chart is rendered with its default values and its definitions', needs('helm'), async () => {
  const checkout = await readCheckout(
    scratch({
      'charts/tea/Chart.yaml': 'apiVersion: v2\nname: tea\nversion: 1.0.0',
      'charts/tea/values.yaml': 'image: tea:1',
      'charts/tea/crds/crd.yaml': DEFINITION,
      'charts/tea/templates/manager.yaml': deployment('{{ .Release.Name }}-operator', '{{ .Values.image }}'),
    }),
    'manager',
  );
  assert.deepEqual([checkout.name, checkout.image], ['tea', 'tea:1']);
  assert.deepEqual(checkout.manifests.map(placeOf), [
    'CustomResourceDefinition cups.example.com',
    'Deployment tea tea-operator',
  ]);
});

test("a tree that does not render is refused in the program's own words", needs('kubectl'), async () => {
  const folder = scratch({ 'kustomization.yaml': 'resources: [absent.yaml]' });
  await assert.rejects(readCheckout(folder, 'manager'), /kubectl could not render .*absent\.yaml/);
});

test("a release's manifests come first, even if only the Dockerfile brings their Deployment", async () => {
  const checkout = await readCheckout(
    scratch({
      'manifests/crd.yaml': DEFINITION,
      'assets/operator.yaml': deployment('released-operator', 'released'),
      Dockerfile: 'COPY assets/operator.yaml /manifests/',
      'config/default/kustomization.yaml': 'resources: [absent.yaml]',
    }),
    'manager',
  );
  assert.equal(checkout.name, 'released');
});

test('a missing program is named', async (t) => {
  const { PATH } = process.env;
  t.after(() => (process.env.PATH = PATH));
  process.env.PATH = scratch();
  await assert.rejects(
    readCheckout(scratch({ 'Chart.yaml': 'name: tea' }), 'manager'),
    /by helm, which is not on PATH/,
  );
});
