import type { Disturbance } from './disturbance.js';

/** A node that restarts leaves its pods Failed, and nobody but their maker replaces those without an owner. */
export const failPod: Disturbance = ({ object, isMade }) => {
  if (object.kind !== 'Pod' || !isMade) return [];

  return [
    {
      name: 'fail-pod',
      title: 'Set the phase Failed on',
      patch: { status: { phase: 'Failed' } },
      subresource: 'status',
      mustHeal: true,
    },
  ];
};
