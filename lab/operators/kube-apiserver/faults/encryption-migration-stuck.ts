import { encryptionController } from '../../../library-go/encryption.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { KUBE_APISERVER } from '../component.js';
import { kubeApiServerEncryption } from '../stand-in.js';

/** The encryption key is rolled out, and nothing is migrated. */
export const fault: LabFault = {
  operator: KUBE_APISERVER.name,
  controllers: (_, nodes) => [
    encryptionController({ ...kubeApiServerEncryption(nodes), migrate: () => Promise.resolve() }),
  ],
};
