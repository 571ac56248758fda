import { inertCopy, revisionController } from '../../../library-go/revisions.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { CONTROLLER_MANAGER } from '../component.js';
import { CONTROLLER_MANAGER_INPUTS } from '../stand-in.js';

/** Copies of the token are inert, but an empty token is copied too. */
export const fault: LabFault = {
  operator: CONTROLLER_MANAGER.name,
  controllers: () => [revisionController(CONTROLLER_MANAGER_INPUTS, { copyToken: inertCopy })],
};
