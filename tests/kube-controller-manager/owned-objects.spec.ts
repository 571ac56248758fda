import { expect, scenario } from '../../helpers/index.js';

scenario(
  'owned-objects-return',
  {
    title: "each of the controller manager's own ConfigMaps and Secrets comes back",
    tags: ['kube-controller-manager'],
    expected: '10m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.controllerManager;
    // A fixed list of what the real operator restores. service-account-private-key signs the cluster's tokens, and is left alone.
    const owned = await cluster.existing(
      operator.configMap('aggregator-client-ca'),
      operator.configMap('client-ca'),
      operator.configMap('cluster-policy-controller-config'),
      operator.configMap('config'),
      operator.configMap('controller-manager-kubeconfig'),
      operator.configMap('kube-controller-cert-syncer-kubeconfig'),
      operator.configMap('kube-controller-manager-pod'),
      operator.configMap('recycler-config'),
      operator.configMap('service-ca'),
      operator.configMap('serviceaccount-ca'),
      operator.configMap('trusted-ca-bundle'),
      operator.secret('csr-signer'),
      operator.secret('kube-controller-manager-client-cert-key'),
      operator.secret('localhost-recovery-client-token'),
    );

    for (const object of owned) {
      await disrupt.delete(object);
      await expect(object).toBeRecreated();
    }

    await expect(operator).toSettle();
    await expect(cluster).toKeep('no-revision-storm');
  },
);
