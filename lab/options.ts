/** The bugs that the stand-ins can play. */
export const FAULTS = {
  'token-snapshot-race': 'The controller manager operator copies the token Secret as it is, as in 2020',
  'token-guard-missing': 'The controller manager operator makes inert copies, but of an empty token too',
  'revision-storm': 'Once the token has been blanked, the controller manager operator never stops cutting revisions',
  'csr-signer-hot-loop': 'csr-signer is rewritten unchanged on each sync, and the Events are already used up',
  'csr-signer-not-restored': 'csr-signer is never recreated',
  'encryption-debug-stall': 'The kube-apiserver operator cuts no encryption revision under Debug',
  'encryption-debug-stall-openshift': 'The openshift-apiserver operator cuts no encryption revision under Debug',
  'encryption-migration-stuck': 'The kube-apiserver operator rolls out the encryption key and never migrates',
  'encryption-rotation-ignored': 'The kube-apiserver operator ignores a forced rotation of the encryption key',
  'empty-signing-key': 'The cluster starts with an empty signing key and a crash-looping API server pod',
  'rotation-publishes-empty-key': 'The kube-apiserver operator appends an empty signing key when it rotates',
  'operator-unauthorized': 'A new openshift-apiserver operator pod crash-loops with Unauthorized',
  'operator-config-not-restored': "The openshift-apiserver operator's config never returns, so its pod never starts",
  'owned-config-not-restored': 'The controller manager operator never recreates ConfigMap recycler-config',
  'leader-lease-not-restored': "The controller manager's leader Lease never returns",
  'operator-stays-scaled-down': "The cluster-version operator does not restore the network operator's replicas",
} as const;
export type FaultName = keyof typeof FAULTS;

export const TOPOLOGIES = ['ha', 'single'] as const;
export type Topology = (typeof TOPOLOGIES)[number];

/** The operators whose stand-in can give way to a real build. */
export const REAL_OPERATORS = ['kube-controller-manager', 'kube-apiserver'] as const;
export type RealOperator = (typeof REAL_OPERATORS)[number];

export interface LabOptions {
  fault?: FaultName | undefined;
  /** Three control-plane nodes, the default, or one. */
  topology?: Topology | undefined;
  /** Paths of operator binaries to run in place of stand-ins. */
  operators?: Partial<Record<RealOperator, string | undefined>> | undefined;
  /** A file to which the API server appends a JSON line for each request that is not the lab's own. */
  auditLog?: string | undefined;
  progress?: ((line: string) => void) | undefined;
  /** Aborts the start. A lab that has started ends with `stop()`. */
  signal?: AbortSignal | undefined;
}
