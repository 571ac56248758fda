import { pods } from '../../../../core/kube/resources.js';
import { configMapManifest } from '../../../api/resources.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { PUBLIC_KEYS } from '../bound-token-signer.js';
import { KUBE_APISERVER } from '../component.js';

/** The cluster starts with an empty signing key, and a crash-looping API server pod. */
export const fault: LabFault = {
  operator: KUBE_APISERVER.name,
  inputs: () => [configMapManifest(KUBE_APISERVER.operandNamespace, PUBLIC_KEYS, { 'service-account-001.pub': '' })],
  awaited(cluster) {
    const shows = cluster
      .list(pods, KUBE_APISERVER.operandNamespace)
      .flatMap((pod) => pod.status?.containerStatuses ?? [])
      .some(({ restartCount, state }) => restartCount >= 3 && state?.waiting !== undefined);
    return shows ? undefined : 'kube-apiserver is still starting';
  },
};
