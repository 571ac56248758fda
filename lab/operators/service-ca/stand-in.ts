import { createPrivateKey, X509Certificate } from 'node:crypto';
import { configMaps, resource, secrets, type Resource } from '../../../core/kube/resources.js';
import type { KubeObject, Secret } from '../../../core/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { SyncLoop, together } from '../../api/loop.js';
import { secret, services, type Manifest } from '../../api/resources.js';
import { decode, serviceCaAnnotation, servingSecretName, tlsContent } from '../../api/values.js';
import { issue, type Certificate } from '../../control-plane/certificates.js';

export const SERVICE_CA = 'service-ca';

const ORIGIN = 'service.beta.openshift.io/originating-service-name';
const apiServices = resource<KubeObject & { spec?: { caBundle?: string } }>('apiregistration.k8s.io/v1', 'APIService');

const webhookConfigurations = ['Validating', 'Mutating'].map((type) =>
  resource<KubeObject & { webhooks?: { clientConfig: { caBundle?: string } }[] }>(
    'admissionregistration.k8s.io/v1',
    `${type}WebhookConfiguration`,
  ),
);

const wantsBundle = (object: KubeObject) => serviceCaAnnotation(object, 'inject-cabundle') === 'true';

/** A definition gets the bundle for its conversion webhook when it is installed, since definitions are too large to watch. */
export function withServiceBundle(definition: Manifest, { cert }: Certificate): Manifest {
  const injected = structuredClone(definition);
  const { conversion } = (injected.spec ?? {}) as {
    conversion?: { webhook?: { clientConfig?: { caBundle?: string } } };
  };
  const clientConfig = conversion?.webhook?.clientConfig;
  if (clientConfig && wantsBundle(definition)) clientConfig.caBundle = Buffer.from(cert).toString('base64');
  return injected;
}

/** Follows service-ca's annotations: a certificate for each Service that asks, and the bundle that verifies them. */
export class ServiceCa {
  /** Versions of Secrets that have been parsed already. */
  private readonly valid = new WeakSet<Secret>();

  constructor(
    private readonly cluster: LabApi,
    private readonly authority: Certificate,
  ) {}

  async start(): Promise<void> {
    await Promise.all([apiServices, ...webhookConfigurations].map((each) => this.cluster.watch(each)));
    await this.sync();
  }

  run(): Promise<void> {
    const concerns = (changed: Resource, object: KubeObject) =>
      changed === services || wantsBundle(object) || object.metadata.annotations?.[ORIGIN] !== undefined;
    return new SyncLoop(this.cluster, () => this.sync(), concerns).run(this.cluster.signal);
  }

  private sync(): Promise<void> {
    const { cluster } = this;
    const bundle = this.authority.cert;
    const caBundle = Buffer.from(bundle).toString('base64');
    return together([
      ...cluster.list(services).map((service) => this.ensureCertificate(service)),
      ...cluster
        .list(configMaps)
        .filter((object) => wantsBundle(object) && object.data?.['service-ca.crt'] !== bundle)
        .map((object) => cluster.replace(configMaps, { ...object, data: { 'service-ca.crt': bundle } })),
      ...cluster
        .list(apiServices)
        .filter((object) => wantsBundle(object) && object.spec?.caBundle !== caBundle)
        .map((object) => cluster.patch(apiServices, object, { spec: { caBundle } })),
      ...webhookConfigurations.flatMap((kind) =>
        cluster
          .list(kind)
          .filter(
            (object) =>
              wantsBundle(object) && object.webhooks?.some(({ clientConfig }) => clientConfig.caBundle !== caBundle),
          )
          .map((object) => {
            const webhooks = object.webhooks?.map((hook) => ({
              ...hook,
              clientConfig: { ...hook.clientConfig, caBundle },
            }));
            return cluster.replace(kind, { ...object, webhooks });
          }),
      ),
    ]);
  }

  private isValidKeyPair(existing: Secret): boolean {
    if (this.valid.has(existing)) return true;
    try {
      const key = createPrivateKey(decode(existing, 'tls.key') ?? '');
      if (new X509Certificate(decode(existing, 'tls.crt') ?? '').checkPrivateKey(key)) this.valid.add(existing);
    } catch {
      // Garbage is replaced like a mismatch.
    }
    return this.valid.has(existing);
  }

  private async ensureCertificate(service: KubeObject): Promise<void> {
    const { namespace = '', name: serviceName, uid = '' } = service.metadata;
    const name = servingSecretName(service);
    if (!name) return;
    const existing = this.cluster.get(secret(namespace, name));
    // The real one, too, refuses a Secret that it did not make for this Service.
    if (existing && (existing.metadata.annotations?.[ORIGIN] !== serviceName || this.isValidKeyPair(existing))) return;
    const host = `${serviceName}.${namespace}.svc`;
    const content = tlsContent(await issue(host, { issuer: this.authority, hosts: [host, `${host}.cluster.local`] }));
    const ownerReferences = [{ apiVersion: 'v1', kind: 'Service', name: serviceName, uid }];
    const metadata = { namespace, name, annotations: { [ORIGIN]: serviceName }, ownerReferences };
    await (existing
      ? this.cluster.replace(secrets, { ...existing, ...content })
      : this.cluster.create(secrets, { metadata, ...content }));
  }
}
