import { leases, configMaps } from '../core/kube/resources.js';
import type { Lease } from '../core/kube/types.js';
import { LabApi } from './api/lab-api.js';
import { together } from './api/loop.js';
import { LEADER_LEASE } from './control-plane/controller-manager.js';

/** Where operators from before 2022 keep their leader. */
const LEADER_ANNOTATION = 'control-plane.alpha.kubernetes.io/leader';

function isOperatorsLease({ metadata, spec }: Lease): boolean {
  const isApiServers = metadata.labels?.['apiserver.kubernetes.io/identity'] !== undefined;
  const isControllerManagers = metadata.namespace === LEADER_LEASE.namespace && metadata.name === LEADER_LEASE.name;
  return Boolean(spec?.holderIdentity) && !isApiServers && !isControllerManagers;
}

/** Whether its holder was still renewing it at `time`. */
function wasAlive({ spec }: Lease, time: number): boolean {
  return Date.parse(spec?.renewTime ?? '') + (spec?.leaseDurationSeconds ?? 0) * 1000 >= time;
}

/**
 * The leaders are dead, and their successors would wait minutes for the locks to expire.
 * Returns the Leases that are to be taken again.
 */
export async function releaseLeaderLocks(cluster: LabApi, takenAt: number, namespace?: string): Promise<Lease[]> {
  const held = cluster.list(leases, namespace).filter((lease) => isOperatorsLease(lease) && wasAlive(lease, takenAt));
  const locks = cluster.list(configMaps, namespace).filter(({ metadata }) => metadata.annotations?.[LEADER_ANNOTATION]);
  await together([
    ...held.map((lease) => cluster.patch(leases, lease, { spec: { holderIdentity: '' } })),
    ...locks.map((lock) =>
      cluster.patch(configMaps, lock, { metadata: { annotations: { [LEADER_ANNOTATION]: '{}' } } }),
    ),
  ]);
  return held;
}
