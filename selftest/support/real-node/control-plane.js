// Makes a real node look like a member of the lab's control plane. Its containers are real, and only sleep.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { deployments, leases, namespaces, nodes, pods, resource } from '../../../dist/core/kube/resources.js';
import { leaseOfNode } from '../../../dist/core/openshift/nodes.js';
import { KNOWN_OPERATORS } from '../../../dist/core/openshift/operators/overrides.js';
import { isReady } from '../../../dist/core/openshift/pods.js';
import { guessedDefinition } from '../../../dist/lab/payload/definitions.js';
import { soon } from '../test-lab.js';
import { IMAGE } from './files.js';

const DEFINITIONS = resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
export const WHOLE_ETCD = [
  { type: 'EtcdMembersAvailable', status: 'True' },
  { type: 'EtcdMembersDegraded', status: 'False' },
  { type: 'EtcdMembersProgressing', status: 'False' },
];

export const mirrorOf = (node, name, namespace = `openshift-${name}`) => ({
  resource: pods,
  namespace,
  name: `${name}-${node.name}`,
});

async function addStaticPod(lab, node, name, namespace, labels) {
  const spec = { hostNetwork: true, terminationGracePeriodSeconds: 1, containers: [{ name, image: IMAGE }] };
  const manifest = { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace, labels }, spec };
  node.shell(`cat > /tmp/pod; mv /tmp/pod /etc/kubernetes/manifests/${name}-pod.yaml`, JSON.stringify(manifest));
  await soon(async () => assert.ok(isReady(await lab.client.get(mirrorOf(node, name, namespace)))));
}

/** The lab has no stand-in for this operator. It gets a pod that does nothing, and a status that never changes. */
async function addIdleOperator({ client }, node, { home, namespace, deployment, config }) {
  for (const name of [home, namespace]) await client.create(namespaces, { metadata: { name } });
  const labels = { app: deployment };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'operator', image: 'idle' }] } };
  await client.create(deployments, {
    metadata: { namespace: home, name: deployment },
    spec: { selector: { matchLabels: labels }, template },
  });
  const object = {
    apiVersion: config.resource.apiVersion,
    kind: config.resource.kind,
    metadata: { name: config.name },
  };
  await client.create(DEFINITIONS, guessedDefinition(object));
  await soon(() => client.create(config.resource, object));
  const nodeStatuses = [{ nodeName: node.name, currentRevision: 1 }];
  const status = { latestAvailableRevision: 1, nodeStatuses, conditions: WHOLE_ETCD };
  await client.patch(config, { status }, { subresource: 'status' });
}

export async function joinControlPlane(lab, node) {
  const { client } = lab;
  const labels = { 'node-role.kubernetes.io/master': '' };
  await soon(() => client.patch({ resource: nodes, name: node.name }, { metadata: { labels } }));
  // Until the node has a Lease, the lab would play its kubelet.
  await soon(async () => assert.ok(await client.get(leaseOfNode(node.name))));
  const daemons = 'openshift-machine-config-operator';
  await client.create(namespaces, { metadata: { name: daemons } });
  await addStaticPod(lab, node, 'machine-config-daemon', daemons, { 'k8s-app': 'machine-config-daemon' });
  for (const operator of KNOWN_OPERATORS.filter(({ staticPods }) => staticPods)) {
    if (!(await client.get(operator.config))) await addIdleOperator(lab, node, operator);
    const revision = String((await client.get(operator.config)).status.latestAvailableRevision);
    await addStaticPod(lab, node, operator.name, operator.namespace, {
      ...Object.fromEntries([operator.operandLabel]),
      revision,
    });
  }
}

/** Has each new container of this static pod take the Lease, as its real program would. Returns how to end that. */
export async function playLeader({ client }, node, name, namespace) {
  const lease = { resource: leases, namespace, name };
  if (!(await client.get(lease))) await client.create(leases, { metadata: { namespace, name } });
  const hold = (holderIdentity) =>
    client.patch(lease, { spec: { holderIdentity, renewTime: new Date().toISOString().replace('Z', '000Z') } });
  const renew = async () => {
    const [container] = (await client.get(mirrorOf(node, name)))?.status.containerStatuses ?? [];
    if (container?.state.running) await hold(`${node.name}_${container.containerID.slice(-12)}`);
  };
  const over = new AbortController();
  await renew();
  const playing = (async () => {
    while (!over.signal.aborted) await setTimeout(1000).then(renew);
  })();
  return async () => {
    over.abort();
    await playing;
    await hold('');
  };
}
