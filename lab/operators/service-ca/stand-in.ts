import { configMaps, secrets } from '../../../helpers/kube/resources.js';
import type { LabApi } from '../../api/lab-api.js';
import { COMPONENTS, CONTROLLER_MANAGER, NAMESPACES } from '../../api/names.js';
import { SyncLoop, together } from '../../api/loop.js';
import { configMap, secret } from '../../api/resources.js';
import { tlsContent } from '../../api/values.js';
import { issue, type Certificate } from '../../control-plane/certificates.js';

const BUNDLE = 'openshift-service-ca.crt';

const SERVING = [
  ...COMPONENTS.map(({ namespace, deployment }) => ({
    namespace,
    name: `${deployment}-serving-cert`,
    service: 'metrics',
  })),
  { namespace: CONTROLLER_MANAGER.operandNamespace, name: 'serving-cert', service: CONTROLLER_MANAGER.name },
];

/** Keeps the serving certificates, and the bundle that verifies them in each of OpenShift's namespaces. */
export class ServiceCa {
  constructor(
    private readonly cluster: LabApi,
    private readonly authority: Certificate,
  ) {}

  run(): Promise<void> {
    const sync = () => this.sync();
    const loop = new SyncLoop(
      this.cluster,
      sync,
      (_, { metadata: { name } }) => name === BUNDLE || name.endsWith('-cert'),
    );
    return loop.run(this.cluster.signal);
  }

  sync(): Promise<void> {
    return together([
      ...SERVING.map((one) => this.ensureCertificate(one)),
      ...NAMESPACES.map((one) => this.ensureBundle(one)),
    ]);
  }

  private async ensureCertificate({ namespace, name, service }: (typeof SERVING)[number]): Promise<void> {
    if (this.cluster.get(secret(namespace, name))) return;
    const host = `${service}.${namespace}.svc`;
    const certificate = await issue(host, { issuer: this.authority, hosts: [host] });
    const annotations = { 'service.beta.openshift.io/originating-service-name': service };
    await this.cluster.create(secrets, { metadata: { namespace, name, annotations }, ...tlsContent(certificate) });
  }

  private async ensureBundle(namespace: string): Promise<void> {
    if (this.cluster.get(configMap(namespace, BUNDLE))) return;
    await this.cluster.create(configMaps, {
      metadata: { namespace, name: BUNDLE, annotations: { 'service.beta.openshift.io/inject-cabundle': 'true' } },
      data: { 'service-ca.crt': this.authority.cert },
    });
  }
}
