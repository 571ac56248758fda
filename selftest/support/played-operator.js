import { setTimeout } from 'node:timers/promises';
import { deployments, namespaces, pods } from '../../dist/core/kube/resources.js';
import { clusterOperators } from '../../dist/core/openshift/resources.js';
import { soon } from './test-lab.js';

const TICK = 100;

export const workload = (name, container) => ({
  selector: { matchLabels: { app: name } },
  template: { metadata: { labels: { app: name } }, spec: { containers: [{ name, image: name, ...container }] } },
});

/**
 * An operator that a test plays. `sync` runs ten times a second in its pod: what it throws ends the container, and
 * `run.log` is the container's log. Give `programs` to the lab, and then `install` it.
 */
export function playedOperator(name, sync, { namespace = `openshift-${name}`, reports = true } = {}) {
  const deployment = `${name}-operator`;
  const home = `${namespace}-operator`;
  const played = { name, namespace, home, deployment, client: undefined };

  played.report = (degraded, message = '') => {
    const conditions = [
      { type: 'Available', status: 'True', lastTransitionTime: new Date().toISOString() },
      { type: 'Degraded', status: degraded ? 'True' : 'False', message, lastTransitionTime: new Date().toISOString() },
    ];
    const related = [home, namespace, 'openshift-config'].map((each) => ({
      group: '',
      resource: 'namespaces',
      name: each,
    }));
    const status = { conditions, relatedObjects: related };
    return played.client.patch({ resource: clusterOperators, name }, { status }, { subresource: 'status' });
  };

  const program = async ({ log, signal }) => {
    const run = { log: (line) => log.klog('I', 'played.go:1', line), ticks: 0 };
    run.log(`Starting the ${name} operator`);
    for (; !signal.aborted; run.ticks++) {
      // It may lose a race with the suite's own writes.
      await sync(played, run).catch((error) => {
        if (!error.status && !signal.aborted) throw error;
      });
      await setTimeout(TICK);
    }
  };
  played.programs = { [`${home}/${deployment}`]: program };

  played.install = async ({ client }, objects = []) => {
    played.client = client;
    for (const each of [home, namespace]) await client.create(namespaces, { metadata: { name: each } });
    for (const [resource, object] of objects)
      await client.create(resource, { ...object, metadata: { namespace, ...object.metadata } });
    if (reports) {
      await client.create(clusterOperators, { metadata: { name }, spec: {} });
      await played.report(false);
    }
    await client.create(deployments, { metadata: { name: deployment, namespace: home }, spec: workload(deployment) });
    await soon(async () => {
      const { items } = await client.list({ resource: pods, namespace: home });
      if (!items[0]?.status.containerStatuses?.[0].ready) throw new Error(`The ${name} operator is not up`);
    });
  };
  return played;
}
