import assert from 'node:assert/strict';
import { mustFail } from '../support/faults.js';

const WIPE = ['operator-namespace-wipe'];

/** The stall begins with a swallowed panic, as in the real operator, and that is seen first. */
const stalled = (name) => new RegExp(`^Pod \\S+/${name}-operator-\\S+ logged \\d panics?, .*nil pointer dereference`);

mustFail('encryption-debug-stall', ['encryption-under-debug'], stalled('kube-apiserver'));
mustFail('encryption-debug-stall-openshift', ['encryption-under-debug'], stalled('openshift-apiserver'));
mustFail(
  'empty-signing-key',
  ['signing-keys-valid'],
  /Signing key \S+ in ConfigMap \S+\/bound-sa-token-signing-certs\S* is empty/,
  ({ of }) => {
    const { message } = of['signing-keys-valid'].findings.find(({ check }) => check === 'no-crash-loop');
    assert.match(message, /does not contain any valid RSA or ECDSA public keys/);
  },
);
mustFail(
  'rotation-publishes-empty-key',
  ['signing-key-rotation'],
  /Signing key \S+ in ConfigMap \S+\/bound-sa-token-signing-certs is empty/,
);
mustFail('operator-unauthorized', WIPE, /openshift-apiserver-operator.* is crash-looping .*Unauthorized/);
mustFail(
  'operator-config-not-restored',
  WIPE,
  /ConfigMap \S+\/openshift-apiserver-operator-config to be recreated .* still missing/,
);
mustFail(
  'operator-stays-scaled-down',
  ['operator-scaled-to-zero'],
  /network-operator to be scaled up again .* spec.replicas is 0/,
);
mustFail(
  'signing-key-guard-missing',
  ['signing-key-held-empty'],
  /Signing key \S+ in ConfigMap \S+\/bound-sa-token-signing-certs is empty/,
);
mustFail(
  'signing-key-promoted-early',
  ['signing-key-rotation'],
  /bound-service-account-signing-key got a new key .* expected every node to have the key first/,
);
