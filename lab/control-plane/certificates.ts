// Must come first: @peculiar/x509 throws on import without it.
import 'reflect-metadata';
import * as x509 from '@peculiar/x509';
import { createPublicKey, KeyObject, randomBytes } from 'node:crypto';
import { isIP } from 'node:net';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

const ALGORITHMS = {
  ec: { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' },
  rsa: { name: 'RSASSA-PKCS1-v1_5', modulusLength: 2048, publicExponent: new Uint8Array([1, 0, 1]), hash: 'SHA-256' },
};

export interface Certificate {
  commonName: string;
  /** PEM. */
  cert: string;
  /** PEM. */
  key: string;
  notBefore: Date;
  notAfter: Date;
  keys: CryptoKeyPair;
}

export interface CertificateRequest {
  /** Self-signed without one. */
  issuer?: Certificate;
  authority?: boolean;
  hosts?: string[];
  /** The group of a client certificate's user. */
  group?: string;
  /** RSA is ten times slower to generate, and only for keys that OpenShift's own code will sign with. */
  algorithm?: keyof typeof ALGORITHMS;
  /** Milliseconds since it became valid. */
  age?: number;
  lifetime?: number;
}

function generateKeys(algorithm: keyof typeof ALGORITHMS): Promise<CryptoKeyPair> {
  return crypto.subtle.generateKey(ALGORITHMS[algorithm], true, ['sign', 'verify']);
}

function privatePem({ privateKey }: CryptoKeyPair): string {
  const key = KeyObject.from(privateKey);
  return key.export({ format: 'pem', type: key.asymmetricKeyType === 'rsa' ? 'pkcs1' : 'sec1' }).toString();
}

export async function issue(commonName: string, request: CertificateRequest = {}): Promise<Certificate> {
  const { issuer, authority = false, hosts = [], algorithm = 'ec', age = HOUR, lifetime = 365 * DAY } = request;
  const groups = request.group ? [{ O: [request.group] }] : [];
  const keys = await generateKeys(algorithm);
  const notBefore = new Date(Math.floor((Date.now() - age) / 1000) * 1000);
  const notAfter = new Date(notBefore.getTime() + lifetime);
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  const extensions: x509.Extension[] = [
    new x509.BasicConstraintsExtension(authority, undefined, true),
    new x509.KeyUsagesExtension(authority ? digitalSignature | keyCertSign : digitalSignature, true),
  ];
  if (hosts.length > 0) {
    const names = hosts.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
    extensions.push(new x509.SubjectAlternativeNameExtension(names));
  }
  const certificate = await x509.X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(8).toString('hex')}`,
    subject: [...groups, { CN: [commonName] }],
    issuer: [{ CN: [issuer?.commonName ?? commonName] }],
    notBefore,
    notAfter,
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    signingAlgorithm: { name: (issuer?.keys ?? keys).privateKey.algorithm.name, hash: 'SHA-256' },
    extensions,
  });
  return { commonName, cert: `${certificate.toString('pem')}\n`, key: privatePem(keys), notBefore, notAfter, keys };
}

export const issueAuthority = (commonName: string) => issue(commonName, { authority: true });

/** A key pair for service account tokens, under the names that it has in a Secret. */
export type SigningKey = Record<'service-account.key' | 'service-account.pub', string>;

export async function generateSigningKey(): Promise<SigningKey> {
  const key = privatePem(await generateKeys('rsa'));
  const spki = createPublicKey(key).export({ format: 'pem', type: 'spki' }).toString();
  // OpenShift's operators put an SPKI body under the PKCS#1 header. Go accepts that; OpenSSL does not.
  return { 'service-account.key': key, 'service-account.pub': spki.replaceAll('PUBLIC KEY', 'RSA PUBLIC KEY') };
}
