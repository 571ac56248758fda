import { expect, forEachOperator } from '../../helpers/index.js';

forEachOperator(
  'cluster-operator-delete',
  {
    title: 'the ClusterOperator returns, with its conditions and its version',
    expected: '150s',
    target: ({ hasClusterOperator }) => hasClusterOperator,
  },
  async ({ disrupt, operator }) => {
    await disrupt.delete(operator.clusterOperator);

    // The cluster-version operator recreates it empty, so it has healed only once it holds the operator's report.
    await expect(operator.clusterOperator).toHeal({ within: 'clusterVersionPass' });
    await expect(operator).toGoQuiet();
  },
);
