import { exactCopy, revisionController } from '../../../library-go/revisions.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { CONTROLLER_MANAGER } from '../component.js';
import { CONTROLLER_MANAGER_INPUTS } from '../stand-in.js';

/** The token Secret is copied as it is, as in 2020. */
export const fault: LabFault = {
  operator: CONTROLLER_MANAGER.name,
  controllers: () => [revisionController(CONTROLLER_MANAGER_INPUTS, { copyToken: exactCopy })],
};
