import { expect, scenario } from '../../helpers/index.js';

scenario(
  'service-account-key-delete',
  {
    title: 'the key that signs legacy tokens returns, without a storm of revisions',
    suite: 'operators',
    disturbs: ['kube-controller-manager'],
    labOnly: 'kube-apiserver trusts the tokens that this key signs.',
    irreversible: 'The controller manager may sign with a new key afterwards.',
    expected: '10m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.controllerManager;
    const [key] = await cluster.existing(operator.secret('service-account-private-key'));

    await disrupt.delete(key);

    // The operator publishes a new key for five minutes before it signs with it.
    await expect(key).toBeRecreated({ within: '10m' });
    await expect(operator).toSettle();
    await expect(cluster).toKeep('no-revision-storm');
  },
);
