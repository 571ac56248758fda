import { expect, scenario } from '../../helpers/index.js';

scenario(
  'operator-namespace-wipe',
  {
    title: 'the openshift-apiserver operator returns after its namespace is emptied',
    tags: ['openshift-apiserver'],
    bugs: [1825036],
    expected: '10m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.openshiftApiServer;
    const { home } = operator;
    await cluster.requireClusterVersionOperator(home);
    // Releases differ in which of these they have. Secrets with random names need not return.
    const restoredAtOnce = await cluster.existing(
      home.secret('openshift-apiserver-operator-serving-cert'),
      home.configMap('kube-root-ca.crt'),
      home.configMap('openshift-service-ca.crt'),
    );
    const restoredInAPass = await cluster.existing(
      home.configMap('openshift-apiserver-operator-config'),
      home.configMap('trusted-ca-bundle'),
    );

    await disrupt.deleteAll(home.secrets);
    await disrupt.deleteAll(home.configMaps);
    await disrupt.deleteAll(home.pods);

    for (const object of restoredAtOnce) await expect(object).toBeRecreated();
    for (const object of restoredInAPass) await expect(object).toBeRecreated({ within: 'clusterVersionPass' });
    await expect(operator).toLeadFromNewPod();
    await expect(operator).toSettle();
    await expect(cluster).toKeep('no-crash-loop');
  },
);
