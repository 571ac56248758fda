import { expect, scenario } from '../../helpers/index.js';

scenario(
  'migrator-delete',
  {
    title: "the migrator's Deployment returns, and a migration then succeeds",
    suite: 'operators',
    disturbs: ['kube-storage-version-migrator'],
    allow: { conditions: ['Available'] },
    expected: '3m',
  },
  async ({ cluster, disrupt }) => {
    const operator = cluster.operator('kube-storage-version-migrator');
    const migrator = operator.deployment('migrator');
    const migration = cluster.object({
      apiVersion: 'migration.k8s.io/v1alpha1',
      kind: 'StorageVersionMigration',
      name: cluster.runId,
    });

    await disrupt.delete(migrator);
    await expect(migrator).toHeal();
    await expect(migrator).toHaveCondition('Available', 'True', { within: 'podStart' });

    // A cluster has few PriorityClasses, and a migration writes each back as it is.
    const resource = { group: 'scheduling.k8s.io', version: 'v1', resource: 'priorityclasses' };
    await disrupt.create(migration, { spec: { resource } });
    await expect(migration).toHaveCondition('Succeeded');
    await expect(operator).toGoQuiet();
  },
);
