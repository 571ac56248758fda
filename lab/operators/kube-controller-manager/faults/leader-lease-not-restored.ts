import { leases } from '../../../../core/kube/resources.js';
import { manifestOf } from '../../../api/resources.js';
import { microTimestamp } from '../../../api/values.js';
import { LEADER_LEASE } from '../../../control-plane/controller-manager.js';
import type { LabFault } from '../../../library-go/stand-in.js';

/** The controller manager's leader Lease is there at the start, and never returns. */
export const fault: LabFault = {
  withoutLeaderElection: true,
  inputs() {
    const { namespace, name } = LEADER_LEASE;
    const now = microTimestamp();
    const spec = {
      holderIdentity: `master-0_${crypto.randomUUID()}`,
      leaseDurationSeconds: 600,
      acquireTime: now,
      renewTime: now,
    };
    return [manifestOf(leases, { metadata: { namespace, name }, spec })];
  },
};
