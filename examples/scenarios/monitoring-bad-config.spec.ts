import { expect, scenario } from 'ocp-recovery';

scenario(
  'monitoring-bad-config',
  { title: 'a bad monitoring config turns the operator Degraded, and removing it clears that', bugs: [1807430] },
  async ({ cluster, disrupt }) => {
    const operator = cluster.operator('monitoring');
    const config = operator.configMap('cluster-monitoring-config');
    cluster.notApplicableIf(await config.exists(), 'This cluster has a monitoring config of its own.');

    await disrupt.create(config, { data: { 'config.yaml': 'prometheusK8s: [' } });
    await expect(operator).toTurnDegraded({ because: /config/i, mayBeUnavailable: true });

    await disrupt.undo(config);
    await expect(operator).toClearDegraded();
  },
);
