import type { Lease } from '../kube/types.js';

export type LeaderRecord = NonNullable<Lease['spec']>;

export const LEADER_ANNOTATION = 'control-plane.alpha.kubernetes.io/leader';

/** The lock is a ConfigMap up to 4.9, a Lease from 4.13, and both in between. */
export function leaderIn(lock: Lease | undefined): LeaderRecord | undefined {
  const annotation = lock?.metadata.annotations?.[LEADER_ANNOTATION];
  if (annotation === undefined) return lock?.spec;
  try {
    return (JSON.parse(annotation) as LeaderRecord | null) ?? undefined;
  } catch {
    return undefined;
  }
}
