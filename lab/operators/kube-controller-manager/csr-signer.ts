import type { ConfigMap, Secret } from '../../../core/kube/types.js';
import { timestamp, tlsContent } from '../../api/values.js';
import { DAY, HOUR, issue, type Certificate } from '../../control-plane/certificates.js';
import { CONTROLLER_MANAGER } from './component.js';

export const NOT_BEFORE = 'auth.openshift.io/certificate-not-before';

const { namespace } = CONTROLLER_MANAGER;
const OWNER = { 'openshift.io/owning-component': 'kube-controller-manager' };
const managedAs = (type: string) => ({ 'auth.openshift.io/managed-certificate-type': type });

function secretOf(name: string, type: string, certificate: Certificate, issuer: Certificate): Secret {
  const { notBefore, notAfter } = certificate;
  const annotations = {
    ...OWNER,
    'auth.openshift.io/certificate-issuer': issuer.commonName,
    [NOT_BEFORE]: timestamp(notBefore),
    'auth.openshift.io/certificate-not-after': timestamp(notAfter),
    'certificates.openshift.io/refresh-period': `${(notAfter.getTime() - notBefore.getTime()) / HOUR / 2}h0m0s`,
  };
  return { metadata: { namespace, name, labels: managedAs(type), annotations }, ...tlsContent(certificate) };
}

export interface CsrSigner {
  root: Secret;
  /** What the operator copies into the controller manager's namespace. */
  source: Secret;
  bundle: ConfigMap;
}

/** The chain in the operator's namespace, as the real operator would have made it `age` milliseconds ago. */
export async function issueCsrSigner(age: number): Promise<CsrSigner> {
  const born = Math.floor((Date.now() - age) / 1000);
  const request = { authority: true, algorithm: 'rsa', age } as const;
  const root = await issue(`${namespace}_csr-signer-signer@${born}`, { ...request, lifetime: 60 * DAY });
  const signer = await issue(`kube-csr-signer_@${born}`, { ...request, lifetime: 30 * DAY, issuer: root });
  return {
    root: secretOf('csr-signer-signer', 'signer', root, root),
    source: secretOf('csr-signer', 'target', signer, root),
    bundle: {
      metadata: { namespace, name: 'csr-controller-signer-ca', labels: managedAs('ca-bundle'), annotations: OWNER },
      data: { 'ca-bundle.crt': root.cert },
    },
  };
}
