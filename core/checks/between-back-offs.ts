import type { Pod } from '../kube/types.js';
import { isSpent, type ContainerStatus } from '../openshift/pods.js';
import type { CheckContext } from './check.js';

const MINUTE = 60_000;
/** Healthy installs leave up to seven, but long ago. */
const LEAST_RESTARTS = 5;
/** The kubelet resets the back-off of a container that has run for this long, and its back-off is at most half of it. */
const BACK_OFF_RESET = 10 * MINUTE;
/** The kubelet waits 80 s after the fifth exit in a row. */
const LONG_BACK_OFF = 75_000;
/** Restarts that come this often over a pod's whole life are not the sum of old accidents. */
const DENSE = 30 * MINUTE;

/**
 * Whether a container, seen once at `now`, is in a crash loop although it is not backing off at that instant. If so,
 * this is how long its last run lasted.
 */
export function shortRunOf(pod: Pod, status: ContainerStatus, now: number, context: CheckContext): number | undefined {
  const { state, lastState, restartCount, ready } = status;
  if (restartCount < LEAST_RESTARTS || isSpent(pod) || pod.metadata.deletionTimestamp) return undefined;
  const isInit = pod.status?.initContainerStatuses?.includes(status);
  if (isInit && state?.terminated?.exitCode === 0) return undefined;

  const lastRun = state?.terminated ?? lastState?.terminated;
  const [began, ended] = [context.timeOf(lastRun?.startedAt), context.timeOf(lastRun?.finishedAt)];
  if (began === undefined || ended === undefined) return undefined;
  const lasted = ended - began;
  if (lasted >= BACK_OFF_RESET || now - ended > BACK_OFF_RESET) return undefined;

  const restartedAt = context.timeOf((state?.running ?? state?.terminated)?.startedAt);
  if (state?.running && ready && restartedAt !== undefined) {
    const hasOutlasted = now - restartedAt > Math.max(MINUTE, 2 * lasted);
    // In a dump with no time of its own, the latest time in it stands for now. It may be this very start, long ago.
    if (hasOutlasted || now === restartedAt) return undefined;
  }
  const backOff = (restartedAt ?? NaN) - (context.timeOf(lastState?.terminated?.finishedAt) ?? NaN);
  const age = now - (context.timeOf(pod.metadata.creationTimestamp) ?? NaN);
  return backOff >= LONG_BACK_OFF || age / restartCount <= DENSE ? lasted : undefined;
}
