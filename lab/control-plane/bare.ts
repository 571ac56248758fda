import type { Binaries } from '../binaries/programs.js';
import type { Child } from '../host/child.js';
import type { Sandbox } from '../host/sandbox.js';
import { ApiServer, type ServerKeys } from './api-server.js';
import { createCredentials, createTokens, type LabCredentials } from './credentials.js';
import { startEtcd } from './etcd.js';

export interface BareControlPlane {
  etcd: Child;
  apiServer: ApiServer;
  credentials: LabCredentials;
}

interface BareOptions {
  auditLog?: string | undefined;
  /** The users of the operators that have no ServiceAccount token. */
  operatorUsers?: string[];
  hostsPayload?: boolean;
  /** What etcd's data in the sandbox was written with. */
  origin?: { credentials: LabCredentials; keys: ServerKeys } | undefined;
  died?: (error: Error) => void;
}

/** etcd and kube-apiserver, ready. They end when the sandbox closes. */
export async function startBareControlPlane(
  sandbox: Sandbox,
  binaries: Binaries,
  { auditLog, operatorUsers = [], hostsPayload = false, origin, died = () => undefined }: BareOptions = {},
): Promise<BareControlPlane> {
  const [etcd, credentials] = await Promise.all([
    startEtcd(sandbox, binaries.etcd, Boolean(origin)),
    origin ? { ...origin.credentials, tokens: createTokens(operatorUsers) } : createCredentials(operatorUsers),
  ]);
  void etcd.exited.then(() => died(new Error(etcd.describe())));
  const binary = binaries['kube-apiserver'];
  const apiServer = new ApiServer(sandbox, {
    binary,
    credentials,
    auditLog,
    hostsPayload,
    isCopy: Boolean(origin),
    died,
  });
  if (origin) apiServer.keys = origin.keys;
  await apiServer.start();
  return { etcd, apiServer, credentials };
}
