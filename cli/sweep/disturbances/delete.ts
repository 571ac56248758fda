import { groupOf } from '../../../core/kube/resources.js';
import type { Disturbance } from './disturbance.js';

/** Nobody makes the cluster's settings anew, and a copy of them would lack their status. */
export const deleteObject: Disturbance = ({ ref, isMade, owns, object }) => {
  if (groupOf(ref.resource.apiVersion) === 'config.openshift.io' || owns(['status'])) return [];
  // That an operator fills in a field of another's workload or API, or looks at it, is no reason to take that down.
  if (!isMade && 'spec' in object && ref.resource.kind !== 'Service') return [];
  return [{ name: 'delete', title: 'Delete', mustHeal: isMade, isHarmless: true }];
};
