import { X509Certificate } from 'node:crypto';
import { expect, scenario, type ScenarioBody, type Secret } from '../../helpers/index.js';

const common = {
  suite: 'operators' as const,
  disturbs: ['service-ca'],
  labOnly: 'The API server and most operators trust this CA.',
  irreversible: 'The cluster has a new service CA, and new serving certificates.',
  // The operator replaces its controller's only pod.
  allow: { conditions: ['Available'] },
  expected: '20m' as const,
};

const chainIn = (secret: Secret | undefined) => atob(secret?.data?.['tls.crt'] ?? '');
const certificatesIn = (text = '') =>
  text.match(/-----BEGIN CERT[^]*?END CERTIFICATE-----/g)?.map((pem) => new X509Certificate(pem)) ?? [];
const isSignedBy = (chain: string, authorities: string | undefined) =>
  certificatesIn(chain).some((link) => certificatesIn(authorities).some(({ publicKey }) => link.verify(publicKey)));

/** There is a new CA, the published bundle trusts it, and it has signed a serving certificate anew. */
const expectNewAuthority: ScenarioBody = async ({ cluster }) => {
  const operator = cluster.operator('service-ca');
  const key = operator.secret('signing-key');
  await expect(key).eventually('to hold a new CA', (now, old) => chainIn(now) !== chainIn(old));
  const authority = chainIn(await key.read());

  await expect(operator.configMap('signing-cabundle')).eventually('to trust the new CA', ({ data }) =>
    isSignedBy(authority, data?.['ca-bundle.crt']),
  );
  await expect(operator.home.secret('serving-cert')).eventually(
    'to be signed by the new CA',
    (now, old) => chainIn(now) !== chainIn(old) && isSignedBy(chainIn(now), authority),
    { within: 'operandRollout' },
  );
};

scenario(
  'service-ca-rotation',
  { ...common, title: "after a forced rotation, the old and the new CA accept each other's certificates" },
  async ({ cluster, disrupt }) => {
    const operator = cluster.operator('service-ca');
    const certificate = operator.home.secret('serving-cert');
    const oldAuthority = chainIn(await operator.secret('signing-key').read());
    const [oldLeaf = ''] = certificatesIn(chainIn(await certificate.read())).map(String);

    await disrupt.patch(
      operator.config,
      { spec: { unsupportedConfigOverrides: { forceRotation: { reason: cluster.runId } } } },
      { title: 'Force a rotation of the CA' },
    );

    await expectNewAuthority({ cluster, disrupt });
    await expect(certificate).eventually('to satisfy the old CA', (now) => isSignedBy(chainIn(now), oldAuthority));
    await expect(operator.configMap('signing-cabundle')).eventually('to accept the old certificate', ({ data }) =>
      isSignedBy(oldLeaf, data?.['ca-bundle.crt']),
    );
    await expect(operator).toGoQuiet();
  },
);

scenario(
  'service-ca-key-delete',
  {
    ...common,
    title: 'after the CA is deleted, the bundle and the certificates follow a new one',
    // A new CA rightly lacks the cross-signed certificates that an earlier rotation left in this Secret.
    allow: { ...common.allow, findings: ['heals-or-says-so Secret openshift-service-ca/signing-key'] },
  },
  async ({ cluster, disrupt }) => {
    await disrupt.delete(cluster.operator('service-ca').secret('signing-key'), { irreversible: true });

    await expectNewAuthority({ cluster, disrupt });
    await expect(cluster.operator('service-ca')).toGoQuiet();
  },
);
