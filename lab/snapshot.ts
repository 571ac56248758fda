import { constants, cpSync, existsSync, lstatSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { LeftOutCondition } from '../core/openshift/left-out-conditions.js';
import type { ServerKeys } from './control-plane/api-server.js';
import type { LabCredentials } from './control-plane/credentials.js';
import { ETCD_DATA, trimLog } from './control-plane/etcd.js';
import type { Footprints } from './fault-proxy/open.js';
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
  /** The open watches of the lab's real operators. */
  watches: string[];
  takenAt: number;
  footprints: Footprints;
  /** A copy adds those that turn bad later, so that the next copy need not wait for them again. */
  leftOutConditions: Map<string, LeftOutCondition>;
}

export interface Snapshot extends LabState {
  /** Holds etcd's data, the nodes' files and the operators' binaries. */
  folder: string;
}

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
