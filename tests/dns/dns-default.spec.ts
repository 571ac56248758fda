import { expect, scenario } from '../../helpers/index.js';

const common = { suite: 'operators' as const, disturbs: ['dns'], expected: '4m' as const };
// The operator rightly reports the outage that we cause.
const allow = { conditions: ['Available', 'Degraded'] };

scenario(
  'dns-node-selector',
  {
    ...common,
    allow,
    title: "a node selector that was added to DNS's DaemonSet is removed",
    irreversible: 'No node matches the selector, so the cluster has no DNS until it is removed.',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.operator('dns');
    const servers = operator.daemonSet('dns-default');

    await disrupt.patch(servers, {
      spec: { template: { spec: { nodeSelector: { 'ocp-recovery.io/none': 'true' } } } },
    });

    await expect(servers).toHeal();
    await expect(operator).toGoQuiet();
  },
);

scenario(
  'dns-service-delete',
  {
    ...common,
    allow,
    title: "DNS's Service returns at the same address",
    irreversible: 'The cluster has no DNS meanwhile.',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.operator('dns');
    const service = operator.service('dns-default');

    await disrupt.delete(service);

    await expect(service).toHeal();
    // Every pod has that address in its resolv.conf.
    await expect(service).eventually('to have its address', (now, old) => now.spec?.clusterIP === old?.spec?.clusterIP);
    await expect(operator).toGoQuiet();
  },
);
