import { expect, scenario } from 'ocp-recovery';

const bugs = [1900635, 1900446];

scenario(
  'signing-keys-valid',
  {
    title: 'kube-apiserver can load every token signing key',
    bugs,
    readOnly: true,
    disturbs: ['kube-apiserver'],
    expected: '10s',
  },
  async ({ cluster }) => {
    await expect(cluster).toKeep('signing-keys-parse', 'no-crash-loop');
  },
);

scenario(
  'signing-key-rotation',
  {
    title: 'a new signing key is valid, and is used only once every node has it',
    bugs,
    irreversible: 'The cluster signs with a new key, and lists one more public key for good. Old tokens stay valid.',
    expected: '20m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.kubeApiServer;
    const nextKey = operator.home.secret('next-bound-service-account-signing-key');
    cluster.notApplicableIf(
      await cluster.hasExternalTokenIssuer(),
      'This cluster has an external token issuer, and a new key would break its cloud logins.',
    );

    await disrupt.delete(nextKey, {
      irreversible: true,
      departure: 'The report has no steps. A rotation runs the code that published the empty key.',
    });

    await expect(nextKey).toBeRecreated();
    await expect(operator).toPublishNextSigningKey();
    await expect(operator).toPromoteNextSigningKey();
    await expect(operator).toSettle();
    await expect(cluster).toKeep('signing-keys-parse', 'no-crash-loop');
  },
);
