import { ignoring } from '../../core/kube/errors.js';
import { configMaps, secrets } from '../../core/kube/resources.js';
import { together } from '../api/loop.js';
import { ensureRevisionPod } from './revision-pod.js';
import type { Controller } from './controller.js';

const KEPT = 5;

/** Deletes the records of old revisions that no node uses. The garbage collector takes what they own. */
export function pruneController(): Controller {
  return {
    name: 'PruneController',
    conditionless: true,
    async sync(context) {
      const { cluster, status } = context;
      const { operandNamespace } = context.component;
      const nodes = status.current.nodeStatuses ?? [];
      const inUse = nodes.flatMap((node) => [node.currentRevision, node.targetRevision]);
      const old = cluster.list(configMaps, operandNamespace).filter(({ metadata }) => {
        const revision = Number(/^revision-status-(\d+)$/.exec(metadata.name)?.[1]);
        return revision <= status.latestRevision - KEPT && !inUse.includes(revision);
      });
      // Copies of the encryption config inherit its finalizer.
      const held = cluster
        .list(secrets, operandNamespace)
        .filter(({ metadata }) => metadata.deletionTimestamp && /^encryption-config-\d+$/.test(metadata.name));
      await together([
        ...(old.length > 0 ? nodes : []).map(({ nodeName }) =>
          ensureRevisionPod(context, 'pruner', status.latestRevision, nodeName),
        ),
        ...old.map((record) => cluster.delete(configMaps, record)),
        ...held.map((copy) => cluster.patch(secrets, copy, { metadata: { finalizers: null } }).catch(ignoring(404))),
      ]);
    },
  };
}
