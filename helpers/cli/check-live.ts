import { CHECKS } from '../checks/all.js';
import type { Judge } from '../checks/judge.js';
import type { Scrubber } from '../history/scrubber.js';
import { Stop } from '../base/verdict.js';
import { pause } from '../base/pause.js';
import { clusterOperators } from '../openshift/resources.js';
import { Monitor } from '../scenario/worker/monitor.js';
import { aborted } from '../owner/signals.js';
import { openTarget, type TargetOptions } from '../owner/target.js';

/** Judges a live cluster as it is, and for `lasting` ms more. `unseen` says why the view was cut short, if it was. */
export async function checkLive(
  options: TargetOptions,
  lasting: number,
  scrubber: Scrubber,
  signal: AbortSignal,
  onFailure: (judge: Judge) => void,
): Promise<{ judge: Judge; unseen?: Stop }> {
  const target = await openTarget(options, scrubber, signal);
  const monitor = new Monitor(target.client, scrubber, target.deadlines, CHECKS, {
    operators: target.operators.found,
    keepsView: false,
  });
  const { judge, stopping, recorder } = monitor;
  void aborted(signal).then(() => stopping.abort(signal.reason));
  judge.onProblem = () => onFailure(judge);
  try {
    // A hosted cluster's ClusterOperators are hard-coded healthy, and prove nothing.
    if (target.cluster.foreign)
      throw new Stop(
        'not-applicable',
        `This is ${target.cluster.foreign}, which has none of the control-plane operators under test.`,
      );
    await monitor.unlessStopped(recorder.watch([{ resource: clusterOperators }]));
    for (const operator of judge.operators.all) await monitor.watchOperator(operator);
    monitor.history.note({ tick: 0 });
    await pause(lasting, stopping.signal);
    await monitor.catchUp();
    return { judge };
  } catch (error) {
    if (error instanceof Stop) return { judge, unseen: error };
    throw error;
  } finally {
    monitor.close();
    await target.close();
  }
}
