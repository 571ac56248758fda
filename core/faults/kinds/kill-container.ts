import { InputError } from '../../base/errors.js';
import { quote } from '../../base/text.js';
import { describeRef } from '../../kube/resources.js';
import { awaitingTimer, nodeFaultKind, type NodeFault } from '../nodes/node-fault.js';

/** Sends SIGKILL to every process of one container. The kubelet then starts a new one. */
export interface ContainerKill extends NodeFault {
  verb: 'killContainer';
  container: NonNullable<NodeFault['container']>;
}

export const containerKill = nodeFaultKind<ContainerKill>({
  needsQuorum: false,
  title: ({ container, ref }) => `Kill container ${container.name} of ${describeRef(ref)}`,

  commands({ container }) {
    // The node reports this id, and it goes into a command that runs as root.
    const [, id] = /^[\w-]+:\/\/([0-9a-f]{64})$/.exec(container.id) ?? [];
    if (!id) throw new InputError(`Container ${container.name} has an id of an unknown form: ${quote(container.id)}`);
    // Each runtime names a container's cgroup by its id. CRI-O's monitor, in "crio-conmon-ID", must live to report the exit.
    const processes = `grep -lsE '(/|crio-|containerd-)${id}' /proc/[0-9]*/cgroup | cut -d/ -f3`;
    return {
      check: `${processes} | grep -q .`,
      lack: 'No process of the container was found.',
      fault: `${processes} | xargs -r kill -KILL`,
    };
  },

  journalEntry: (fault, timers) => awaitingTimer(fault, timers, `kill container ${fault.container.name}`),
});
