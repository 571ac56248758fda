// Each row is a fault of the lab, the scenarios to run with it, the first line of the failure, and what else to assert.
import assert from 'node:assert/strict';
import { assertPages, needsChromium } from './browser.js';

const WIPE = ['operator-namespace-wipe'];

/** The stall begins with a swallowed panic, as in the real operator, and that is seen first. */
const stalled = (name) => new RegExp(`^Pod \\S+/${name}-operator-\\S+ logged \\d panics?, .*nil pointer dereference`);

const EMPTY_COPY = /Secret \S+\/localhost-recovery-client-token-\d+ had an empty token/;

export const API_SERVER_FAULTS = [
  ['encryption-debug-stall', ['encryption-under-debug'], stalled('kube-apiserver')],
  ['encryption-debug-stall-openshift', ['encryption-under-debug'], stalled('openshift-apiserver')],
  [
    'empty-signing-key',
    ['signing-keys-valid'],
    /Signing key \S+ in ConfigMap \S+\/bound-sa-token-signing-certs\S* is empty/,
    ({ of }) => {
      const { message } = of['signing-keys-valid'].findings.find(({ check }) => check === 'no-crash-loop');
      assert.match(message, /does not contain any valid RSA or ECDSA public keys/);
    },
  ],
  [
    'rotation-publishes-empty-key',
    ['signing-key-rotation'],
    /Signing key \S+ in ConfigMap \S+\/bound-sa-token-signing-certs is empty/,
  ],
  ['operator-unauthorized', WIPE, /openshift-apiserver-operator.* is crash-looping .*Unauthorized/],
  [
    'operator-config-not-restored',
    WIPE,
    /ConfigMap \S+\/openshift-apiserver-operator-config to be recreated .* still missing/,
  ],
  [
    'operator-stays-scaled-down',
    ['operator-scaled-to-zero'],
    /network-operator to be scaled up again .* spec.replicas is 0/,
  ],
  [
    'signing-key-guard-missing',
    ['signing-key-held-empty'],
    /Signing key \S+ in ConfigMap \S+\/bound-sa-token-signing-certs is empty/,
  ],
  [
    'signing-key-promoted-early',
    ['signing-key-rotation'],
    /bound-service-account-signing-key got a new key .* expected every node to have the key first/,
  ],
];

export const CONTROLLER_MANAGER_FAULTS = [
  [
    'token-snapshot-race',
    ['token-blank-loop'],
    /localhost-recovery-client-token-\d+.* (had an empty token|is still of type kubernetes.io\/service-account-token)/,
  ],
  ['token-snapshot-race', ['token-held-empty'], EMPTY_COPY],
  [
    'token-guard-missing',
    ['token-held-empty'],
    EMPTY_COPY,
    ({ of }) => assert.equal(of['token-held-empty'].cleanup, 'repaired'),
  ],
  [
    'revision-storm',
    ['token-blank-loop'],
    /kube-controller-manager operator cut \d+ revisions .* none of its inputs changed/,
  ],
  [
    'csr-signer-hot-loop',
    ['csr-signer-delete'],
    /Secret openshift-kube-controller-manager\/csr-signer was rewritten \d+ times .* with no change/,
    async ({ out, results, of }, t) => {
      assert.ok(of['csr-signer-delete'].evidence.some(({ text }) => text.includes("reason: 'SecretUpdated'")));
      await t.test('both pages show it', needsChromium, () => assertPages(out, results));
    },
  ],
  [
    'owned-config-not-restored',
    ['owned-objects-return'],
    /ConfigMap \S+\/recycler-config to be recreated .* still missing/,
  ],
  [
    'leader-lease-not-restored',
    ['leader-lease-delete'],
    /Lease kube-system\/kube-controller-manager to be recreated .* still missing/,
  ],
  [
    'csr-signer-not-restored',
    ['csr-signer-delete', 'operator-namespace-wipe', 'signing-keys-valid'],
    /^Expected Secret \S+\/csr-signer to be recreated .* still missing/,
    ({ results }) =>
      assert.deepEqual(
        results.scenarios.map(({ verdict, cleanup }) => [verdict, cleanup]),
        [
          ['passed', 'clean'],
          ['failed', 'repaired'],
          ['blocked', 'clean'],
        ],
        'it is repaired, and blocks what would disturb further',
      ),
  ],
];

export const ENCRYPTION_FAULTS = [
  [
    'encryption-migration-stuck',
    ['encryption-under-debug'],
    /kube-apiserver operator to migrate secrets and configmaps .* lists nothing as migrated/,
  ],
  [
    'encryption-rotation-ignored',
    ['encryption-under-debug', 'encryption-key-rotation'],
    /kube-apiserver operator to create a new encryption key .* still encryption-key-openshift-kube-apiserver-1/,
    ({ of }) => assert.equal(of['encryption-under-debug'].verdict, 'passed'),
  ],
];
