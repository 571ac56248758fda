import {
  configMaps,
  daemonSets,
  deployments,
  events,
  leases,
  pods,
  secrets,
  services,
  type Resource,
  type Scope,
} from '../../kube/resources.js';
import { resourceOf } from '../known-resources.js';
import type { Operator } from './operator.js';

const ESSENTIAL: Resource[] = [secrets, configMaps, pods, events];
const FURTHER: Resource[] = [
  deployments,
  daemonSets,
  services,
  resourceOf('apps/v1', 'StatefulSet'),
  resourceOf('v1', 'ServiceAccount'),
];

const inEach = (namespaces: string[], resources: Resource[]): Scope[] =>
  resources.flatMap((resource) => namespaces.map((namespace) => ({ resource, namespace })));

/** What the checks need to see of one operator. */
export function scopesOf({ config, namespaces, namespace, home, lock, staticPods }: Operator): Scope[] {
  return [
    ...(config ? [{ resource: config.resource, namespace: config.namespace }] : []),
    ...inEach(namespaces, ESSENTIAL),
    ...(home && lock ? [{ resource: leases, namespace: home }] : []),
    ...(namespace && !staticPods ? [{ resource: deployments, namespace }] : []),
  ];
}

/** What else it may keep rewriting. These are watched where we have the permission. */
export function furtherScopesOf({ namespaces, kinds = [] }: Operator): Scope[] {
  return [...inEach(namespaces, FURTHER), ...kinds];
}
