import type { Disturbance } from './disturbance.js';
import { fieldsOf } from './fields.js';

/** Items that grant nothing, for the lists in which a stranger's item would grant something. */
export const HARMLESS_RBAC_ITEMS: Record<string, object | undefined> = {
  subjects: { apiGroup: 'rbac.authorization.k8s.io', kind: 'User', name: 'ocp-recovery:nobody' },
  rules: { apiGroups: ['ocp-recovery.io'], resources: ['nothing'], verbs: ['get'] },
};

export const addItem: Disturbance = (target) =>
  fieldsOf(target).flatMap(({ label, pointer }) => {
    const value = HARMLESS_RBAC_ITEMS[label];
    if (!value) return [];
    const patch = [{ op: 'add', path: `${pointer}/-`, value }];
    return [
      {
        name: `add-item:${label}`,
        title: `Add a stranger's item to the ${label} of`,
        patch,
        mustHeal: true,
        grantsNothing: true,
      },
    ];
  });
