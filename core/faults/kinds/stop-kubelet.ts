import { formatDuration } from '../../base/durations.js';
import { awaitingTimer, nodeFaultKind, type NodeFault } from '../nodes/node-fault.js';

/** Stops a node's kubelet for a time. Its containers run on. */
export interface KubeletStop extends NodeFault {
  verb: 'stopKubelet';
}

export const kubeletStop = nodeFaultKind<KubeletStop>({
  needsQuorum: true,
  title: ({ node, lasts }) => `Stop the kubelet of node ${node} for ${formatDuration(lasts)}`,
  commands: () => ({
    check: 'systemctl is-active --quiet kubelet.service',
    lack: 'The node has no running unit kubelet.service.',
    fault: 'systemctl stop kubelet.service',
    undo: 'systemctl start kubelet.service',
  }),
  // Without its kubelet a node starts no pod of ours, so nothing can end this early.
  journalEntry: (fault, timers) => awaitingTimer(fault, timers, 'start its kubelet again'),
});
