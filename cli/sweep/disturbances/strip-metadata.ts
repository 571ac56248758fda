import type { Secret } from '../../../core/kube/types.js';
import { TOKEN_TYPE } from '../../../core/openshift/names.js';
import { each, type Disturbance } from './disturbance.js';

/** The server sets these itself, or refuses to let them go. */
const KEPT = ['kubernetes.io/metadata.name', 'kubernetes.io/service-account.name'];

function strip(field: 'labels' | 'annotations'): Disturbance {
  return ({ object, owns, isMade }) => {
    // On another's object they are notes, which nothing depends on. A Namespace is shared with the release.
    if (!isMade && object.kind !== 'Namespace') return [];
    const keys = Object.keys(object.metadata[field] ?? {}).filter(
      (key) => owns(['metadata', field, key]) && !KEPT.includes(key),
    );
    if (keys.length === 0) return [];
    // Admission, selectors and the token controller go by them.
    const steersOthers = 'spec' in object || (object as Secret).type === TOKEN_TYPE;
    const patch = { metadata: { [field]: each(keys, null) } };
    return [
      { name: `strip-${field}`, title: `Strip the ${field} of`, patch, mustHeal: true, isHarmless: !steersOthers },
    ];
  };
}

export const stripLabels = strip('labels');
export const stripAnnotations = strip('annotations');
