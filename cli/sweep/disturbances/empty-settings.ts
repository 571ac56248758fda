import { isSettings } from '../targets/choose.js';
import { each, type Disturbance } from './disturbance.js';

/** Most fields of the cluster's settings are optional, and an operator that counts on one panics without it. */
export const emptySettings: Disturbance = ({ ref, object, hasStatus }) =>
  (isSettings(ref) ? (['spec', 'status'] as const) : []).flatMap((part) => {
    const keys = Object.keys((object as { spec?: object; status?: object })[part] ?? {});
    if (keys.length === 0) return [];
    const variant = {
      name: `empty-${part}`,
      title: `Empty the ${part} of`,
      patch: { [part]: each(keys, null) },
      mustHeal: false,
    };
    return [part === 'status' && hasStatus ? { ...variant, subresource: part } : variant];
  });
