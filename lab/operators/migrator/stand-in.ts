import { ignoring } from '../../../core/kube/errors.js';
import { configMaps, secrets, type Resource } from '../../../core/kube/resources.js';
import type { LabApi } from '../../api/lab-api.js';
import { SyncLoop, together } from '../../api/loop.js';
import { migrations, type Migration } from '../../api/resources.js';
import { condition, isTrue } from '../../api/values.js';

const WRITERS = 4;

/** An unchanged update makes the server store the object again, with its current write key. */
async function rewriteAll({ client, signal }: LabApi, resource: Resource): Promise<void> {
  const { items } = await client.list({ resource }, { signal });
  const write = async () => {
    // After a conflict, somebody else has just written it.
    for (let item = items.pop(); item; item = items.pop())
      await client.replace(resource, item, { signal }).catch(ignoring(404, 409));
  };
  await together(Array.from({ length: WRITERS }, write));
}

async function migrate(cluster: LabApi, migration: Migration): Promise<void> {
  const report = (type: string) =>
    cluster.patch(migrations, migration, { status: { conditions: [condition(type, true)] } });
  const { group, resource: plural } = migration.spec.resource;
  // Of the other resources, such as routes, the lab stores none that is encrypted.
  const resource = [secrets, configMaps].find((one) => !group && one.plural === plural);
  await report('Running');
  if (resource) await rewriteAll(cluster, resource);
  await report('Succeeded');
}

/** The storage version migrator. */
export function runMigrator(cluster: LabApi): Promise<void> {
  const pending = () => cluster.list(migrations).filter((migration) => !isTrue(migration, 'Succeeded'));
  const sync = () => together(pending().map((migration) => migrate(cluster, migration)));
  return new SyncLoop(cluster, sync, (resource) => resource === migrations).run(cluster.signal);
}
