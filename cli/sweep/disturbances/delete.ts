import type { Disturbance } from './disturbance.js';

/** A copy of someone else's workload or setting would lack its status, so that deletion has no undo. */
export const deleteObject: Disturbance = ({ ref, isMade, owns, object }) => {
  if (owns(['status'])) return [];
  const hasNoUndo = !isMade && 'spec' in object && ref.resource.kind !== 'Service';
  return [{ name: 'delete', title: 'Delete', mustHeal: isMade, isHarmless: true, hasNoUndo }];
};
