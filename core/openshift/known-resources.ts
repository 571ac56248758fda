import {
  configMaps,
  daemonSets,
  deployments,
  events,
  groupOf,
  leases,
  pods,
  resource,
  secrets,
  type Resource,
} from '../kube/resources.js';
import { KNOWN_OPERATORS } from './operators/overrides.js';
import { apiServers, authentications, clusterOperators, clusterVersions, infrastructures } from './resources.js';

/** Recordings name these by their plural alone, and all others with their group. */
const KNOWN: Resource[] = [
  configMaps,
  daemonSets,
  deployments,
  events,
  leases,
  pods,
  secrets,
  apiServers,
  authentications,
  clusterOperators,
  clusterVersions,
  infrastructures,
  ...KNOWN_OPERATORS.map((each) => each.config.resource),
];

export function knownResource(apiVersion: string, kind: string): Resource | undefined {
  return KNOWN.find((each) => each.kind === kind && each.apiVersion === apiVersion);
}

/** The plural that Kubernetes would guess. A dump cannot be asked for the true one. */
function guessPlural(kind: string): string {
  const singular = kind.toLowerCase();
  if (singular === 'endpoints') return singular;
  if (/(s|x|ch|sh)$/.test(singular)) return `${singular}es`;
  return /[^aeiou]y$/.test(singular) ? `${singular.slice(0, -1)}ies` : `${singular}s`;
}

/** The resource of any kind, under the id that it has in a history. */
export function resourceOf(apiVersion: string, kind: string, plural = guessPlural(kind)): Resource {
  const group = groupOf(apiVersion);
  return knownResource(apiVersion, kind) ?? resource(apiVersion, kind, plural, group ? `${plural}.${group}` : plural);
}

/** Whether this is the API group of operators' configuration resources. */
export function isOperatorGroup(apiVersion: string | undefined): boolean {
  return apiVersion?.startsWith('operator.openshift.io/') ?? false;
}
