import type { LabFault } from '../../../library-go/stand-in.js';
import { boundTokenSignerController } from '../bound-token-signer.js';
import { KUBE_APISERVER } from '../component.js';

/** A rotation of the signing key appends an empty key before the real one. */
export const fault: LabFault = {
  operator: KUBE_APISERVER.name,
  controllers: () => [
    boundTokenSignerController({ entriesFor: (key, isRotation) => (isRotation ? ['', key] : [key]) }),
  ],
};
