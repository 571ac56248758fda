import { expect, scenario, type Cluster, type Condition, type KubeObject } from '../../helpers/index.js';

interface ApiService extends KubeObject {
  spec?: { caBundle?: string };
  status?: { conditions?: Condition[] };
}

const imageApi = (cluster: Cluster) =>
  cluster.object<ApiService>({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    name: 'v1.image.openshift.io',
  });

const isAvailable = ({ status }: ApiService) =>
  status?.conditions?.some((condition) => condition.type === 'Available' && condition.status === 'True') === true;

scenario(
  'openshift-api-survives-pod',
  {
    title: "OpenShift's API stays available while one of its servers is replaced",
    suite: 'operators',
    disturbs: ['openshift-apiserver'],
    allow: { conditions: ['APIServerDeploymentDegraded'] },
    expected: '4m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.openshiftApiServer;
    const [api] = await cluster.existing(imageApi(cluster));
    const { spec } = (await operator.deployment('apiserver').read()) ?? {};
    cluster.notApplicableIf((spec?.replicas ?? 0) < 2, 'This cluster has only one openshift-apiserver.');
    const pod = await operator.pods.pick(({ metadata }) => metadata.labels?.apiserver === 'true');

    await expect(api).always('to be available', isAvailable, {
      for: 'stillness',
      during: async () => {
        await disrupt.delete(pod);
        await expect(pod).toHeal({ within: 'podStart' });
      },
    });
    await expect(operator).toGoQuiet();
  },
);

scenario(
  'api-service-delete',
  {
    title: 'a deleted APIService returns, with its CA, and is available',
    suite: 'operators',
    disturbs: ['openshift-apiserver'],
    irreversible: 'The API of images is down meanwhile.',
    expected: '3m',
  },
  async ({ cluster, disrupt }) => {
    const [api] = await cluster.existing(imageApi(cluster));

    await disrupt.delete(api);

    await expect(api).toHeal({ by: cluster.openshiftApiServer });
    await expect(api).eventually('to have its CA, and be available', (now) => !!now.spec?.caBundle && isAvailable(now));
    await expect(cluster.openshiftApiServer).toGoQuiet();
  },
);
