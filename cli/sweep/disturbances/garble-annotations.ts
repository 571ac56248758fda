import { GARBAGE } from '../../../core/engine/values.js';
import { each, type Disturbance } from './disturbance.js';

/** Annotations that are addressed to Kubernetes, or to the release. */
const FOR_OTHERS = /^([\w.-]+\.)?(kubernetes\.io|k8s\.io|release\.openshift\.io)\//;

/** An operator that writes in another's object has usually been asked to, by an annotation. */
export const garbleAnnotations: Disturbance = ({ object, role, isWritten }) => {
  const keys = Object.keys(object.metadata.annotations ?? {}).filter((key) => !FOR_OTHERS.test(key));
  if (role !== 'input' || !isWritten || keys.length === 0) return [];
  const patch = { metadata: { annotations: each(keys, GARBAGE) } };
  return [{ name: 'garble-annotations', title: 'Garble the annotations of', patch, mustHeal: false }];
};
