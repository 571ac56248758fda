import { together } from '../api/loop.js';
import { MANAGED_CONFIG } from '../api/names.js';
import { migrations, secret } from '../api/resources.js';
import { condition, isTrue, timestamp } from '../api/values.js';
import { apply } from './apply.js';
import type { SyncContext } from './controller.js';
import { PREFIX, qualified, type EncryptionKey, type GroupResource } from './encryption-keys.js';

const WRITE_KEY = `${PREFIX}/write-key`;
const PROGRESSING = 'EncryptionMigrationControllerProgressing';

export const NOT_MIGRATING = condition(PROGRESSING, false);

export function unmigrated(resources: GroupResource[], key: EncryptionKey): GroupResource[] {
  return resources.filter((one) => !key.migrated.map(qualified).includes(qualified(one)));
}

/** Has the migrator rewrite each resource with `key`, and notes on the key those that are done, one at a time. */
export async function migrate(context: SyncContext, pending: GroupResource[], key: EncryptionKey): Promise<void> {
  const { cluster, status } = context;
  const names = pending.map(({ Group, Resource }) => `${Group || 'core'}/${Resource}`);
  const message = `migrating resources to a new write key: [${names.join(' ')}]`;
  await status.setConditions(condition(PROGRESSING, true, 'Migrating', message));
  const finished: GroupResource[] = [];
  const request = async (one: GroupResource) => {
    const name = `encryption-migration-${one.Group || 'core'}-${one.Resource}`;
    const migration = cluster.get({ resource: migrations, name });
    if (!migration) {
      await cluster.create(migrations, {
        metadata: { name, annotations: { [WRITE_KEY]: String(key.id) } },
        spec: { resource: { group: one.Group, version: 'v1', resource: one.Resource } },
      });
    } else if (migration.metadata.annotations?.[WRITE_KEY] !== String(key.id))
      await cluster.delete(migrations, migration);
    else if (isTrue(migration, 'Succeeded')) finished.push(one);
  };
  await together(pending.map(request));
  if (!finished[0]) return;
  const annotations = {
    [`${PREFIX}/migrated-resources`]: JSON.stringify({ resources: [...key.migrated, finished[0]] }),
    [`${PREFIX}/migrated-timestamp`]: timestamp(),
  };
  const { metadata, data } = key.secret;
  await apply(context, secret(MANAGED_CONFIG, metadata.name), { metadata: { annotations }, data });
}
