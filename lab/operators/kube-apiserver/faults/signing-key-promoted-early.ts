import type { LabFault } from '../../../library-go/stand-in.js';
import { boundTokenSignerController } from '../bound-token-signer.js';
import { KUBE_APISERVER } from '../component.js';

/** A new signing key comes into use at once, before the nodes have it. */
export const fault: LabFault = {
  operator: KUBE_APISERVER.name,
  controllers: () => [boundTokenSignerController({ mayPromote: () => true })],
};
