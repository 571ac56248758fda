import assert from 'node:assert/strict';
import { test } from 'node:test';
import { areDependent, inBatches } from '../../dist/helpers/sweep/batches.js';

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
      ['ConfigMap delete', 'Secret delete'],
      ['ConfigMap blank-data'],
      ['Network empty-spec'],
      ['Network empty-status'],
    ],
  );
});

function holding(namespace, data, isExactCopy = false) {
  const object = { kind: 'ConfigMap', metadata: { uid: namespace }, data };
  return { object, ref: { namespace }, isExactCopy };
}

test("an object waits for one whose values it holds, unless it is an input's exact copy", () => {
  const certificate = holding('a', { crt: 'certificate 1' });
  const pair = { crt: 'certificate 1', key: 'private key 1' };
  assert.equal(areDependent(certificate, holding('b', pair)), true);
  assert.equal(areDependent(certificate, holding('b', pair, true)), false);
  assert.equal(areDependent(holding('a', { crt: 'certificate 1' }, true), holding('b', pair)), true);
});

test("a CA of the operator's own is disturbed after what it has signed, and never beside it", () => {
  const pem = (label, body) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
  const authority = { crt: pem('CERTIFICATE', 'ca'), key: pem('RSA PRIVATE KEY', 'ca') };
  const chain = { crt: pem('CERTIFICATE', 'leaf') + authority.crt, key: pem('RSA PRIVATE KEY', 'leaf') };
  const [ca, leaf] = [holding('a', authority), holding('b', chain)].map((each) => ({ ...each, role: 'owned' }));
  assert.equal(areDependent(ca, leaf), true);
  assert.deepEqual(inBatches([{ target: ca }, { target: leaf }]), [[{ target: leaf }, { target: ca }]]);
  assert.equal(areDependent(holding('a', authority, true), leaf), false, 'a copy comes back with the same key');
});
