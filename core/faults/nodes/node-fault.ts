import { randomBytes } from 'node:crypto';
import { formatDuration } from '../../base/durations.js';
import { Stop } from '../../base/verdict.js';
import type { NodeEffect } from '../../history/entries.js';
import { ignoring } from '../../kube/errors.js';
import { describeRef, nodes, type Ref } from '../../kube/resources.js';
import type { Undo } from '../journal.js';
import type { FaultKind } from '../kind.js';
import { toWatch } from '../permissions.js';
import { GUARD_SCOPES } from './guard.js';
import { hostPodRef, runOnNode, START_WITHIN, TO_RUN_ON_NODES } from './host-pod.js';
import { armingScript, FAULT_DELAY, type NodeCommands } from './timers.js';

/** What the three kinds of node fault have in common. `ref` is the pod, or the node whose kubelet is stopped. */
export interface NodeFault extends NodeEffect {
  verb: string;
  ref: Ref;
  /** The fault's place in the spec. */
  line?: string | undefined;
}

/** The timers of one fault. `endsAt` is the time, in epoch ms, by which the last of them has fired. */
export interface Timers {
  unit: string;
  endsAt: number;
}

declare module '../journal.js' {
  interface Remedies {
    /** A fault that only its own timer can end. `ending` is what that timer does, such as "start its kubelet". */
    awaitTimer: Timers & { ending: string };
  }
}

/** What sets one kind of node fault apart from the others. */
export interface NodeFaultTraits<F extends NodeFault> {
  title(fault: F): string;
  commands(fault: F): NodeCommands;
  /** Whether the rest of the control plane has to carry on without the node. A single node refuses such a fault. */
  needsQuorum: boolean;
  journalEntry(fault: F, timers: Timers): Undo;
}

export function awaitingTimer({ node }: NodeFault, timers: Timers, ending: string): Undo {
  return { ref: { resource: nodes, name: node }, uid: timers.unit, remedy: 'awaitTimer', ...timers, ending };
}

/** A kind of fault that a privileged pod sets up on a node as two timers: first the undo, and then the fault itself. */
export function nodeFaultKind<F extends NodeFault>(traits: NodeFaultTraits<F>): FaultKind<F> {
  const { needsQuorum } = traits;
  return {
    isOnNode: true,

    describe(fault) {
      const { fault: strike, undo } = traits.commands(fault);
      const commands = undo ? `${strike}; sleep ${fault.lasts / 1000}; ${undo}` : strike;
      return { title: traits.title(fault), command: `# on node ${fault.node}: ${commands}`.replace(/\s+/g, ' ') };
    },

    async permissions({ node }, _current, guard) {
      // What we may not read is reported with the other missing permissions.
      await guard.nodes.requireSuitable(node, { needsQuorum }).catch(ignoring(403));
      return [...TO_RUN_ON_NODES, ...GUARD_SCOPES.flatMap(toWatch)];
    },

    historyEntry: ({ ref, line, node, lasts, container }, sentAt) => ({
      landed: { kind: 'node', object: describeRef(ref), sentAt, line, onNode: { node, lasts, container } },
    }),

    async prepare(fault, { client, options, guard, journal, run }) {
      const { node, lasts } = fault;
      const image = await guard.nodes.requireSuitable(node, { needsQuorum });
      await guard.nodes.requireHealthy(node);
      const unit = `ocp-recovery-${randomBytes(5).toString('hex')}`;
      const entryIfArmedIn = (ms: number) =>
        traits.journalEntry(fault, { unit, endsAt: Date.now() + client.skew + ms + FAULT_DELAY + lasts });
      return {
        entries: [{ ref: hostPodRef(unit), remedy: 'remove', run }, entryIfArmedIn(START_WITHIN)],
        async apply() {
          const script = armingScript(unit, traits.commands(fault), lasts);
          // If the kubelet is slow to report the pod's end, the fault may hold that report up.
          const within = START_WITHIN + FAULT_DELAY + lasts;
          const failure = await runOnNode(client, { name: unit, node, image, script, run }, within, options);
          if (failure) {
            // The script arms the fault last, so if it has failed by itself or never begun, there is nothing to undo.
            if (!failure.wasCutShort)
              for (const entry of journal.of(entryIfArmedIn(0).ref))
                if (entry.uid === unit) await journal.remove(entry);
            throw new Stop('inconclusive', `The fault could not be set up on node ${node}: ${failure.why}`);
          }
          return {
            entries: [entryIfArmedIn(0)],
            observed: lasts > 0 ? `a timer on the node undoes it after ${formatDuration(lasts)}` : 'a timer is armed',
          };
        },
      };
    },

    remedies: {
      awaitTimer({ client }, { ref, endsAt, ending }) {
        if (Date.now() + client.skew >= endsAt) return Promise.resolve(undefined);
        const time = new Date(endsAt).toISOString().replace(/\.\d+/, '');
        return Promise.resolve({ outcome: 'left', note: `A timer on node ${ref.name} will ${ending} by ${time}` });
      },
    },
  };
}
