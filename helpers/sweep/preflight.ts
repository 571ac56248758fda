import { Stop } from '../base/verdict.js';
import { describeCluster, type ClusterIdentity } from '../openshift/identify.js';
import { obstaclesIn } from '../openshift/readiness.js';
import { settled } from '../openshift/settled.js';
import type { TrialSetting } from './trial/setting.js';

/** As before a scenario: a fresh cluster gets time to settle, and one that is upgrading or has long been unhealthy is refused. */
export async function awaitReadiness(
  setting: TrialSetting,
  cluster: ClusterIdentity,
  ignored: string[],
  steadyFor: number,
): Promise<void> {
  const { history, deadlines, operator } = setting;
  const start = history.now();
  let steady = { since: start, mark: '' };
  for (;;) {
    const time = history.startedAt + history.now();
    const obstacles = obstaclesIn(history.view, ignored);
    const { holds, seen, mark = '' } = settled(history.view, operator, time);
    const isReady = holds && obstacles.length === 0;
    if (!isReady || mark !== steady.mark) steady = { since: history.now(), mark };
    if (isReady && history.now() - steady.since >= steadyFor) return;
    const isOld = obstacles.some(({ since = time }) => time - since > deadlines.preflight);
    if (isOld || history.now() - start > deadlines.preflight + steadyFor) {
      const advice = obstacles.some(({ what }) => what.startsWith('ClusterOperator'))
        ? '. To pass over an unrelated operator, add: --ignore-operator NAME'
        : '';
      const why = obstacles.map(({ what }) => what).join('; ') || `${operator.name} has not settled: ${seen}`;
      throw new Stop('blocked', `Cluster ${describeCluster(cluster)} must not be disturbed now: ${why}${advice}`);
    }
    await setting.glance();
  }
}
