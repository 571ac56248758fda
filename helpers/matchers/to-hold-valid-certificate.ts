import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { Secret } from '../../core/kube/types.js';
import type { OnObject, Within } from '../subject.js';
import { waitForObject } from './wait-for-object.js';

function orNothing<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

/**
 * Waits until a TLS Secret holds a certificate that is in date, with the key that belongs to it.
 *
 * @example
 * const certificate = cluster.operator('dns').secret('dns-default-metrics-tls');
 * await disrupt.edit(certificate, '/data/tls.crt', () => 'garbage');
 * await expect(certificate).toHoldValidCertificate();
 */
export function toHoldValidCertificate(this: OnObject, { within = 'recreate' }: Within = {}): Promise<void> {
  return waitForObject(
    this,
    'to hold a valid certificate',
    { within, mustLast: true },
    ({ data = {} }: Secret, { time }) => {
      const certificate = orNothing(() => new X509Certificate(Buffer.from(data['tls.crt'] ?? '', 'base64')));
      if (!certificate) return { holds: false, seen: 'its tls.crt is no certificate' };
      const key = orNothing(() => createPrivateKey(Buffer.from(data['tls.key'] ?? '', 'base64')));
      if (!key || !certificate.checkPrivateKey(key))
        return { holds: false, seen: "its tls.key is not the certificate's key" };
      const { validFrom, validTo } = certificate;
      return {
        holds: Date.parse(validFrom) <= time && time < Date.parse(validTo),
        seen: `its certificate is for ${validFrom} to ${validTo}`,
      };
    },
  );
}
