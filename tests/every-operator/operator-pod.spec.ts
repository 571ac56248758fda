import { expect, forEachOperator } from '../../helpers/index.js';

forEachOperator(
  'operator-pod-delete',
  {
    title: 'a new pod of the operator takes up its work',
    expected: '150s',
    // With neither a Lease nor a ClusterOperator, nothing would show that the new pod works.
    target: ({ hasLease, hasClusterOperator, webhook }) => (hasLease || hasClusterOperator) && { hasLease, webhook },
    irreversible: ({ webhook }) => webhook && `The webhook ${webhook} is down meanwhile, so some writes are refused.`,
  },
  async ({ disrupt, operator, target }) => {
    await disrupt.restart(operator);
    await expect(operator).toLeadFromNewPod();

    if (!target.hasLease) {
      await disrupt.delete(operator.clusterOperator, {
        departure: 'This operator holds no Lease, so only a repair can show that its new pod is at work.',
      });
      await expect(operator.clusterOperator).toHeal({ within: 'clusterVersionPass' });
    }

    await expect(operator).toGoQuiet();
  },
);
