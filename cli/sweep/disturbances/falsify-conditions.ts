import { isBadCondition, isProgress } from '../../../core/openshift/conditions.js';
import type { WithConditions } from '../../../core/openshift/resources.js';
import type { Disturbance } from './disturbance.js';

/** An operator that writes its status only when its own view changes leaves a wrong one standing. */
export const falsifyConditions: Disturbance = ({ object, owns, hasStatus }) => {
  const conditions = (object as WithConditions).status?.conditions ?? [];
  const good = conditions.filter((each) => each.status === 'True' && !isBadCondition(each) && !isProgress(each));
  const chosen = good.find(({ type }) => type === 'Available') ?? good[0];
  if (!owns(['status']) || !chosen) return [];
  // Only the status is named, as a message may quote a Secret.
  const at = `/status/conditions/${conditions.indexOf(chosen)}`;
  const patch = [
    { op: 'test', path: `${at}/type`, value: chosen.type },
    { op: 'replace', path: `${at}/status`, value: 'False' },
  ];
  const title = `Set ${chosen.type}=False on`;
  return [{ name: 'falsify-conditions', title, patch, subresource: hasStatus ? 'status' : undefined, mustHeal: true }];
};
