import { expect, scenario } from '../../helpers/index.js';

scenario(
  'route-controller-delete',
  {
    title: "the route controller's Deployment returns, and is available",
    suite: 'operators',
    disturbs: ['openshift-controller-manager'],
    allow: { conditions: ['Available'] },
    expected: '3m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.operator('openshift-controller-manager');
    const [controller] = await cluster.existing(
      cluster.namespace('openshift-route-controller-manager').deployment('route-controller-manager'),
    );

    await disrupt.delete(controller);

    await expect(controller).toHeal();
    await expect(controller).toHaveCondition('Available', 'True', { within: 'podStart' });
    await expect(operator.clusterOperator).toHaveCondition('Available');
    await expect(operator).toGoQuiet();
  },
);
