import type { Secret } from '../kube/types.js';
import { TOKEN_TYPE } from './names.js';

/** The controllers that issue a service account's pull Secret mark it with one of these. */
const PULL_SECRET_MARKS = [
  'openshift.io/internal-registry-auth-token.service-account',
  'openshift.io/token-secret.name',
];
const TOKEN_ISSUER = 'openshift.io/create-dockercfg-secrets';

/**
 * Whether this is a Secret that the cluster issues to a service account under a name of its own choosing, such as
 * "builder-dockercfg-x7k2p" or "default-token-q4m9z". Once deleted, it comes back under another name, or not at all.
 */
export function isIssuedByCluster({ type, metadata }: Secret): boolean {
  const { name, annotations = {} } = metadata;
  if (type === 'kubernetes.io/dockercfg') return PULL_SECRET_MARKS.some((key) => key in annotations);
  const account = annotations['kubernetes.io/service-account.name'] ?? '';
  const hasMadeUpName = name.startsWith(`${account}-token-`) && /-token-[bcdfghj-np-tv-xz24-9]{5}$/.test(name);
  return type === TOKEN_TYPE && (annotations['kubernetes.io/created-by'] === TOKEN_ISSUER || hasMadeUpName);
}
