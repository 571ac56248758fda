import { constants, cpSync, existsSync, lstatSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { configMaps, leases } from '../helpers/kube/resources.js';
import type { Lease } from '../helpers/kube/types.js';
import type { LabApi } from './api/lab-api.js';
import { together } from './api/loop.js';
import type { ServerKeys } from './control-plane/api-server.js';
import { LEADER_LEASE } from './control-plane/controller-manager.js';
import type { LabCredentials } from './control-plane/credentials.js';
import { ETCD_DATA, trimLog } from './control-plane/etcd.js';
import type { Sandbox } from './host/sandbox.js';
import { IMAGES, NODE_DATA } from './node/isolation/container-host.js';
import type { KubeletState } from './node/kubelet.js';
import type { PayloadEntry } from './payload/installation.js';

/** What a lab keeps in memory, and its copies need. */
export interface LabState {
  credentials: LabCredentials;
  keys: ServerKeys;
  payload: PayloadEntry[];
  kubelet: KubeletState;
  /** Those of its real operators. */
  watches: string[];
  takenAt: number;
}

export interface Snapshot extends LabState {
  /** Holds etcd's data, the nodes' files and the operators' binaries. */
  folder: string;
}

/** Where operators from before 2022 keep their leader. */
const LEADER_ANNOTATION = 'control-plane.alpha.kubernetes.io/leader';

/** Takes the files of a lab whose processes have ended. */
export function moveFiles(lab: Sandbox, to: Sandbox): void {
  for (const name of [ETCD_DATA, ...NODE_DATA, IMAGES]) {
    if (existsSync(join(lab.folder, name))) renameSync(join(lab.folder, name), join(to.folder, name));
  }
  trimLog(join(to.folder, ETCD_DATA));
}

export function copyFiles({ folder }: Snapshot, to: Sandbox): void {
  const filter = (path: string) => {
    const stats = lstatSync(path);
    return !stats.isSocket() && !stats.isFIFO();
  };
  const options = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter };
  for (const name of [ETCD_DATA, ...NODE_DATA]) {
    if (existsSync(join(folder, name))) cpSync(join(folder, name), join(to.folder, name), options);
  }
}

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
 * The leaders of a copy died with the original, and their successors would wait minutes for the locks to expire.
 * Returns the Leases that are to be taken again.
 */
export async function releaseLeaderLocks(cluster: LabApi, takenAt: number): Promise<Lease[]> {
  const held = cluster.list(leases).filter((lease) => isOperatorsLease(lease) && wasAlive(lease, takenAt));
  const locks = cluster.list(configMaps).filter(({ metadata }) => metadata.annotations?.[LEADER_ANNOTATION]);
  await together([
    ...held.map((lease) => cluster.patch(leases, lease, { spec: { holderIdentity: '' } })),
    ...locks.map((lock) =>
      cluster.patch(configMaps, lock, { metadata: { annotations: { [LEADER_ANNOTATION]: '{}' } } }),
    ),
  ]);
  return held;
}
