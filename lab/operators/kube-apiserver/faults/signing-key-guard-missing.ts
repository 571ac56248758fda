import type { LabFault } from '../../../library-go/stand-in.js';
import { boundTokenSignerController } from '../bound-token-signer.js';
import { KUBE_APISERVER } from '../component.js';

/** The next signing key is published even when it is empty, as in 2020. */
export const fault: LabFault = {
  operator: KUBE_APISERVER.name,
  controllers: () => [boundTokenSignerController({ entriesFor: (key) => [key] })],
};
