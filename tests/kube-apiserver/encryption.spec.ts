import { expect, scenario } from '../../helpers/index.js';

scenario(
  'encryption-under-debug',
  {
    title: 'encryption is first enabled, and completes, while the operators log at Debug',
    tags: ['kube-apiserver', 'openshift-apiserver'],
    bugs: ['RHBA-2020:0062'],
    irreversible: 'The cluster stays encrypted. Turning that off does not bring back the never-encrypted state.',
    expected: '50m',
    limit: 'encryptionScenario',
  },
  async ({ cluster, disrupt }) => {
    const operators = [cluster.kubeApiServer, cluster.openshiftApiServer];
    cluster.notApplicableIf(
      await cluster.wasEverEncrypted(),
      'This cluster has been encrypted before, and only a first enablement can show the bug.',
    );

    for (const operator of operators) await disrupt.setLogLevel(operator, 'Debug');
    await disrupt.patch(
      cluster.apiServerConfig,
      { spec: { encryption: { type: 'aescbc' } } },
      { title: 'Enable aescbc encryption', irreversible: true },
    );
    for (const operator of operators) await expect(operator).toCutEncryptionRevision();

    // Only now: leaving Debug any earlier would end the very stall that we look for.
    for (const operator of operators) {
      await disrupt.setLogLevel(operator, '');
      await disrupt.setLogLevel(operator, 'Debug', {
        departure: 'The report leaves the level at "". Going back keeps the rest under Debug.',
      });
    }

    for (const operator of operators) await expect(operator).toFinishEncrypting();
    for (const operator of operators) await expect(operator).toSettle();
    await expect(cluster).toKeep('encryption-progresses', 'rollout-progresses');
  },
);

// A rotation completes on the unfixed operator too, so this verifies no fix of the bug above.
scenario(
  'encryption-key-rotation',
  {
    title: 'a forced key rotation completes while the operators log at Debug',
    tags: ['kube-apiserver', 'openshift-apiserver'],
    irreversible: 'The stored data is rewritten with a new key, and the key Secrets stay.',
    expected: '50m',
    limit: 'encryptionScenario',
  },
  async ({ cluster, disrupt }) => {
    const operators = [cluster.kubeApiServer, cluster.openshiftApiServer];
    cluster.notApplicableIf(
      await cluster.encryptsWithKms(),
      'This cluster is encrypted with KMS, whose key cannot be forced to rotate.',
    );
    cluster.notApplicableIf(
      !(await cluster.isEncrypted()),
      'This cluster is not encrypted, so it has no key to rotate.',
    );

    for (const operator of operators) {
      await disrupt.setLogLevel(operator, 'Debug');
      await disrupt.patch(
        operator.config,
        { spec: { unsupportedConfigOverrides: { encryption: { reason: cluster.runId } } } },
        { title: `Force a new key for ${operator.name}` },
      );
    }

    for (const operator of operators) await expect(operator).toCreateEncryptionKey();
    for (const operator of operators) await expect(operator).toFinishEncrypting();
    for (const operator of operators) await expect(operator).toSettle();
    await expect(cluster).toKeep('encryption-progresses', 'rollout-progresses');
  },
);
