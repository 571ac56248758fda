import { valueAt } from '../../core/base/tree.js';
import { groupOf, resource } from '../../core/kube/resources.js';
import type { Manifest } from '../api/resources.js';
import { definedKind, definedResource, groupKindOf, guessedDefinition } from './definitions.js';

type Kinds = Record<string, { namespaced?: string[]; global?: string[] }>;

/** What openshift-apiserver serves. */
const AGGREGATED: Kinds = {
  'apps.openshift.io/v1': { namespaced: ['DeploymentConfig'] },
  'build.openshift.io/v1': { namespaced: ['Build', 'BuildConfig'] },
  'image.openshift.io/v1': { namespaced: ['ImageStream', 'ImageStreamTag'], global: ['Image'] },
  'project.openshift.io/v1': { global: ['Project'] },
  'route.openshift.io/v1': { namespaced: ['Route'] },
  'security.openshift.io/v1': { global: ['SecurityContextConstraints'] },
  'template.openshift.io/v1': { namespaced: ['Template'] },
};

const OTHERS: Kinds = {
  'cloudcredential.openshift.io/v1': { namespaced: ['CredentialsRequest'] },
  'config.openshift.io/v1': { namespaced: ['ImagePolicy'], global: ['ClusterImagePolicy', 'ImageContentPolicy'] },
  'console.openshift.io/v1': {
    global: ['CLIDownload', 'Link', 'Notification', 'Plugin', 'QuickStart', 'YAMLSample'].map(
      (kind) => `Console${kind}`,
    ),
  },
  'k8s.cni.cncf.io/v1': { namespaced: ['NetworkAttachmentDefinition'] },
  'machine.openshift.io/v1beta1': { namespaced: ['Machine', 'MachineHealthCheck', 'MachineSet'] },
  'machineconfiguration.openshift.io/v1': {
    global: ['ContainerRuntimeConfig', 'ControllerConfig', 'KubeletConfig', 'MachineConfig', 'MachineConfigPool'],
  },
  'monitoring.coreos.com/v1': { namespaced: ['PodMonitor'] },
  'oauth.openshift.io/v1': { global: ['OAuthClient'] },
  'operator.openshift.io/v1': {
    namespaced: ['IngressController'],
    global: ['CloudCredential', 'ClusterCSIDriver', 'Console', 'Network', 'Storage'],
  },
  'operators.coreos.com/v1': { namespaced: ['OperatorGroup'] },
  'operators.coreos.com/v1alpha1': {
    namespaced: ['CatalogSource', 'ClusterServiceVersion', 'InstallPlan', 'Subscription'],
  },
  'operators.coreos.com/v2': { namespaced: ['OperatorCondition'] },
  'snapshot.storage.k8s.io/v1': {
    namespaced: ['VolumeSnapshot'],
    global: ['VolumeSnapshotClass', 'VolumeSnapshotContent'],
  },
  'user.openshift.io/v1': { global: ['Group', 'User'] },
};

export const credentialsRequests = resource<Manifest>('cloudcredential.openshift.io/v1', 'CredentialsRequest');

interface PolicyRule {
  apiGroups?: string[];
  resources?: string[];
}

/**
 * Minimal definitions of those kinds of every OpenShift cluster that these manifests hold or grant rights to. An
 * operator exits or waits for good if it watches a kind that is missing, but each definition costs a lab time and memory.
 */
export function openShiftDefinitions(
  manifests: Manifest[],
  hasAggregatedServer: boolean,
  vendoredClients: string[],
): Manifest[] {
  const rules = manifests.flatMap(({ kind = '', rules }) =>
    kind.endsWith('Role') ? ((rules ?? []) as PolicyRule[]) : [],
  );
  // The rights of cluster-admin name no kind, so there the clients that the operator is built with tell what it may use.
  const isAdmin = manifests.some(({ roleRef }) => valueAt(roleRef, ['name']) === 'cluster-admin');
  const held = new Set(manifests.map(groupKindOf));
  const isWanted = (definition: Manifest) => {
    const { apiVersion, plural } = definedResource(definition).resource;
    const names = ({ apiGroups, resources }: PolicyRule) =>
      apiGroups?.includes(groupOf(apiVersion)) && resources?.some((each) => each === plural || each === '*');
    const hasClient = isAdmin && apiVersion in AGGREGATED && vendoredClients.includes(apiVersion.split('.')[0] ?? '');
    return hasClient || held.has(definedKind(definition)) || rules.some(names);
  };
  return Object.entries({ ...OTHERS, ...(!hasAggregatedServer && AGGREGATED) })
    .flatMap(([apiVersion, { namespaced = [], global = [] }]) => [
      ...namespaced.map((kind) => guessedDefinition({ apiVersion, kind, metadata: { name: '', namespace: '' } })),
      ...global.map((kind) => guessedDefinition({ apiVersion, kind, metadata: { name: '' } })),
    ])
    .filter(isWanted);
}
