import type { ConfigMap, Deployment } from '../../helpers/kube/types.js';
import { COMPONENTS, imageOf, type Component, type Deployed } from '../api/names.js';
import type { Manifest } from '../api/resources.js';

export const OPERATOR_CONFIG = 'apiVersion: operator.openshift.io/v1alpha1\nkind: GenericOperatorConfig\n';

const IN_RELEASE = { 'include.release.openshift.io/self-managed-high-availability': 'true' };

export const INJECT_BUNDLE = { 'config.openshift.io/inject-trusted-cabundle': 'true' };

export function operatorDeployment(deployed: Deployed): Deployment {
  const { namespace, deployment: name } = deployed;
  const labels = { app: name };
  const volumes = COMPONENTS.some((component) => component === deployed)
    ? [
        { name: 'config', configMap: { name: `${name}-config` } },
        { name: 'serving-cert', secret: { secretName: `${name}-serving-cert`, optional: true } },
      ]
    : [];
  const volumeMounts = volumes.map((volume) => ({
    name: volume.name,
    mountPath: `/var/run/${volume.secret ? 'secrets' : 'configmaps'}/${volume.name}`,
  }));
  const container = { name, image: imageOf(name), volumeMounts, terminationMessagePolicy: 'FallbackToLogsOnError' };
  return {
    metadata: { namespace, name, labels, annotations: IN_RELEASE },
    spec: {
      replicas: 1,
      strategy: { type: 'Recreate' },
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { serviceAccountName: name, containers: [container], volumes } },
    },
  };
}

export function operatorConfigMaps({ namespace, deployment }: Component): ConfigMap[] {
  return [
    { metadata: { namespace, name: `${deployment}-config` }, data: { 'config.yaml': OPERATOR_CONFIG } },
    { metadata: { namespace, name: 'trusted-ca-bundle', labels: INJECT_BUNDLE } },
  ];
}

export function metricsService({ namespace, deployment }: Component): Manifest {
  const annotations = { 'service.beta.openshift.io/serving-cert-secret-name': `${deployment}-serving-cert` };
  return {
    metadata: { namespace, name: 'metrics', annotations },
    spec: { clusterIP: 'None', selector: { app: deployment }, ports: [{ name: 'https', port: 443, targetPort: 8443 }] },
  };
}
