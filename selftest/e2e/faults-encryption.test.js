import assert from 'node:assert/strict';
import { mustFail } from '../support/faults.js';

mustFail(
  'encryption-migration-stuck',
  ['encryption-under-debug'],
  /kube-apiserver operator to migrate secrets and configmaps .* lists nothing as migrated/,
);
mustFail(
  'encryption-rotation-ignored',
  ['encryption-under-debug', 'encryption-key-rotation'],
  /kube-apiserver operator to create a new encryption key .* still encryption-key-openshift-kube-apiserver-1/,
  ({ of }) => assert.equal(of['encryption-under-debug'].verdict, 'passed'),
);
