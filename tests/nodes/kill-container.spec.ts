import { expect, scenario } from '../../helpers/index.js';

const onNodes = { suite: 'nodes', nodeFaults: true, expected: '5m' } as const;

for (const name of ['kube-apiserver', 'etcd'])
  scenario(
    `${name}-kill`,
    { ...onNodes, title: `${name} comes back after SIGKILL`, disturbs: [name] },
    async ({ cluster, disrupt }) => {
      await disrupt.killContainer(await cluster.operator(name).operandPods.pick(), name);

      await expect(cluster).toRecover();
      await expect(cluster).toStayAvailable({ backends: ['kube-api'] });
    },
  );

const LEASE_NAMESPACES = { 'kube-controller-manager': 'kube-system', 'kube-scheduler': 'openshift-kube-scheduler' };

for (const [name, namespace] of Object.entries(LEASE_NAMESPACES))
  scenario(
    `${name}-leader-kill`,
    { ...onNodes, title: `a new ${name} leads after the leader gets SIGKILL`, disturbs: [name] },
    async ({ cluster, disrupt }) => {
      const lease = cluster.namespace(namespace).lease(name);
      const killed = (await lease.read())?.spec?.holderIdentity;

      await disrupt.killContainer(await cluster.operator(name).operandHolding(lease), name);

      await expect(lease).eventually(
        'to have a new holder',
        ({ spec }) => Boolean(spec?.holderIdentity) && spec?.holderIdentity !== killed,
        { within: 'leaderTakeover' },
      );
      await expect(cluster).toRecover();
      await expect(cluster).toStayAvailable({ backends: ['kube-api'] });
    },
  );
