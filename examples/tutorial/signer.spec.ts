import { expect, scenario } from 'ocp-recovery';

scenario('signer-returns', { title: 'a deleted csr-signer comes back' }, async ({ cluster, disrupt }) => {
  const operator = cluster.operator('kube-controller-manager');
  const signer = operator.secret('csr-signer');

  await disrupt.delete(signer);

  await expect(signer).toHeal();
  await expect(signer).toHoldValidCertificate();
  await expect(operator).toGoQuiet();
});
