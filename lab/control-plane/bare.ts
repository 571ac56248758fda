import type { Binaries } from '../binaries/programs.js';
import type { Sandbox } from '../host/sandbox.js';
import { ApiServer } from './api-server.js';
import { createCredentials, type LabCredentials } from './credentials.js';
import { startEtcd } from './etcd.js';

export interface BareControlPlane {
  apiServer: ApiServer;
  credentials: LabCredentials;
}

interface BareOptions {
  auditLog?: string | undefined;
  /** The users of the operators that have no ServiceAccount token. */
  operatorUsers?: string[];
  hostsPayload?: boolean;
  died?: (error: Error) => void;
}

/** etcd and kube-apiserver, ready and empty. They end when the sandbox closes. */
export async function startBareControlPlane(
  sandbox: Sandbox,
  binaries: Binaries,
  { auditLog, operatorUsers = [], hostsPayload = false, died = () => undefined }: BareOptions = {},
): Promise<BareControlPlane> {
  const [etcd, credentials] = await Promise.all([startEtcd(sandbox, binaries.etcd), createCredentials(operatorUsers)]);
  void etcd.exited.then(() => died(new Error(etcd.describe())));
  const binary = binaries['kube-apiserver'];
  const apiServer = new ApiServer(sandbox, { binary, credentials, auditLog, hostsPayload, died });
  await apiServer.start();
  return { apiServer, credentials };
}
