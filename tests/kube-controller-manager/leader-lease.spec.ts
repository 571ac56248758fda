import { expect, scenario } from '../../helpers/index.js';

scenario(
  'leader-lease-delete',
  {
    title: "the controller manager's leader Lease comes back",
    bugs: [1744984],
    disturbs: ['kube-controller-manager'],
    expected: '3m',
  },
  async ({ cluster, disrupt }) => {
    const system = cluster.namespace('kube-system');
    // Early releases lead by a ConfigMap.
    const [lock] = await cluster.existing(
      system.lease('kube-controller-manager'),
      system.configMap('kube-controller-manager'),
    );

    await disrupt.delete(lock);

    await expect(lock).toBeRecreated({ within: 'leaderLock' });
    await expect(cluster.controllerManager).toSettle();
    await expect(cluster).toKeep('controller-manager-up');
  },
);
