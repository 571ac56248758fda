import { expect, forEachOperator } from '../../helpers/index.js';

forEachOperator(
  'operator-scale-to-zero',
  {
    title: 'the operator is started again after it was scaled to zero',
    expected: '4m',
    target: ({ isRestoredByRelease, webhook }) => isRestoredByRelease && { webhook },
    irreversible: ({ webhook }) => webhook && `The webhook ${webhook} is down meanwhile, so some writes are refused.`,
  },
  async ({ cluster, disrupt, operator }) => {
    await cluster.requireClusterVersionOperator(operator.home);

    await disrupt.patch(operator.ownDeployment, { spec: { replicas: 0 } }, { title: 'Scale the operator to zero' });

    await expect(operator.ownDeployment).toHeal({ by: cluster.operator('cluster-version') });
    await expect(operator).toLeadFromNewPod();
    await expect(operator).toGoQuiet();
  },
);
