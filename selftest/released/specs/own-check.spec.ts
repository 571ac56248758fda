import { expect, scenario } from 'ocp-recovery';
import type { Check } from 'ocp-recovery';

const noPanic: Check = {
  id: 'no-panic',
  start(context) {
    let lines = 0;
    return {
      observe(entry) {
        if (!('log' in entry)) return;
        lines++;
        if (entry.log.includes('Observed a panic')) {
          context.fail({
            key: 'panic',
            since: entry.at ?? entry.t,
            message: `Pod ${entry.pod} panicked; expected no panic.`,
          });
        }
      },
      finish: () => ({ verdict: lines > 0 ? 'passed' : 'inconclusive', message: `No panic in ${lines} log lines.` }),
    };
  },
};

scenario('own-check', { title: 'has a check of its own', checks: [noPanic] }, async ({ cluster, disrupt }) => {
  const write: Promise<void> = disrupt.delete(cluster.controllerManager.configMap('recycler-config'));
  await write;
  await expect(cluster.controllerManager.configMap('recycler-config')).toBeRecreated();
});
