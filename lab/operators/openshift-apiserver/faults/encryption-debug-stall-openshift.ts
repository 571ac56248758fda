import { stallingUnderDebug } from '../../../library-go/debug-stall.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { OPENSHIFT_APISERVER } from '../component.js';

/** The openshift-apiserver operator cuts no encryption revision under Debug. */
export const fault: LabFault = {
  operator: OPENSHIFT_APISERVER.name,
  controllers: (healthy) => [stallingUnderDebug(healthy('RevisionController'))],
};
