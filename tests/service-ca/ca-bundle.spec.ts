import { expect, scenario, type KubeObject } from '../../helpers/index.js';

interface WebhookConfiguration extends KubeObject {
  webhooks?: { name: string; clientConfig: { url?: string; caBundle?: string } }[];
}

const bundleOf = (configuration: WebhookConfiguration | undefined) =>
  configuration?.webhooks?.[0]?.clientConfig.caBundle;

scenario(
  'injected-bundle-edit',
  {
    title: 'an edit of an injected CA bundle is taken back',
    suite: 'operators',
    disturbs: ['service-ca'],
    expected: '3m',
  },
  async ({ cluster, disrupt }) => {
    const configuration = cluster.object<WebhookConfiguration>({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      name: cluster.runId,
    });
    // It has no rules, so the API server never calls it.
    const webhook = {
      name: 'unused.ocp-recovery.io',
      clientConfig: { url: 'https://unused.invalid/' },
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      failurePolicy: 'Ignore',
    };
    const metadata = { annotations: { 'service.beta.openshift.io/inject-cabundle': 'true' } };
    await disrupt.create(configuration, { metadata, webhooks: [webhook] });
    await expect(configuration).eventually('to get a CA bundle', (now) => bundleOf(now) !== undefined);
    const injected = bundleOf(await configuration.read());

    await disrupt.patch(configuration, [{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: btoa('junk') }]);

    await expect(configuration).eventually('to have that bundle again', (now) => bundleOf(now) === injected);
    await expect(cluster.operator('service-ca')).toGoQuiet();
  },
);
