import { InputError } from '../base/errors.js';
import { describeCluster, type ClusterIdentity } from '../openshift/identify.js';

/** Whether `--confirm` allows writes. One that names another cluster means that the kubeconfig is not the one meant. */
export function hasConsent(cluster: ClusterIdentity, confirm: string | undefined): boolean {
  if (confirm === undefined) return false;
  if (confirm === cluster.name || confirm === cluster.id) return true;
  throw new InputError(
    `Refused: --confirm names cluster "${confirm}", but the kubeconfig points at ${describeCluster(cluster)}. Nothing was changed.`,
  );
}

export function askForConsent(cluster: ClusterIdentity, what: string, flags: string[] = []): string {
  return `This would ${what} cluster ${describeCluster(cluster)}. To go ahead, add: ${[`--confirm ${cluster.name}`, ...flags].join(' ')}`;
}
