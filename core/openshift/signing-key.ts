import { createPrivateKey, createPublicKey, X509Certificate, type KeyObject } from 'node:crypto';

const PEM_BLOCK = /-----BEGIN ([A-Z0-9 ]+)-----\r?\n([^-]*)-----END \1-----/g;

/** kube-apiserver goes by a block's bytes and not by its label: the operator labels SPKI as "RSA PUBLIC KEY". */
const PARSERS: ((der: Buffer) => KeyObject | undefined)[] = [
  (key) => createPublicKey({ key, format: 'der', type: 'spki' }),
  (key) => new X509Certificate(key).publicKey,
  (key) => createPrivateKey({ key, format: 'der', type: 'pkcs1' }),
  (key) => createPrivateKey({ key, format: 'der', type: 'pkcs8' }),
  (key) => createPrivateKey({ key, format: 'der', type: 'sec1' }),
];

/** Go's crypto/x509 knows no other curves. */
const CURVES = ['secp224r1', 'prime256v1', 'secp384r1', 'secp521r1'];

function holdsUsableKey(der: Buffer): boolean {
  return PARSERS.some((parse) => {
    try {
      const key = parse(der);
      return key?.asymmetricKeyType === 'rsa' || CURVES.includes(key?.asymmetricKeyDetails?.namedCurve ?? '');
    } catch {
      return false;
    }
  });
}

/** Whether kube-apiserver would start with this as a token verification key file. One good block is enough. */
export function parsesAsSigningKey(text: string): boolean {
  return [...text.matchAll(PEM_BLOCK)].some(([, , body = '']) => holdsUsableKey(Buffer.from(body, 'base64')));
}
