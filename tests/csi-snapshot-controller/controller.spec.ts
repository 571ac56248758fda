import { expect, scenario } from '../../helpers/index.js';

scenario(
  'snapshot-controller-delete',
  {
    title: "the snapshot controller's Deployment returns, and is available",
    suite: 'operators',
    disturbs: ['csi-snapshot-controller'],
    allow: { conditions: ['Available'] },
    expected: '3m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.operator('csi-snapshot-controller');
    const [controller] = await cluster.existing(operator.home.deployment('csi-snapshot-controller'));

    await disrupt.delete(controller);

    await expect(controller).toHeal({ by: operator });
    await expect(controller).toHaveCondition('Available', 'True', { within: 'podStart' });
    await expect(operator).toGoQuiet();
  },
);
