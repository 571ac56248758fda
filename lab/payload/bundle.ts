import { join } from 'node:path';
import { InputError } from '../../core/base/errors.js';
import { parseDocuments } from '../../core/kube/manifests.js';
import { deployments, namespaces } from '../../core/kube/resources.js';
import type { Deployment } from '../../core/kube/types.js';
import { manifestOf, serviceAccounts, type Manifest } from '../api/resources.js';
import { issueAuthority } from '../control-plane/certificates.js';
import { BundleWebhooks } from './bundle-webhooks.js';
import {
  isClusterServiceVersion,
  type BundledDeployment,
  type ClusterServiceVersion,
  type BundledPermission,
} from './cluster-service-version.js';
import { definedKind, definedResource, groupKindOf, isDefinition } from './definitions.js';
import { isFolder, manifestFilesIn, readManifests, readText } from './manifest-files.js';

/** Where a checkout keeps its bundle's manifests. The last is for a user who names that very folder. */
const PLACES = ['bundle/manifests', 'manifests', 'manifests/stable', 'config/manifests/stable', '.'];
const OLM = 'operators.coreos.com';
const RBAC = 'rbac.authorization.k8s.io';

/** An OLM bundle, as the plain manifests that OLM would make of it. */
export interface Bundle {
  /** Without "-operator". */
  name: string;
  manifests: Manifest[];
  examples: Manifest[];
}

/** The folder that holds a ClusterServiceVersion, if the checkout has one. */
export function findBundle(checkout: string): string | undefined {
  const holdsOne = (file: string) => /^(kind|\s*\{?\s*"kind")\s*:\s*["']?ClusterServiceVersion\b/m.test(readText(file));
  return PLACES.map((place) => join(checkout, place)).find(
    (folder) => isFolder(folder) && manifestFilesIn(folder).some(holdsOne),
  );
}

function granted(
  kind: string,
  name: string,
  namespace: string,
  { serviceAccountName, rules }: BundledPermission,
): Manifest[] {
  const [apiVersion, metadata] = [`${RBAC}/v1`, { namespace, name }];
  const subjects = [{ kind: 'ServiceAccount', namespace, name: serviceAccountName }];
  return [
    { apiVersion, kind, metadata, rules },
    { apiVersion, kind: `${kind}Binding`, metadata, roleRef: { apiGroup: RBAC, kind, name }, subjects },
  ];
}

/** OLM gives each pod the annotations of the ClusterServiceVersion, and each container the name of its OperatorCondition. */
function deploymentOf(
  { name, label, spec }: BundledDeployment,
  csv: Manifest,
  namespace: string,
  targets: string,
): Deployment {
  const { metadata, spec: pod } = spec.template;
  const annotations = {
    ...csv.metadata.annotations,
    ...metadata?.annotations,
    'olm.operatorNamespace': namespace,
    'olm.targetNamespaces': targets,
  };
  const condition = { name: 'OPERATOR_CONDITION_NAME', value: csv.metadata.name };
  const containers = (pod?.containers ?? []).map((container) => ({
    ...container,
    env: [...(container.env ?? []).filter((variable) => variable.name !== condition.name), condition],
  }));
  return {
    apiVersion: deployments.apiVersion,
    kind: deployments.kind,
    metadata: { namespace, name, labels: label },
    spec: { ...spec, template: { metadata: { ...metadata, annotations }, spec: { ...pod, containers } } },
  };
}

/** The object in which an operator tells OLM whether it may be upgraded, and the right of its pods to write there. */
function operatorConditionOf(
  { metadata: { name } }: Manifest,
  namespace: string,
  bundled: BundledDeployment[],
): Manifest[] {
  const rules = [
    { apiGroups: [OLM], resources: ['operatorconditions'], resourceNames: [name], verbs: ['get', 'update', 'patch'] },
  ];
  const accounts = new Set(bundled.map(({ spec }) => spec.template.spec?.serviceAccountName ?? 'default'));
  return [
    { apiVersion: `${OLM}/v2`, kind: 'OperatorCondition', metadata: { namespace, name }, spec: {} },
    ...[...accounts].flatMap((serviceAccountName) =>
      granted('Role', `${name}-condition-${serviceAccountName}`, namespace, { serviceAccountName, rules }),
    ),
  ];
}

/** The examples of the bundle's own kinds. One that is given in several versions is taken in the version that is stored. */
function examplesOf(csv: Manifest, definitions: Manifest[], namespace: string): Manifest[] {
  const text = csv.metadata.annotations?.['alm-examples'] ?? '';
  const given = parseDocuments(
    text,
    `The annotation alm-examples of ${csv.metadata.name}`,
  ).flat() as Partial<Manifest>[];
  const examples = new Map<string, Manifest>();
  for (const example of given.filter((each): each is Manifest => Boolean(each?.metadata?.name))) {
    const definition = definitions.find((each) => definedKind(each) === groupKindOf(example));
    const key = `${groupKindOf(example)}/${example.metadata.name}`;
    if (!definition || (examples.has(key) && example.apiVersion !== definedResource(definition).resource.apiVersion))
      continue;
    examples.set(key, { ...example, metadata: { namespace, ...example.metadata }, status: undefined });
  }
  return [...examples.values()];
}

export async function readBundle(folder: string): Promise<Bundle> {
  // The file that lists a package's channels is no manifest.
  const files = manifestFilesIn(folder).filter((file) => !file.endsWith('package.yaml'));
  const all = files.flatMap((file) => readManifests(file));
  const [csv, another] = all.filter(isClusterServiceVersion) as ClusterServiceVersion[];
  if (!csv || another) throw new InputError(`The bundle ${folder} must have exactly one ClusterServiceVersion.`);
  const { install, installModes = [], webhookdefinitions = [] } = csv.spec ?? {};
  const { deployments: bundled = [], permissions = [], clusterPermissions = [] } = install?.spec ?? {};
  if (bundled.length === 0 || bundled.some(({ spec }) => !spec?.template?.spec?.containers))
    throw new InputError(`The bundle ${folder} has no whole Deployment under spec.install.spec.deployments.`);
  const [packageName = ''] = csv.metadata.name.split('.');
  const namespace = csv.metadata.annotations?.['operatorframework.io/suggested-namespace'] ?? packageName;
  const watchesAll = installModes.some(({ type, supported }) => type === 'AllNamespaces' && supported);
  const webhooks = new BundleWebhooks(webhookdefinitions, namespace, await issueAuthority('olm-selfsigned'));

  const definitions = all.filter(isDefinition).map((definition) => webhooks.converting(definition));
  const others = all.filter((each) => each !== csv && !isDefinition(each));
  const accounts = new Set([
    ...[...permissions, ...clusterPermissions].map(({ serviceAccountName }) => serviceAccountName),
    ...bundled.flatMap(({ spec }) => spec.template.spec?.serviceAccountName ?? []),
  ]);
  for (const { kind, metadata } of others) if (kind === serviceAccounts.kind) accounts.delete(metadata.name);
  const workloads = bundled.map((each) =>
    webhooks.serving(deploymentOf(each, csv, namespace, watchesAll ? '' : namespace)),
  );
  const clusterWide = [...clusterPermissions, ...(watchesAll ? permissions : [])];
  return {
    name: packageName.replace(/-operator$/, ''),
    manifests: [
      manifestOf(namespaces, { metadata: { name: namespace } }),
      ...definitions,
      ...others.map((each) => ({ ...each, metadata: { ...each.metadata, namespace } })),
      ...[...accounts].map((name) => manifestOf(serviceAccounts, { metadata: { namespace, name } })),
      ...permissions.flatMap((each, index) => granted('Role', `${csv.metadata.name}-${index}`, namespace, each)),
      ...clusterWide.flatMap((each, index) => granted('ClusterRole', `${csv.metadata.name}-${index}`, namespace, each)),
      ...operatorConditionOf(csv, namespace, bundled),
      ...(await Promise.all(workloads)).flat(),
      ...webhooks.configurations(watchesAll ? {} : { matchLabels: { 'kubernetes.io/metadata.name': namespace } }),
    ],
    examples: examplesOf(csv, definitions, namespace),
  };
}
