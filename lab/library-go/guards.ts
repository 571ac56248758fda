import { pods } from '../../helpers/kube/resources.js';
import { together } from '../api/loop.js';
import { imageOf } from '../api/names.js';
import type { Controller } from './controller.js';

/** A guard pod beside each static pod, except on a single node. They do nothing here, but checks must cope with them. */
export function guardController(nodes: string[]): Controller {
  return {
    name: 'GuardController',
    sync({ cluster, component, status, events }) {
      const namespace = component.operandNamespace;
      const ensure = async (nodeName: string) => {
        const name = `${component.name}-guard-${nodeName}`;
        if (cluster.get({ resource: pods, namespace, name })) return;
        const containers = [{ name: 'guard', image: imageOf(component.deployment) }];
        await cluster.create(pods, {
          metadata: { namespace, name, labels: { app: 'guard' } },
          spec: { nodeName, serviceAccountName: 'installer-sa', containers },
        });
        events.record('PodCreated', `Created Pod/${name} -n ${namespace} because it was missing`);
      };
      return together(nodes.length > 1 && status.latestRevision > 0 ? nodes.map(ensure) : []);
    },
  };
}
