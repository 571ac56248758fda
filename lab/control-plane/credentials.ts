import { randomBytes } from 'node:crypto';
import { dump } from 'js-yaml';
import type { Connection } from '../../core/kube/transport.js';
import { LOOPBACK } from '../host/ports.js';
import { generateSigningKey, issue, issueAuthority, type Certificate, type SigningKey } from './certificates.js';

export const CLUSTER_NAME = 'ocp-recovery-lab';

/**
 * Where pods find the API server. Operators copy this into their operands' configs, so it is the same in every lab:
 * otherwise each copy of a lab would begin with a rollout.
 */
export const API_HOSTS = { external: 'api.lab.invalid', internal: 'api-int.lab.invalid' };
export const API_PORT = 6443;

export const ADMIN = 'lab-admin';
/** The lab's own parts, which are no operators. The audit log leaves them out. */
export const OWN_USERS = ['lab-stand-ins', 'lab-controller-manager'];

/** Made afresh for each lab. A copy has its original's certificates and keys. */
export interface LabCredentials {
  /** Signs the two certificates below. */
  authority: Certificate;
  /** As on a cluster, each purpose has its own. */
  authorities: Record<'client' | 'aggregator' | 'service', Certificate>;
  /** The certificate of the API server and the nodes' log server. */
  serving: Certificate;
  /** What the API server shows to the log server. */
  kubeletClient: Certificate;
  /** What the lab shows to an operator whose metrics it reads. */
  metricsClient: Certificate;
  signingKey: SigningKey;
  /** By user name. */
  tokens: Record<string, string>;
}

export async function createCredentials(operatorUsers: string[]): Promise<LabCredentials> {
  const [authority, signingKey] = await Promise.all([issueAuthority(CLUSTER_NAME), generateSigningKey()]);
  const [serving, kubeletClient] = await Promise.all([
    issue('kube-apiserver', { issuer: authority, hosts: [LOOPBACK, 'localhost', ...Object.values(API_HOSTS)] }),
    issue('kube-apiserver-to-kubelet', { issuer: authority }),
  ]);
  const authorities = {
    client: await issueAuthority('kube-control-plane-signer'),
    aggregator: await issueAuthority('aggregator-signer'),
    service: await issueAuthority('openshift-service-serving-signer'),
  };
  const metricsClient = await issue('lab-metrics', { issuer: authorities.client, group: 'system:masters' });
  const tokens = createTokens(operatorUsers);
  return { authority, authorities, serving, kubeletClient, metricsClient, signingKey, tokens };
}

export function createTokens(operatorUsers: string[]): LabCredentials['tokens'] {
  return Object.fromEntries(
    [ADMIN, ...OWN_USERS, ...operatorUsers].map((user) => [user, randomBytes(24).toString('hex')]),
  );
}

export function connectionFor(server: string, { authority, tokens }: LabCredentials, user: string): Connection {
  const credentials = { ca: authority.cert, headers: { authorization: `Bearer ${tokens[user]}` } };
  return { server, http2: true, credentials: () => Promise.resolve(credentials) };
}

export function kubeconfigFor(server: string, { authority, tokens }: LabCredentials, user: string): string {
  const cluster = { server, 'certificate-authority-data': Buffer.from(authority.cert).toString('base64') };
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: CLUSTER_NAME, cluster }],
    users: [{ name: user, user: { token: tokens[user] } }],
    contexts: [{ name: CLUSTER_NAME, context: { cluster: CLUSTER_NAME, user } }],
    'current-context': CLUSTER_NAME,
  };
  return dump(kubeconfig, { lineWidth: -1 });
}
