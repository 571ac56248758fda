import { formatDuration } from '../../base/durations.js';
import { InputError } from '../../base/errors.js';
import { describeRef, pods, type Ref } from '../../kube/resources.js';
import { KNOWN_OPERATORS } from '../../openshift/operators/overrides.js';
import { isReady } from '../../openshift/pods.js';
import type { EntryOf } from '../journal.js';
import type { FaultKind } from '../kind.js';
import { imagesOnNodes, removeHostPod, runOnNode } from '../nodes/host-pod.js';
import { nodeFaultKind, type NodeFault, type Timers } from '../nodes/node-fault.js';
import { callingOffScript, type NodeCommands } from '../nodes/timers.js';
import type { UndoContext, Undone } from '../remedies/context.js';

const MANIFESTS = '/etc/kubernetes/manifests';

/** Stops one of the control plane's static pods for a time, by hiding its manifest from the kubelet. */
export interface StaticPodStop extends NodeFault {
  verb: 'stopStaticPod';
}

declare module '../journal.js' {
  interface Remedies {
    restoreManifest: Timers & { node: string };
  }
}

function commandsFor(ref: Ref): Required<NodeCommands> {
  const operator = KNOWN_OPERATORS.find(({ namespace, staticPods }) => staticPods && namespace === ref.namespace);
  if (!operator) throw new InputError(`${describeRef(ref)} is not one of the control plane's static pods.`);
  const manifest = `${MANIFESTS}/${operator.name}-pod.yaml`;
  // The kubelet ignores a file whose name begins with a dot.
  const hidden = `${MANIFESTS}/.${operator.name}-pod.yaml.ocp-recovery`;
  return {
    check: `[ -f ${manifest} ]`,
    lack: `The node has no file ${manifest}.`,
    fault: `mv ${manifest} ${hidden}`,
    // An installer may have written a newer manifest meanwhile, and that one stays.
    undo: `if [ -e ${manifest} ]; then rm -f ${hidden}; elif [ -e ${hidden} ]; then mv ${hidden} ${manifest}; fi`,
  };
}

/** Ends the fault early, or in place of a timer that was lost, as it is in a reboot. */
async function restoreManifest(context: UndoContext, entry: EntryOf<'restoreManifest'>): Promise<Undone | undefined> {
  const { client, options, deadline } = context;
  const { ref, node, unit, endsAt } = entry;
  const name = `${unit}-undo`;
  // An earlier attempt may have been cut short.
  await removeHostPod(client, name, options);
  const pod = await client.get({ ...ref, resource: pods }, { signal: options.signal });
  if (Date.now() + client.skew >= endsAt && pod && isReady(pod)) return undefined;
  const image = (await imagesOnNodes(client, options.signal)).get(node);
  if (!image) throw new Error(`no machine-config daemon is running on node ${node}, whose image it needs`);
  const script = callingOffScript(unit, commandsFor(ref).undo);
  const failure = await runOnNode(client, { name, node, image, script }, deadline, options);
  if (failure) throw new Error(failure.why);
  return { outcome: 'reset', note: `Made sure that the manifest of ${describeRef(ref)} is in its place` };
}

export const staticPodStop: FaultKind<StaticPodStop> = {
  ...nodeFaultKind<StaticPodStop>({
    needsQuorum: true,
    title: ({ ref, lasts }) => `Stop static ${describeRef(ref)} for ${formatDuration(lasts)}`,
    commands: ({ ref }) => commandsFor(ref),
    journalEntry: ({ ref, node }, timers) => ({ ref, uid: timers.unit, remedy: 'restoreManifest', node, ...timers }),
  }),
  remedies: { restoreManifest },
};
