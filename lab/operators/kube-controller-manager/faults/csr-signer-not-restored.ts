import type { LabFault } from '../../../library-go/stand-in.js';
import { CONTROLLER_MANAGER } from '../component.js';
import { SIGNER } from '../stand-in.js';

/** csr-signer is never recreated. */
export const fault: LabFault = { operator: CONTROLLER_MANAGER.name, unreconciled: SIGNER };
