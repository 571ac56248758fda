import { deployments } from '../../../../helpers/kube/resources.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { CLUSTER_VERSION } from '../../../payload/checkout.js';
import { NETWORK } from '../../network/stand-in.js';

/** The network operator's replicas are not restored. */
export const fault: LabFault = {
  playedBy: CLUSTER_VERSION,
  neglects: { resource: deployments, namespace: NETWORK.namespace, name: NETWORK.deployment },
};
