import { pods } from '../../core/kube/resources.js';
import type { Pod } from '../../core/kube/types.js';
import { together } from '../api/loop.js';
import { imageOf } from '../api/names.js';
import type { Controller } from './controller.js';

const hasEnded = ({ status }: Pod) => status?.phase === 'Failed' || status?.phase === 'Succeeded';

/** A guard pod beside each static pod, except on a single node. They do nothing here, but checks must cope with them. */
export function guardController(nodes: string[]): Controller {
  return {
    name: 'GuardController',
    sync({ cluster, component, status, events }) {
      const namespace = component.operandNamespace;
      const ensure = async (nodeName: string) => {
        const name = `${component.name}-guard-${nodeName}`;
        const labels = { app: 'guard' };
        const existing = cluster.get({ resource: pods, namespace, name });
        if (existing && hasEnded(existing)) return cluster.delete(pods, existing);
        if (existing?.metadata.labels?.app === labels.app) return;
        if (existing) return cluster.patch(pods, existing, { metadata: { labels } });
        const containers = [{ name: 'guard', image: imageOf(component.deployment) }];
        await cluster.create(pods, {
          metadata: { namespace, name, labels },
          spec: { nodeName, serviceAccountName: 'installer-sa', containers },
        });
        events.record('PodCreated', `Created Pod/${name} -n ${namespace} because it was missing`);
      };
      return together(nodes.length > 1 && status.latestRevision > 0 ? nodes.map(ensure) : []);
    },
  };
}
