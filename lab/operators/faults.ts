import type { LabFault } from '../library-go/stand-in.js';

/** The bugs that the lab can play. Each is loaded only when it is chosen, which keeps the command line quick. */
export const FAULTS = {
  'token-snapshot-race': () => import('./kube-controller-manager/faults/token-snapshot-race.js'),
  'token-guard-missing': () => import('./kube-controller-manager/faults/token-guard-missing.js'),
  'revision-storm': () => import('./kube-controller-manager/faults/revision-storm.js'),
  'csr-signer-hot-loop': () => import('./kube-controller-manager/faults/csr-signer-hot-loop.js'),
  'csr-signer-not-restored': () => import('./kube-controller-manager/faults/csr-signer-not-restored.js'),
  'owned-config-not-restored': () => import('./kube-controller-manager/faults/owned-config-not-restored.js'),
  'panic-on-missing-labels': () => import('./kube-controller-manager/faults/panic-on-missing-labels.js'),
  'leader-lease-not-restored': () => import('./kube-controller-manager/faults/leader-lease-not-restored.js'),
  'encryption-debug-stall': () => import('./kube-apiserver/faults/encryption-debug-stall.js'),
  'encryption-migration-stuck': () => import('./kube-apiserver/faults/encryption-migration-stuck.js'),
  'encryption-rotation-ignored': () => import('./kube-apiserver/faults/encryption-rotation-ignored.js'),
  'empty-signing-key': () => import('./kube-apiserver/faults/empty-signing-key.js'),
  'rotation-publishes-empty-key': () => import('./kube-apiserver/faults/rotation-publishes-empty-key.js'),
  'encryption-debug-stall-openshift': () => import('./openshift-apiserver/faults/encryption-debug-stall-openshift.js'),
  'operator-unauthorized': () => import('./openshift-apiserver/faults/operator-unauthorized.js'),
  'operator-config-not-restored': () => import('./cluster-version/faults/operator-config-not-restored.js'),
  'operator-stays-scaled-down': () => import('./cluster-version/faults/operator-stays-scaled-down.js'),
  'signing-key-guard-missing': () => import('./kube-apiserver/faults/signing-key-guard-missing.js'),
  'signing-key-promoted-early': () => import('./kube-apiserver/faults/signing-key-promoted-early.js'),
  'rough-rollouts': () => import('./openshift-apiserver/faults/rough-rollouts.js'),
} satisfies Record<string, () => Promise<{ fault: LabFault }>>;

export type FaultName = keyof typeof FAULTS;
