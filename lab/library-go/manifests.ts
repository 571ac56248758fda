import { configMaps, deployments, namespaces } from '../../core/kube/resources.js';
import { imageOf, RELEASE } from '../api/names.js';
import {
  clusterOperators,
  configMapManifest,
  manifestOf,
  serviceAccounts,
  services,
  type Manifest,
} from '../api/resources.js';
import type { PodVolume } from '../node/volumes.js';
import { configObject } from '../payload/configuration.js';
import { CREATE_ONLY } from '../payload/manifest-files.js';
import type { Component, Deployed } from './component.js';

export const OPERATOR_CONFIG = 'apiVersion: operator.openshift.io/v1alpha1\nkind: GenericOperatorConfig\n';

export const INJECT_BUNDLE = { 'config.openshift.io/inject-trusted-cabundle': 'true' };

export function accountManifest(namespace: string, name: string): Manifest {
  return manifestOf(serviceAccounts, { metadata: { namespace, name } });
}

/** A Service that asks service-ca for a certificate in the Secret `secretName`. */
export function serviceManifest(namespace: string, name: string, app: string, secretName: string): Manifest {
  const annotations = { 'service.beta.openshift.io/serving-cert-secret-name': secretName };
  return manifestOf(services, {
    metadata: { namespace, name, annotations },
    spec: { clusterIP: 'None', selector: { app }, ports: [{ name: 'https', port: 443, targetPort: 8443 }] },
  });
}

/** The operator's namespace, ServiceAccount and Deployment. */
export function deploymentManifests({ namespace, deployment: name }: Deployed, volumes: PodVolume[] = []): Manifest[] {
  const labels = { app: name };
  const volumeMounts = volumes.map((volume) => ({
    name: volume.name,
    mountPath: `/var/run/${volume.secret ? 'secrets' : 'configmaps'}/${volume.name}`,
  }));
  const container = { name, image: imageOf(name), volumeMounts, terminationMessagePolicy: 'FallbackToLogsOnError' };
  const spec = {
    replicas: 1,
    strategy: { type: 'Recreate' },
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { serviceAccountName: name, containers: [container], volumes } },
  };
  return [
    manifestOf(namespaces, { metadata: { name: namespace } }),
    accountManifest(namespace, name),
    manifestOf(deployments, { metadata: { namespace, name, labels }, spec }),
  ];
}

/** The manifest's status says which version the cluster-version operator waits for. */
export function clusterOperatorManifest({ name }: Deployed): Manifest {
  return configObject(clusterOperators, { status: { versions: [{ name: 'operator', version: RELEASE }] } }, name);
}

export function componentManifests(component: Component): Manifest[] {
  const { namespace, deployment, config } = component;
  const [configName, certificateName] = [`${deployment}-config`, `${deployment}-serving-cert`];
  const annotations = { [CREATE_ONLY]: 'true' };
  return [
    ...deploymentManifests(component, [
      { name: 'config', configMap: { name: configName } },
      { name: 'serving-cert', secret: { secretName: certificateName, optional: true } },
    ]),
    manifestOf(config, { metadata: { name: 'cluster', annotations }, spec: { managementState: 'Managed' } }),
    configMapManifest(namespace, configName, { 'config.yaml': OPERATOR_CONFIG }),
    manifestOf(configMaps, { metadata: { namespace, name: 'trusted-ca-bundle', labels: INJECT_BUNDLE, annotations } }),
    serviceManifest(namespace, 'metrics', deployment, certificateName),
    clusterOperatorManifest(component),
  ];
}
