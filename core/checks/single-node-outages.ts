import { isObject, type Entry } from '../history/entries.js';
import { pods } from '../kube/resources.js';
import { kubeApiServer } from '../openshift/operators/overrides.js';
import { containersOf, isOperand } from '../openshift/pods.js';
import { nodesBehind, nodesOf } from '../openshift/revisions.js';
import type { CheckContext } from './check.js';

/** A client on the node loses the API somewhat before we do, and a starting server turns it away for a while after. */
const MARGIN = 30_000;
/** A rollout has kept the API away for up to 54 s, on either side of the new server's start. */
const AROUND_START = 90_000;

/**
 * When a rollout of kube-apiserver took a single node's API away. That ends kube-controller-manager each time, since it
 * cannot renew its Lease, and the kubelet doubles its back-off with each such exit.
 */
export class SingleNodeOutages {
  private readonly watched: { from: number; to: number }[] = [];
  /** When the kube-apiserver that we found had started, unless that was a restart. */
  private serverStart: number | undefined;

  constructor(private readonly context: CheckContext) {}

  /** How long a container may take to come back from such an exit: the rollout, and the kubelet's longest back-off. */
  get grace(): number {
    return this.context.deadlines.singleNodeGrace + this.context.deadlines.rolloutRestarts;
  }

  observe(entry: Entry): void {
    if ('outage' in entry) {
      const last = this.watched.at(-1);
      if (last?.to === Infinity) last.to = entry.t;
      const isRolling = nodesBehind(this.context.configOf(kubeApiServer)).length > 0;
      if (entry.outage && isRolling && this.isSingleNode()) this.watched.push({ from: entry.t, to: Infinity });
    } else if (isObject(entry, pods) && entry.initial && isOperand(entry.object, kubeApiServer)) {
      const server = containersOf(entry.object).find(({ name }) => name === kubeApiServer.name);
      if (server?.restartCount === 0) this.serverStart = this.context.timeOf(server.state?.running?.startedAt);
    }
  }

  /** Whether we saw the API away at `t`. */
  wasSeenAt(t: number): boolean {
    return this.watched.some(({ from, to }) => from - MARGIN <= t && t <= to + MARGIN);
  }

  /** Whether the API was away at `t`, before we came, to judge by the start of its server. */
  isImpliedAt(t: number): boolean {
    return this.isSingleNode() && this.serverStart !== undefined && Math.abs(t - this.serverStart) <= AROUND_START;
  }

  private isSingleNode(): boolean {
    return nodesOf(this.context.configOf(kubeApiServer)).length === 1;
  }
}
