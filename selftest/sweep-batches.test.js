import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inBatches } from '../dist/helpers/sweep/batches.js';

function casesOn(role, apiVersion, kind, ...names) {
  const target = { role, ref: { resource: { apiVersion, kind } } };
  return names.map((name) => ({ target, id: `${kind} ${name}` }));
}

test("what is owned is one batch, and the cluster's settings are never disturbed beside other inputs", () => {
  const cases = [
    ...casesOn('input', 'v1', 'ConfigMap', 'delete', 'blank-data'),
    ...casesOn('input', 'v1', 'Secret', 'delete'),
    ...casesOn('input', 'config.openshift.io/v1', 'Network', 'empty-spec', 'empty-status'),
    ...casesOn('owned', 'v1', 'Service', 'delete', 'strip-labels'),
  ];
  assert.deepEqual(
    inBatches(cases).map((batch) => batch.map(({ id }) => id)),
    [
      ['Service delete', 'Service strip-labels'],
      ['Network empty-spec'],
      ['Network empty-status'],
      ['ConfigMap delete', 'Secret delete'],
      ['ConfigMap blank-data'],
    ],
  );
});
