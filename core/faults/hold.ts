import type { KubeObject } from '../kube/types.js';

export const HOLD_FINALIZER = 'ocp-recovery.io/hold';

/** An operator replaces an immutable object to repair it. The finalizer keeps the old one in its way. */
export function withHold(patch: object, finalizers: string[] = []): object {
  const all = [...finalizers, HOLD_FINALIZER];
  if (!Array.isArray(patch))
    return { ...patch, immutable: true, metadata: { ...(patch as Partial<KubeObject>).metadata, finalizers: all } };
  return [
    ...(patch as object[]),
    { op: 'add', path: '/immutable', value: true },
    { op: 'add', path: '/metadata/finalizers', value: all },
  ];
}

export function isHeld(object: KubeObject | undefined): boolean {
  return object?.metadata.finalizers?.includes(HOLD_FINALIZER) ?? false;
}
