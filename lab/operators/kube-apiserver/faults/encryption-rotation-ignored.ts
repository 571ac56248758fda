import { encryptionController } from '../../../library-go/encryption.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { KUBE_APISERVER } from '../component.js';
import { kubeApiServerEncryption } from '../stand-in.js';

/** A forced rotation of the encryption key is ignored. */
export const fault: LabFault = {
  operator: KUBE_APISERVER.name,
  controllers: (_, nodes) => [encryptionController({ ...kubeApiServerEncryption(nodes), forcedReason: () => '' })],
};
