import { expect, scenario } from 'ocp-recovery';

// This scenario is inconclusive: it asserts only what it has written itself.
scenario('proves-nothing', { title: 'a new ConfigMap has its value' }, async ({ cluster, disrupt }) => {
  const settings = cluster.namespace('default').configMap('settings');

  await disrupt.create(settings, { data: { mode: 'fast' } });

  await expect(settings).toHaveValue('mode');
});
