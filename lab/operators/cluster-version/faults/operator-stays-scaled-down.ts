import { deployments } from '../../../../core/kube/resources.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { CLUSTER_VERSION } from '../../../payload/checkout.js';
import { NETWORK } from '../../network/stand-in.js';

/** The network operator's replicas are not restored. */
export const fault: LabFault = {
  operator: CLUSTER_VERSION,
  unreconciled: { resource: deployments, namespace: NETWORK.namespace, name: NETWORK.deployment },
};
