import { expect, scenario } from 'ocp-recovery';

scenario(
  'serving-certificate',
  { title: 'garbage in a serving certificate is replaced by a valid one', bugs: [1683058] },
  async ({ cluster, disrupt }) => {
    const certificate = cluster.operator('dns').secret('dns-default-metrics-tls');

    await disrupt.edit(certificate, '/data/tls.crt', () => 'garbage');

    await expect(certificate).toHoldValidCertificate();
  },
);
