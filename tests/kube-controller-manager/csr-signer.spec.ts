import { expect, scenario } from '../../helpers/index.js';

scenario(
  'csr-signer-delete',
  {
    title: 'csr-signer comes back and is then left alone',
    tags: ['kube-controller-manager'],
    bugs: [1821690, 1821689],
    expected: '5m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.controllerManager;
    const signer = operator.secret('csr-signer');
    // While its source is young, even the unfixed operator leaves the signer alone.
    await expect(operator.home.secret('csr-signer')).toBeOlderThan('signerAge');

    await disrupt.delete(signer);
    await expect(signer).toBeRecreated();

    await disrupt.provokeSyncs(operator);
    await expect(cluster).toKeep('no-hot-loop');
  },
);
