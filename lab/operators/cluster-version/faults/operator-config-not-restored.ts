import { configMap } from '../../../api/resources.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { CLUSTER_VERSION } from '../../../payload/checkout.js';
import { OPENSHIFT_APISERVER } from '../../openshift-apiserver/component.js';

/** The openshift-apiserver operator's config never returns, so its pod never starts. */
export const fault: LabFault = {
  operator: CLUSTER_VERSION,
  unreconciled: configMap(OPENSHIFT_APISERVER.namespace, `${OPENSHIFT_APISERVER.deployment}-config`),
};
