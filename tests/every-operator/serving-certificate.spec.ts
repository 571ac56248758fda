import { expect, forEachOperator } from '../../helpers/index.js';

forEachOperator(
  'serving-certificate-delete',
  {
    title: "service-ca replaces the operator's serving certificate",
    expected: '4m',
    target: ({ servingCertificate }) => servingCertificate,
    irreversible: (name) => `The Secret ${name} gets a new key.`,
  },
  async ({ disrupt, operator, target }) => {
    const certificate = operator.home.secret(target);

    await disrupt.delete(certificate);

    await expect(certificate).toBeRecreated();
    await expect(certificate).toHoldValidCertificate();
    // Many operators exit once when their certificate changes, which no check takes for a crash loop.
    await expect(operator).toGoQuiet();
  },
);
