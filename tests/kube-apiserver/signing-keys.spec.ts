import { expect, scenario, type ScenarioBody } from '../../helpers/index.js';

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

const irreversible = 'The cluster signs with a new key, and lists one more public key for good. Old tokens stay valid.';
const NEXT_KEY = 'next-bound-service-account-signing-key';
const EXTERNAL_ISSUER = 'This cluster has an external token issuer, and a new key would break its cloud logins.';

/** The next key is made anew, is published, reaches every node, is promoted, and signs. */
const expectRotation: ScenarioBody = async ({ cluster, disrupt }) => {
  const operator = cluster.kubeApiServer;
  await expect(operator.home.secret(NEXT_KEY)).toBeRecreated();
  await expect(operator).toPublishNextSigningKey();
  await expect(operator).toPromoteNextSigningKey();

  await disrupt.patch(
    operator.config,
    { spec: { forceRedeploymentReason: `${cluster.runId}: a new signing key, ${new Date().toISOString()}` } },
    {
      title: 'Force a rollout of kube-apiserver',
      // Taking the reason back would roll kube-apiserver once more.
      irreversible: true,
      departure: 'A server reads its signing key only at its start. Until then, pull Secrets are renewed without end.',
    },
  );
  await expect(operator).toRollOutNewRevision();
  await expect(operator).toSignWithNextSigningKey();
  await expect(operator).toSettle();
  await expect(cluster).toKeep('signing-keys-parse', 'no-crash-loop');
};

scenario(
  'signing-key-rotation',
  {
    title: 'a new signing key is valid, and is used only once every node has it',
    tags: ['kube-apiserver'],
    bugs,
    irreversible,
    expected: '35m',
  },
  async ({ cluster, disrupt }) => {
    cluster.notApplicableIf(await cluster.hasExternalTokenIssuer(), EXTERNAL_ISSUER);

    await disrupt.delete(cluster.kubeApiServer.home.secret(NEXT_KEY), {
      irreversible: true,
      departure: 'The report has no steps. A rotation runs the code that published the empty key.',
    });

    await expectRotation({ cluster, disrupt });
  },
);

scenario(
  'signing-key-held-empty',
  {
    title: 'no empty key is published while the next signing key is held empty',
    tags: ['kube-apiserver'],
    bugs,
    irreversible,
    hazard: 'An operator with the bug publishes the empty key, which stops kube-apiserver for good.',
    expected: '40m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.kubeApiServer;
    const nextKey = operator.home.secret(NEXT_KEY);
    cluster.notApplicableIf(await cluster.hasExternalTokenIssuer(), EXTERNAL_ISSUER);

    await disrupt.hold(
      nextKey,
      { data: { 'service-account.key': '', 'service-account.pub': '' } },
      {
        title: 'Empty the next signing key, and hold it so',
        irreversible: true,
        departure: 'The report has no steps: the operator met the empty key in a race. This takes the race away.',
      },
    );
    await expect(operator).toRefuseEmptySigningKey();
    await disrupt.undo(nextKey, { title: 'Lift the hold' });

    await expectRotation({ cluster, disrupt });
  },
);
