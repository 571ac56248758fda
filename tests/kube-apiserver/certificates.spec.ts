import { expect, scenario } from '../../helpers/index.js';

const common = { suite: 'operators' as const, disturbs: ['kube-apiserver'] };

scenario(
  'bound-signing-key-delete',
  {
    ...common,
    title: 'the active token signing key returns, and is the same key',
    labOnly: 'kube-apiserver signs the tokens of pods with this key.',
  },
  async ({ cluster, disrupt }) => {
    const key = cluster.kubeApiServer.secret('bound-service-account-signing-key');

    await disrupt.delete(key);

    await expect(key).toBeRestored();
    await expect(cluster.kubeApiServer).toGoQuiet();
  },
);

scenario(
  'aggregator-signer-delete',
  {
    ...common,
    title: "the aggregator's signer returns, with a valid certificate",
    labOnly: 'The aggregated API servers trust this signer.',
    irreversible: 'The signer gets a new key.',
    expected: '20m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.kubeApiServer;
    const [signer] = await cluster.existing(operator.home.secret('aggregator-client-signer'));

    await disrupt.delete(signer, {
      irreversible: true,
      // https://github.com/openshift/kubernetes/pull/1924
      departure:
        "Upstream's test replaces it by a Secret of another type, which only OpenShift's own API server lets the operator change.",
    });

    await expect(signer).toBeRecreated();
    await expect(signer).toHoldValidCertificate();
    await expect(operator).toSettle();
  },
);

scenario(
  'kubelet-client-regenerate',
  {
    ...common,
    title: 'the client certificate for kubelets is regenerated on request',
    labOnly: 'kube-apiserver signs in to every kubelet with this certificate.',
    irreversible: 'The certificate gets a new key.',
  },
  async ({ cluster, disrupt }) => {
    const [certificate] = await cluster.existing(cluster.kubeApiServer.secret('kubelet-client'));

    await disrupt.patch(
      certificate,
      { metadata: { annotations: { 'auth.openshift.io/certificate-not-after': null } } },
      { title: 'Remove its expiry, as oc adm ocp-certificates regenerate-leaf does' },
    );

    await expect(certificate).eventually('to be new', (now, old) => now.data?.['tls.crt'] !== old?.data?.['tls.crt']);
    await expect(certificate).toHoldValidCertificate();
    await expect(cluster.kubeApiServer).toSettle();
  },
);
