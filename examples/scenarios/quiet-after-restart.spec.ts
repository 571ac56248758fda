import { expect, scenario } from 'ocp-recovery';

scenario(
  'quiet-after-restart',
  { title: 'a restarted DNS operator does not keep updating its DaemonSet', bugs: [1948232] },
  async ({ cluster, disrupt }) => {
    const operator = cluster.operator('dns');

    await disrupt.restart(operator);

    await expect(operator).toLeadFromNewPod();
    await expect(operator).notToLog(/updated .*daemonset/i, { atMost: 1 });
  },
);
