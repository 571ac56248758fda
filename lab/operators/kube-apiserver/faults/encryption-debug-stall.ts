import { stallingUnderDebug } from '../../../library-go/debug-stall.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { KUBE_APISERVER } from '../component.js';

/** The kube-apiserver operator cuts no encryption revision under Debug. */
export const fault: LabFault = {
  operator: KUBE_APISERVER.name,
  controllers: (healthy) => [stallingUnderDebug(healthy('RevisionController'))],
};
