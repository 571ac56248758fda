import type { LabFault } from '../../../library-go/stand-in.js';
import { ContainerExit, type Program } from '../../../node/container.js';
import { OPENSHIFT_APISERVER } from '../component.js';

function unauthorizedAfterFirstPod(healthy: Program): Program {
  let first: string | undefined;
  return (run) => {
    first ??= run.pod.metadata.uid;
    if (run.pod.metadata.uid === first) return healthy(run);
    run.log.klog('F', 'cmd.go:182', 'unable to load configmap based request-header-client-ca-file: Unauthorized');
    return Promise.reject(new ContainerExit(1));
  };
}

/** Only the operator's first pod works. Later ones die before they can touch the Lease or the ClusterOperator. */
export const fault: LabFault = { operator: OPENSHIFT_APISERVER.name, program: unauthorizedAfterFirstPod };
