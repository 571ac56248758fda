import { expect, scenario, type Pod, type ScenarioBody } from '../../helpers/index.js';

const forceRollout: ScenarioBody = async ({ cluster, disrupt }) => {
  await disrupt.patch(
    cluster.kubeApiServer.config,
    { spec: { forceRedeploymentReason: `${cluster.runId}: ${new Date().toISOString()}` } },
    // Taking the reason back would roll kube-apiserver once more.
    { title: 'Force a rollout of kube-apiserver', irreversible: true },
  );
  await expect(cluster.kubeApiServer).toRollOutNewRevision();
};

const restartsIn = (pods: Pod[] = []) =>
  pods
    .flatMap(({ status }) => status?.containerStatuses ?? [])
    .reduce((sum, { restartCount }) => sum + restartCount, 0);

scenario(
  'kube-apiserver-rollout',
  {
    title: 'two forced rollouts in a row reach every node, and kube-apiserver stays available',
    suite: 'operators',
    disturbs: ['kube-apiserver'],
    irreversible: 'forceRedeploymentReason stays set.',
    expected: '35m',
  },
  async ({ cluster, disrupt }) => {
    cluster.notApplicableIf(cluster.identity.topology === 'SingleReplica', 'On a single node, a rollout is an outage.');

    await forceRollout({ cluster, disrupt });
    await forceRollout({ cluster, disrupt });

    await expect(cluster.kubeApiServer).toSettle();
    await expect(cluster).toKeep('operators-healthy', 'rollout-progresses');
  },
);

scenario(
  'kube-apiserver-single-node-rollout',
  {
    title: 'on a single node, the other operators ride out a rollout of kube-apiserver',
    suite: 'operators',
    disturbs: ['kube-apiserver'],
    irreversible: 'The API is down for a minute or two, and forceRedeploymentReason stays set.',
    expected: '8m',
  },
  async ({ cluster, disrupt }) => {
    cluster.notApplicableIf(cluster.identity.topology !== 'SingleReplica', 'This cluster has more than one node.');

    await forceRollout({ cluster, disrupt });

    for (const { ownPods } of [cluster.controllerManager, cluster.openshiftApiServer])
      await expect(ownPods).always('not to have restarted', (now, before) => restartsIn(now) <= restartsIn(before), {
        for: 'stillness',
      });
    await expect(cluster.kubeApiServer).toSettle();
  },
);
