import { pods } from '../../core/kube/resources.js';
import type { Pod } from '../../core/kube/types.js';
import { imageOf } from '../api/names.js';
import { configMap } from '../api/resources.js';
import type { SyncContext } from './controller.js';

const PREFIXES = { installer: 'installer', pruner: 'revision-pruner' };

/** The pod that does one job on one node for one revision. It goes with that revision. */
export async function ensureRevisionPod(
  { cluster, component, events }: SyncContext,
  app: keyof typeof PREFIXES,
  revision: number,
  nodeName: string,
): Promise<Pod> {
  const namespace = component.operandNamespace;
  const name = `${PREFIXES[app]}-${revision}-${nodeName}`;
  const existing = cluster.get({ resource: pods, namespace, name });
  if (existing) return existing;
  const record = cluster.get(configMap(namespace, `revision-status-${revision}`))?.metadata;
  const ownerReferences = record && [{ apiVersion: 'v1', kind: 'ConfigMap', name: record.name, uid: record.uid ?? '' }];
  const containers = [{ name: app, image: imageOf(component.deployment) }];
  const created = await cluster.create(pods, {
    metadata: { namespace, name, labels: { app }, ownerReferences },
    spec: { nodeName, restartPolicy: 'Never', serviceAccountName: 'installer-sa', containers },
  });
  events.record('PodCreated', `Created Pod/${name} -n ${namespace} because it was missing`);
  return created;
}
