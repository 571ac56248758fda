import type { Deployment } from '../../core/kube/types.js';
import { manifestOf, secretManifest, services, type Manifest } from '../api/resources.js';
import { tlsContent } from '../api/values.js';
import { issue, type Certificate } from '../control-plane/certificates.js';
import type { WebhookDefinition } from './cluster-service-version.js';

/** Where OLM puts a webhook's certificate, and under what name. */
const MOUNTS = [
  { name: 'apiservice-cert', mountPath: '/apiserver.local.config/certificates', file: 'apiserver' },
  { name: 'webhook-cert', mountPath: '/tmp/k8s-webhook-server/serving-certs', file: 'tls' },
];
const DEFAULT_PORT = 443;
/** What a webhook's definition in a bundle has in common with its configuration. */
const ADMISSION_FIELDS = [
  'admissionReviewVersions',
  'failurePolicy',
  'matchPolicy',
  'objectSelector',
  'reinvocationPolicy',
  'rules',
  'sideEffects',
  'timeoutSeconds',
];

const serviceNameOf = (deployment: string) => `${deployment.replaceAll('.', '-')}-service`;
const secretNameOf = (deployment: string) => `${serviceNameOf(deployment)}-cert`;

function withCertificate(deployment: Deployment): Manifest {
  const mounted = structuredClone(deployment);
  const pod = mounted.spec?.template.spec ?? { containers: [] };
  const secretName = secretNameOf(deployment.metadata.name);
  for (const { name, mountPath, file } of MOUNTS) {
    const items = ['crt', 'key'].map((ending) => ({ key: `tls.${ending}`, path: `${file}.${ending}` }));
    pod.volumes = [
      ...(pod.volumes ?? []).filter((each) => each.name !== name),
      { name, secret: { secretName, items } },
    ];
    for (const container of pod.containers) {
      const others = (container.volumeMounts ?? []).filter(
        (each) => each.name !== name && each.mountPath !== mountPath,
      );
      container.volumeMounts = [...others, { name, mountPath }];
    }
  }
  return { ...mounted };
}

/** A bundle's webhooks, set up as OLM does. */
export class BundleWebhooks {
  constructor(
    private readonly webhooks: WebhookDefinition[],
    private readonly namespace: string,
    private readonly authority: Certificate,
  ) {}

  /** The Deployment and, if it serves a webhook, its Service and certificate. */
  async serving(deployment: Deployment): Promise<Manifest[]> {
    const { namespace, authority } = this;
    const served = this.webhooks.filter(({ deploymentName }) => deploymentName === deployment.metadata.name);
    if (served.length === 0) return [{ ...deployment }];
    const ports = new Map(
      served.map(({ containerPort: port = DEFAULT_PORT, targetPort = port }) => [
        port,
        { name: String(port), port, targetPort },
      ]),
    );
    const name = serviceNameOf(deployment.metadata.name);
    const host = `${name}.${namespace}.svc`;
    const certificate = await issue(host, { issuer: authority, hosts: [host] });
    const spec = { selector: deployment.spec?.selector.matchLabels, ports: [...ports.values()] };
    return [
      withCertificate(deployment),
      manifestOf(services, { metadata: { namespace, name }, spec }),
      secretManifest(namespace, secretNameOf(deployment.metadata.name), tlsContent(certificate)),
    ];
  }

  /** The definition, with its conversion webhook if it has one. */
  converting(definition: Manifest): Manifest {
    const hook = this.webhooks.find(({ conversionCRDs }) => conversionCRDs?.includes(definition.metadata.name));
    if (!hook) return definition;
    const webhook = { clientConfig: this.clientConfig(hook), conversionReviewVersions: hook.admissionReviewVersions };
    return { ...definition, spec: { ...(definition.spec as object), conversion: { strategy: 'Webhook', webhook } } };
  }

  /** `namespaceSelector` selects the namespaces that the operator watches. */
  configurations(namespaceSelector: object): Manifest[] {
    return this.webhooks
      .filter(({ type }) => type !== 'ConversionWebhook')
      .map((hook) => {
        const { type, generateName: name } = hook;
        const fields = Object.entries(hook).filter(([field]) => ADMISSION_FIELDS.includes(field));
        return {
          apiVersion: 'admissionregistration.k8s.io/v1',
          kind: type.replace('AdmissionWebhook', 'WebhookConfiguration'),
          metadata: { name },
          webhooks: [{ ...Object.fromEntries(fields), name, namespaceSelector, clientConfig: this.clientConfig(hook) }],
        };
      });
  }

  private clientConfig({ deploymentName, containerPort: port = DEFAULT_PORT, webhookPath: path }: WebhookDefinition) {
    return {
      service: { namespace: this.namespace, name: serviceNameOf(deploymentName), port, path },
      caBundle: Buffer.from(this.authority.cert).toString('base64'),
    };
  }
}
