import { expect, scenario } from 'ocp-recovery';

scenario('config-drift', { title: 'an edit to recycler-config is taken back' }, async ({ cluster, disrupt }) => {
  const operator = cluster.controllerManager;
  const config = operator.configMap('recycler-config');

  await disrupt.patch(config, { data: { stray: 'edit' } });

  await expect(config).eventually('to lose the stray key', ({ data }) => data?.stray === undefined);
  await expect(operator).toSettle();
  await expect(config).toChangeAtMost(0);
});
