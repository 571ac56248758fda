import { expect, scenario } from '../../helpers/index.js';

const onNodes = { suite: 'nodes', nodeFaults: true, expected: '7m' } as const;

scenario(
  'kube-apiserver-stop',
  { ...onNodes, title: 'the API stays available while one of its servers is stopped', disturbs: ['kube-apiserver'] },
  async ({ cluster, disrupt }) => {
    await disrupt.stopStaticPod(await cluster.kubeApiServer.operandPods.pick());

    await expect(cluster).toRecover();
    await expect(cluster).toStayAvailable({ backends: ['kube-api'] });
  },
);

scenario(
  'kubelet-stop',
  {
    ...onNodes,
    title: 'a control-plane node comes back after its kubelet was stopped',
    disturbs: ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'etcd'],
  },
  async ({ cluster, disrupt }) => {
    await disrupt.stopKubelet(await cluster.controlPlaneNodes.pick());

    await expect(cluster).toRecover();
    await expect(cluster).toStayAvailable({ backends: ['kube-api'] });
  },
);
