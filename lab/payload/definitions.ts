import { pause } from '../../core/base/pause.js';
import { hasStatus, isTransient } from '../../core/kube/errors.js';
import { groupOf, resource, type Resource } from '../../core/kube/resources.js';
import type { LabApi } from '../api/lab-api.js';
import { clusterOperators, type Manifest } from '../api/resources.js';

export const definitions = resource<Manifest>('apiextensions.k8s.io/v1', 'CustomResourceDefinition');

export const isDefinition = ({ kind }: Manifest) => kind === definitions.kind;

interface DefinitionSpec {
  group: string;
  scope: string;
  names: { kind: string; plural: string };
  versions: { name: string; served?: boolean; storage?: boolean }[];
}

const open = (properties?: object) => ({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties });

/** Each controller of a real operator applies its own entries, which only merge in a list with keys. */
const keyedList = (...keys: string[]) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
  items: { ...open(Object.fromEntries(keys.map((key) => [key, { type: 'string' }]))), required: keys },
});

const LOG_LEVEL = { type: 'string', default: 'Normal', enum: ['', 'Normal', 'Debug', 'Trace', 'TraceAll'] };

const OPERATOR_SCHEMA = open({
  spec: open({ logLevel: LOG_LEVEL, operatorLogLevel: LOG_LEVEL }),
  status: open({
    conditions: keyedList('type'),
    nodeStatuses: keyedList('nodeName'),
    generations: keyedList('group', 'resource', 'namespace', 'name'),
  }),
});

const CLUSTER_OPERATOR_COLUMNS = [
  { name: 'Version', type: 'string', jsonPath: '.status.versions[?(@.name=="operator")].version' },
  ...['Available', 'Progressing', 'Degraded'].map((name) => ({
    name,
    type: 'string',
    jsonPath: `.status.conditions[?(@.type=="${name}")].status`,
  })),
];

/** A definition of our own, which keeps every field and validates almost none. */
export function minimalDefinition(defined: Resource, namespaced = false): Manifest {
  const { apiVersion, kind, plural } = defined;
  const group = groupOf(apiVersion);
  const isClusterOperator = defined === clusterOperators;
  const version = {
    name: apiVersion.slice(group.length + 1),
    served: true,
    storage: true,
    subresources: { status: {} },
    schema: { openAPIV3Schema: group === 'operator.openshift.io' ? OPERATOR_SCHEMA : open() },
    additionalPrinterColumns: isClusterOperator ? CLUSTER_OPERATOR_COLUMNS : [],
  };
  // The API server demands this annotation in groups under k8s.io.
  const annotations = { 'api-approved.kubernetes.io': 'unapproved, a stand-in' };
  return {
    apiVersion: definitions.apiVersion,
    kind: definitions.kind,
    metadata: { name: `${plural}.${group}`, ...(group.endsWith('.k8s.io') && { annotations }) },
    spec: {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, plural, singular: kind.toLowerCase(), shortNames: isClusterOperator ? ['co'] : [] },
      versions: [version],
    },
  };
}

/** For a kind of which only a manifest tells. */
export function guessedDefinition({ apiVersion = '', kind = '', metadata }: Manifest): Manifest {
  const singular = kind.toLowerCase();
  let plural = `${singular.replace(/([^aeiou])y$/, '$1ie').replace(/(ss|x|ch|sh)$/, '$1e')}s`;
  if (/[^s]s$/.test(singular)) plural = singular;
  return minimalDefinition(resource(apiVersion, kind, plural), metadata.namespace !== undefined);
}

/** The same for a definition and for its objects, whatever their version. */
export function groupKindOf(manifest: Manifest): string {
  return `${manifest.kind}.${groupOf(manifest.apiVersion ?? '')}`;
}

export function definedKind(definition: Manifest): string {
  const { group, names } = (definition.spec ?? {}) as Partial<DefinitionSpec>;
  return `${names?.kind}.${group}`;
}

/** The resource that a definition adds: in this apiVersion, or else in the one that it stores. */
export function definedResource(
  definition: Manifest,
  apiVersion?: string,
): { resource: Resource<Manifest>; namespaced: boolean } {
  const { group, scope, names, versions } = definition.spec as DefinitionSpec;
  const served = versions.filter((version) => version.served);
  const stored = `${group}/${(served.find(({ storage }) => storage) ?? served[0])?.name}`;
  return { resource: resource(apiVersion ?? stored, names.kind, names.plural), namespaced: scope === 'Namespaced' };
}

export async function untilServed({ client, signal }: LabApi, defined: Resource): Promise<void> {
  for (const deadline = Date.now() + 180_000; ; await pause(50, signal)) {
    try {
      await client.list({ resource: defined }, { signal, retryFor: 0 });
      return;
    } catch (error) {
      if (!(hasStatus(error, 404) || isTransient(error)) || Date.now() > deadline) throw error;
    }
  }
}
