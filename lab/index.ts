import type { Connection } from '../helpers/kube/transport.js';
import type { LabOptions } from './options.js';

export interface Lab {
  kubeconfig: string;
  connection: Connection;
  etcdUrl: string;
  restartApiServer(): Promise<void>;
  crashed: Promise<Error>;
  stop(): Promise<void>;
}

export function startLab(_options: LabOptions = {}): Promise<Lab> {
  return Promise.reject(new Error('The lab is not built yet.'));
}
