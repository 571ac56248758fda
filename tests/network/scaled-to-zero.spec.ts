import { expect, scenario } from '../../helpers/index.js';

scenario(
  'operator-scaled-to-zero',
  {
    title: 'the cluster-version operator brings back an operator that was scaled to zero',
    bugs: [2028217],
    disturbs: ['network'],
    expected: '7m',
  },
  async ({ cluster, disrupt }) => {
    const [operator] = await cluster.existing(
      cluster.namespace('openshift-network-operator').deployment('network-operator'),
    );
    await cluster.requireClusterVersionOperator(operator);

    await disrupt.patch(operator, { spec: { replicas: 0 } }, { title: 'Scale the network operator to zero' });

    await expect(operator).eventually('to be scaled up again', ({ spec }) => spec?.replicas !== 0, {
      within: 'clusterVersionPass',
      show: ({ spec }) => `spec.replicas is ${spec?.replicas}`,
    });
    await expect(operator).eventually(
      'to be available',
      ({ metadata, status }) =>
        status?.observedGeneration === metadata.generation && Boolean(status?.availableReplicas),
      { within: 'podStart', show: ({ status }) => `status.availableReplicas is ${status?.availableReplicas ?? 0}` },
    );
  },
);
