import { configMaps } from '../kube/resources.js';

export const CONFIG_MANAGED = 'openshift-config-managed';
export const RECOVERY_TOKEN = 'localhost-recovery-client-token';
export const TOKEN_TYPE = 'kubernetes.io/service-account-token';
export const ENCRYPTION_CONFIG = 'encryption-config';
export const REVISION_STATUS = 'revision-status';
export const BOUND_SIGNING_KEYS = 'bound-sa-token-signing-certs';
export const ACTIVE_SIGNING_KEY = 'bound-service-account-signing-key';
export const PUBLIC_KEY = 'service-account.pub';

/** The ConfigMap in which a lab describes itself. */
export const LAB_MARKER = { resource: configMaps, namespace: 'kube-public', name: 'ocp-recovery-lab' };

/** kube-apiserver loads every entry of these ConfigMaps as a token verification key. */
export const SIGNING_KEY_MAPS = [BOUND_SIGNING_KEYS, 'sa-token-signing-certs'];

/** N, if `name` is the copy of `original` that belongs to revision N. */
export function revisionOfCopy(name: string, original: string): number | undefined {
  if (!name.startsWith(original)) return undefined;
  const digits = /^-([1-9]\d*)$/.exec(name.slice(original.length))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function isSigningKeyMap(name: string): boolean {
  return SIGNING_KEY_MAPS.some((original) => name === original || revisionOfCopy(name, original) !== undefined);
}

/** Older releases lead by a ConfigMap, which they rewrite every few seconds. */
export function isLeaderLock(name: string): boolean {
  return name.endsWith('-lock');
}

/** Our own ConfigMap, which only wakes an operator. */
export const PROBE = 'ocp-recovery-probe';
