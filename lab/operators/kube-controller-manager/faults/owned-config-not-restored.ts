import { configMap } from '../../../api/resources.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { CONTROLLER_MANAGER } from '../component.js';

/** One of the operand's ConfigMaps is never recreated. */
export const fault: LabFault = {
  operator: CONTROLLER_MANAGER.name,
  unreconciled: configMap(CONTROLLER_MANAGER.operandNamespace, 'recycler-config'),
};
