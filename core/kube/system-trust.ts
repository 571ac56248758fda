import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import tls from 'node:tls';

/** Where Go looks, and so `oc`: the first of these files, and all of these folders. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/pki/tls/cacert.pem',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

function certificatesIn(file: string): string[] {
  try {
    return readFileSync(file, 'latin1').match(CERTIFICATE) ?? [];
  } catch {
    return [];
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The keychain of macOS and the store of Windows, which Node can read from 22.15 on. */
function platformCertificates(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (type: string) => string[] };
  return getCACertificates?.('system') ?? [];
}

/** What a kubeconfig without an authority trusts: the system's store, as in `oc`, and all that Node trusts by itself. */
export function systemAuthorities(env: NodeJS.ProcessEnv): string {
  const bundles = env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : BUNDLES;
  const folders = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : FOLDERS;
  const all = [
    ...(bundles.map(certificatesIn).find((found) => found.length > 0) ?? []),
    ...folders.flatMap(filesIn).flatMap(certificatesIn),
    ...platformCertificates(),
    ...(env.NODE_EXTRA_CA_CERTS ? certificatesIn(env.NODE_EXTRA_CA_CERTS) : []),
    ...tls.rootCertificates,
  ];
  const byBody = new Map(all.map((pem) => [pem.replaceAll(/\s/g, ''), pem]));
  return [...byBody.values()].join('\n');
}
