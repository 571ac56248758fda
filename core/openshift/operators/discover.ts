import { groupBy } from '../../base/group-by.js';
import { isPerson, OUR_MANAGER, programOf } from '../../kube/managed-fields.js';
import { groupOf, type Ref, type Resource, type Scope } from '../../kube/resources.js';
import type { Deployment, KubeObject } from '../../kube/types.js';
import { resourceOf } from '../known-resources.js';
import type { OperatorConfig } from '../resources.js';
import { findDeployment } from './find-deployment.js';
import { findLock } from './find-lock.js';
import { stemOf, type Operator, type OperatorDescription } from './operator.js';
import { clusterVersionOperator, KNOWN_OPERATORS } from './overrides.js';
import { configCandidates, listedNamespaces, relatedTo } from './related.js';

/** What discovery goes by. */
interface Inventory {
  byKind: Map<string, KubeObject[]>;
  byNamespace: Map<string, KubeObject[]>;
  resourceOf(apiVersion: string, kind: string): Resource;
  served: Resource[];
}

function findConfig(clusterOperator: KubeObject, inventory: Inventory): Ref | undefined {
  for (const { group, resource: plural, namespace, name } of configCandidates(clusterOperator)) {
    for (const { apiVersion = '', kind = '', metadata } of inventory.byNamespace.get(namespace ?? '') ?? []) {
      if (metadata.name !== name || groupOf(apiVersion) !== group) continue;
      const resource = inventory.resourceOf(apiVersion, kind);
      if (resource.plural === plural) return { resource, namespace: namespace || undefined, name };
    }
  }
  return undefined;
}

/** A namespace is of those who run in it. Failing that it is of the only one who lists it, or of the one it is named for. */
function ownNamespaces(operator: Operator, all: Operator[]): string[] {
  return operator.namespaces.filter((namespace) => {
    const residents = all.filter(({ home }) => home === namespace);
    if (residents.length > 0) return residents.includes(operator);
    const namesake = all.find(({ name }) => stemOf(name) === stemOf(namespace));
    if (namesake?.namespaces.includes(namespace)) return namesake === operator;
    return all.every((other) => other === operator || !other.namespaces.includes(namespace));
  });
}

function operandNamespace({ name, home, namespaces }: Operator): string | undefined {
  const others = namespaces.filter((namespace) => namespace !== home);
  const namesake = others.find((namespace) => stemOf(namespace) === stemOf(name) && !namespace.endsWith('-operator'));
  const isHomeOfOperand = home !== undefined && (!home.endsWith('-operator') || others.length > 1);
  return namesake ?? (isHomeOfOperand ? home : (others[0] ?? home));
}

function fromClusterOperator(clusterOperator: KubeObject, allNames: string[], inventory: Inventory): Operator {
  const { name } = clusterOperator.metadata;
  const deployment = findDeployment(clusterOperator, inventory.byKind.get('Deployment') ?? [], allNames);
  const known = KNOWN_OPERATORS.find((each) => each.name === name);
  const home = deployment?.metadata.namespace ?? known?.home;
  return {
    revisions: false,
    staticPods: false,
    encrypts: [],
    ...known,
    name,
    source: 'ClusterOperator',
    namespaces: [
      ...new Set([...(home ? [home] : []), ...(known?.namespaces ?? []), ...listedNamespaces(clusterOperator)]),
    ],
    home,
    deployment: deployment?.metadata.name ?? known?.deployment,
    config: known?.config ?? findConfig(clusterOperator, inventory),
    related: relatedTo(clusterOperator).filter(({ resource }) => resource !== 'namespaces'),
  };
}

function withDescription(found: Operator | undefined, described: OperatorDescription, inventory: Inventory): Operator {
  const { name, namespaces, deployment, config, lock, related } = described;
  const home = deployment?.namespace ?? found?.home;
  return {
    source: 'config file',
    revisions: false,
    staticPods: false,
    encrypts: [],
    ...found,
    name,
    home,
    namespaces: [...new Set([...(home ? [home] : []), ...(namespaces ?? found?.namespaces ?? [])])],
    namespace: namespaces?.find((namespace) => namespace !== home) ?? (namespaces ? home : found?.namespace),
    deployment: deployment?.name ?? found?.deployment,
    lock: lock ?? found?.lock,
    related: related ?? found?.related,
    config: config
      ? {
          resource: inventory.resourceOf(config.apiVersion, config.kind),
          namespace: config.namespace,
          name: config.name,
        }
      : found?.config,
  };
}

function kindsNamedBy({ related = [], namespaces }: Operator, served: Resource[]): Scope[] {
  const scopes = new Map<string, Scope>();
  for (const { group = '', resource: plural, namespace } of related) {
    const resource = served.find((each) => each.plural === plural && groupOf(each.apiVersion) === group);
    if (resource && namespace && namespaces.includes(namespace))
      scopes.set(`${resource.id} ${namespace}`, { resource, namespace });
  }
  return [...scopes.values()];
}

/** Fills in what follows from the operator's Deployment, namespaces and configuration resource. */
/** A field manager's name is irregular, but whoever writes the operator's status is the operator. */
function statusManagers(name: string, reports: (KubeObject | undefined)[]): string[] {
  const managers = reports
    .flatMap((report) => report?.metadata.managedFields ?? [])
    .flatMap(({ subresource, manager = '' }) => (subresource === 'status' ? programOf(manager) : []));
  // The cluster-version operator writes the first status of each ClusterOperator, and the lab that of its own.
  const others = [
    'lab',
    OUR_MANAGER,
    ...(name === clusterVersionOperator.name ? [] : [clusterVersionOperator.deployment]),
  ];
  return [...new Set(managers)].filter((manager) => !isPerson(manager) && !others.includes(manager));
}

function completed(operator: Operator, inventory: Inventory): Operator {
  const { name, home, deployment, config, namespaces } = operator;
  const inHome = inventory.byNamespace.get(home ?? '') ?? [];
  const running = inHome.find(({ kind, metadata }) => kind === 'Deployment' && metadata.name === deployment);
  const configured: OperatorConfig | undefined = inventory.byKind
    .get(config?.resource.kind ?? '')
    ?.find(({ apiVersion, metadata }) => apiVersion === config?.resource.apiVersion && metadata.name === config?.name);
  return {
    ...operator,
    namespace: operator.namespace ?? operandNamespace(operator),
    podLabels: (running as Deployment | undefined)?.spec?.selector?.matchLabels,
    lock: operator.lock ?? (deployment && findLock(name, deployment, inHome)),
    revisions: operator.revisions || Boolean(configured?.status?.latestAvailableRevision),
    staticPods: operator.staticPods || Boolean(configured?.status?.nodeStatuses?.length),
    related: operator.related?.filter((each) => each.name && !namespaces.includes(each.namespace ?? '')),
    managers: statusManagers(name, [
      configured,
      inventory.byKind.get('ClusterOperator')?.find((each) => each.metadata.name === name),
    ]),
    kinds: kindsNamedBy(operator, inventory.served),
  };
}

/**
 * The operators that these objects show: ClusterOperators, the ClusterVersion, Deployments, configuration resources,
 * and Leases, ConfigMaps and Events for the locks. Each needs its `apiVersion` and `kind`; others are passed over.
 * `served` are resources as a live server names them.
 */
export function discoverOperators(
  objects: KubeObject[],
  descriptions: OperatorDescription[] = [],
  served: Resource[] = [],
): Operator[] {
  const inventory: Inventory = {
    byKind: groupBy(objects, ({ kind = '' }) => kind),
    byNamespace: groupBy(objects, ({ metadata }) => metadata.namespace ?? ''),
    resourceOf: (apiVersion, kind) =>
      served.find((each) => each.apiVersion === apiVersion && each.kind === kind) ?? resourceOf(apiVersion, kind),
    served,
  };
  const clusterOperators = new Map(inventory.byKind.get('ClusterOperator')?.map((each) => [each.metadata.name, each]));
  const names = [...clusterOperators.keys()].sort();
  const listed = [...clusterOperators.values()].map((each) => fromClusterOperator(each, names, inventory));
  const withAssumed = [...listed, ...KNOWN_OPERATORS.filter(({ name }) => !names.includes(name))];
  const operators = new Map<string, Operator>(
    listed.map((each) => [each.name, { ...each, namespaces: ownNamespaces(each, withAssumed) }]),
  );
  if (inventory.byKind.has('ClusterVersion') && !operators.has(clusterVersionOperator.name))
    operators.set(clusterVersionOperator.name, { ...clusterVersionOperator, source: 'ClusterVersion' });
  for (const described of descriptions)
    operators.set(described.name, withDescription(operators.get(described.name), described, inventory));
  return [...operators.values()]
    .map((each) => completed(each, inventory))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
}
