import { Disruptor } from '../disrupt/disruptor.js';
import type { ReachedCluster } from '../scenario/plan/plan.js';
import { Monitor } from '../engine/monitor.js';
import { OperatorSweep, type SweepListener } from './operator-sweep.js';
import { scopesFor, type SweepPlan } from './plan.js';
import { awaitReadiness } from './preflight.js';
import { worksInPasses } from '../engine/nudger.js';
import { TrialSetting } from './trial/setting.js';
import { pause } from '../base/pause.js';

/** Once the sweep has been told to stop, this is all the time there is for a write in flight. */
const HURRY = 1000;

export interface SweepHost extends SweepListener {
  out: string;
  ignoredOperators: string[];
  batchSize: number | undefined;
  /** We have started this lab, and have just seen it settle. */
  isFresh: boolean;
  /** Aborts at a signal, or on losing the Lease. */
  stopped: AbortSignal;
  mayWrite(): Promise<void>;
}

/** Sweeps one operator. What it throws ended the sweep early, and the journal is then for the caller to undo. */
export async function sweep(reached: ReachedCluster, plan: SweepPlan, host: SweepHost): Promise<void> {
  const { client, scrubber, cluster, operators, runId } = reached;
  const { operator, targets, cases } = plan;
  // A lab's release is small, and a pass over it takes seconds.
  const heal = worksInPasses(operator) && !cluster.lab ? reached.deadlines.clusterVersionPass : reached.deadlines.heal;
  const deadlines = { ...reached.deadlines, heal };
  const monitor = new Monitor(client, scrubber, deadlines, [], { operators: operators.found });
  const { stopping, history } = monitor;
  const stop = () => stopping.abort(host.stopped.reason);
  host.stopped.addEventListener('abort', stop);
  const disruptor = new Disruptor(client, history, {
    run: runId,
    isLab: cluster.lab,
    mayWrite: () => host.mayWrite(),
    stopped: stopping.signal,
  });
  try {
    host.stopped.throwIfAborted();
    const setting = new TrialSetting(client, monitor, disruptor, operator, targets);
    setting.onGlance = () =>
      host.progress('Waiting until the cluster is healthy and settled', 0, cases.length, deadlines.preflightQuiet);
    await monitor.watchOperator(operator);
    await monitor.unlessStopped(monitor.recorder.watch(scopesFor(plan)));
    await awaitReadiness(setting, cluster, host.ignoredOperators, host.isFresh ? 0 : deadlines.preflightQuiet);
    const tempo = { deadlines, isLab: cluster.lab, batchSize: host.batchSize };
    await new OperatorSweep(setting, cases, tempo, host.out, host).run();
  } finally {
    host.stopped.removeEventListener('abort', stop);
    stopping.abort(new Error('The sweep is over.'));
    const drained = new AbortController();
    void disruptor.drain().then(() => drained.abort());
    await pause(host.stopped.aborted ? HURRY : deadlines.request * 2, drained.signal);
    monitor.close();
  }
}
