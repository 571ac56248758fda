import type { Program } from './node/container.js';
import type { FaultName } from './operators/faults.js';

export { FAULTS } from './operators/faults.js';

export const TOPOLOGIES = ['ha', 'single'] as const;
export type Topology = (typeof TOPOLOGIES)[number];

/** The operators whose stand-in can give way to a binary alone. */
export const REAL_OPERATORS = ['kube-controller-manager', 'kube-apiserver'] as const;
export type RealOperator = (typeof REAL_OPERATORS)[number];

/** An operator's source folder, with its manifests, and a binary built from it. */
export interface RealBuild {
  checkout: string;
  binary: string;
}

export interface LabOptions {
  fault?: FaultName | undefined;
  /** Three control-plane nodes, the default, or one. */
  topology?: Topology | undefined;
  /** Paths of operator binaries to run in place of stand-ins. */
  operators?: Partial<Record<RealOperator, string | undefined>> | undefined;
  /** Operators to run from their own manifests. */
  real?: RealBuild[] | undefined;
  /** Folders of manifests, for what operators that are absent would have supplied. */
  inputs?: string[] | undefined;
  /** A file to which the API server appends a JSON line for each request that is not the lab's own. */
  auditLog?: string | undefined;
  /** For tests: what containers run, by "namespace/container". */
  programs?: Record<string, Program> | undefined;
  progress?: ((line: string) => void) | undefined;
  /** Called with the kubeconfig before any pod runs. The suite waits for such a lab to settle. */
  reachable?: ((kubeconfig: string) => void) | undefined;
  /** Aborts the start. A lab that has started ends with `stop()`. */
  signal?: AbortSignal | undefined;
}
