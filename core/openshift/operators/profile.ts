// What the generic scenarios know of an operator. Each fact comes from the cluster's own objects, live or in a dump.
import { groupBy } from '../../base/group-by.js';

import type { Deployment, KubeObject, Service } from '../../kube/types.js';
import { clusterOperators, type ClusterVersion, type OperatorConfig } from '../resources.js';
import { isFromRelease } from './find-deployment.js';
import { findOperand, type Operand } from './find-operand.js';
import type { OperatorIndex } from './operator-index.js';
import type { Operator } from './operator.js';
import { clusterVersionOperator } from './overrides.js';
import { managesNodes } from './related.js';

const SERVING_CERTIFICATE = /^service\.(alpha|beta)\.openshift\.io\/serving-cert-secret-name$/;

/** A profile is plain data, since it is passed to Playwright's workers. */
export interface OperatorProfile {
  /** The operator's name. */
  name: string;
  /** Whether it has a ClusterOperator. The cluster-version operator has none, and nor has one that OLM installed. */
  hasClusterOperator: boolean;
  /** Whether it was seen to elect a leader. */
  hasLease: boolean;
  /** Whether the cluster-version operator restores its Deployment. Nothing restores that operator's own. */
  isRestoredByRelease: boolean;
  /** An admission webhook that its own pods serve, and without which the API server refuses some writes. */
  webhook?: string | undefined;
  /** The Secret in which service-ca keeps the certificate that its pods serve with. */
  servingCertificate?: string | undefined;
  /** The operator's workload that is safest to disturb. */
  operand?: Operand | undefined;
  /** The NetworkPolicies that it or the release keeps in its namespaces. Those that allow nothing come first. */
  networkPolicies: { namespace: string; name: string }[];
}

interface WebhookConfiguration extends KubeObject {
  webhooks?: {
    name: string;
    failurePolicy?: string;
    clientConfig?: { service?: { namespace: string; name: string } };
  }[];
}

interface NetworkPolicy extends KubeObject {
  spec?: { ingress?: unknown[]; egress?: unknown[] };
}

type ObjectsOf = <T extends KubeObject>(kind: string) => T[];

function servicesOf(deployment: Deployment, objectsOf: ObjectsOf): Service[] {
  const labels = deployment.spec?.template.metadata?.labels ?? {};
  return objectsOf<Service>('Service').filter(({ metadata, spec }) => {
    const selector = Object.entries(spec?.selector ?? {});
    const selectsIt = selector.length > 0 && selector.every(([key, value]) => labels[key] === value);
    return selectsIt && metadata.namespace === deployment.metadata.namespace;
  });
}

function webhookBehind({ metadata }: Service, objectsOf: ObjectsOf): string | undefined {
  return ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration']
    .flatMap((kind) => objectsOf<WebhookConfiguration>(kind))
    .flatMap(({ webhooks }) => webhooks ?? [])
    .find(({ failurePolicy, clientConfig }) => {
      const { namespace, name } = clientConfig?.service ?? {};
      return failurePolicy !== 'Ignore' && namespace === metadata.namespace && name === metadata.name;
    })?.name;
}

/** A webhook is down while its certificate is being replaced, so one that serves only metrics is preferred. */
function servingCertificateOf(deployment: Deployment, objectsOf: ObjectsOf): string | undefined {
  const mounted = deployment.spec?.template.spec?.volumes?.map(({ secret }) => secret?.secretName) ?? [];
  const servesWebhook = (service: Service) => Number(webhookBehind(service, objectsOf) !== undefined);
  return objectsOf<Service>('Service')
    .filter(({ metadata }) => metadata.namespace === deployment.metadata.namespace)
    .sort((a, b) => servesWebhook(a) - servesWebhook(b))
    .flatMap(({ metadata }) => Object.entries(metadata.annotations ?? {}))
    .find(([key, secret]) => SERVING_CERTIFICATE.test(key) && mounted.includes(secret))?.[1];
}

function isRestoredByRelease(deployment: Deployment, objectsOf: ObjectsOf): boolean {
  const { namespace, managedFields = [] } = deployment.metadata;
  const [version] = objectsOf<ClusterVersion>('ClusterVersion');
  if (!version || namespace === clusterVersionOperator.home) return false;
  if (version.spec?.overrides?.some((override) => override.unmanaged && override.namespace === namespace)) return false;
  return (
    isFromRelease(deployment) || managedFields.some(({ manager }) => manager === clusterVersionOperator.deployment)
  );
}

/** In a namespace that several operators share, its policies go with the first, so that each is deleted only once. */
function networkPoliciesOf(operator: Operator, index: OperatorIndex, objectsOf: ObjectsOf) {
  const isKept = (policy: KubeObject) =>
    isFromRelease(policy) ||
    policy.metadata.managedFields?.some(
      ({ manager = '' }) => manager === clusterVersionOperator.deployment || index.isManagerOf(operator, manager),
    );
  const rulesIn = ({ spec }: NetworkPolicy) => (spec?.ingress?.length ?? 0) + (spec?.egress?.length ?? 0);
  return objectsOf<NetworkPolicy>('NetworkPolicy')
    .filter((policy) => index.in(policy.metadata.namespace) === operator && isKept(policy))
    .sort((a, b) => rulesIn(a) - rulesIn(b))
    .map(({ metadata: { namespace = '', name } }) => ({ namespace, name }));
}

function isUnmanaged({ config }: Operator, objectsOf: ObjectsOf): boolean {
  return objectsOf<OperatorConfig>(config?.resource.kind ?? '').some(
    ({ apiVersion, metadata, spec }) =>
      apiVersion === config?.resource.apiVersion &&
      metadata.name === config?.name &&
      spec?.managementState === 'Unmanaged',
  );
}

/**
 * The profile of each operator whose Deployment is among the `objects`. An Unmanaged operator has none, since it has
 * been told to repair nothing.
 */
export function profileOperators(index: OperatorIndex, objects: KubeObject[], isLab: boolean): OperatorProfile[] {
  const byName = objects.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name, 'en'));
  const byKind = groupBy(byName, ({ kind = '' }) => kind);
  const objectsOf: ObjectsOf = <T extends KubeObject>(kind: string) => (byKind.get(kind) ?? []) as T[];
  const workloads = [...objectsOf('Deployment'), ...objectsOf('DaemonSet')];

  return index.found.flatMap((operator) => {
    const deployment = objectsOf<Deployment>('Deployment').find(
      ({ metadata }) => metadata.namespace === operator.home && metadata.name === operator.deployment,
    );
    if (!deployment || isUnmanaged(operator, objectsOf)) return [];
    const clusterOperator = objectsOf(clusterOperators.kind).find(({ metadata }) => metadata.name === operator.name);
    // Outside a lab, nothing may touch what configures the nodes, or the OAuth servers behind our own login.
    const isLabOnly = (clusterOperator && managesNodes(clusterOperator)) === true || operator.name === 'authentication';
    const isSpared = isLabOnly && !isLab;
    return {
      name: operator.name,
      hasClusterOperator: clusterOperator !== undefined,
      hasLease: operator.lock !== undefined,
      isRestoredByRelease: isRestoredByRelease(deployment, objectsOf),
      webhook: servicesOf(deployment, objectsOf)
        .map((service) => webhookBehind(service, objectsOf))
        .find(Boolean),
      servingCertificate: servingCertificateOf(deployment, objectsOf),
      operand: isSpared ? undefined : findOperand(operator, index, workloads),
      networkPolicies: isSpared ? [] : networkPoliciesOf(operator, index, objectsOf),
    };
  });
}
