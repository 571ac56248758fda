import { isDeepStrictEqual } from 'node:util';
import { playedOperator } from './played-operator.js';

/**
 * A played operator that keeps `objects`, a list of [resource, object]. `keeper.repair` gets the object as it is (or
 * undefined) and as it is wanted, and returns what to write, if anything. The default mends all drift.
 */
export function keeper(name, objects, options) {
  const asItself = { query: { fieldManager: `${name}-operator` } };
  const mend = (now, wanted) => (now && holds(now, wanted) ? undefined : wanted);
  const played = playedOperator(
    name,
    async ({ client, namespace }, run) => {
      for (const [resource, wanted] of objects) {
        const metadata = { ...wanted.metadata, namespace };
        const now = await client.get({ resource, ...metadata });
        const next = await played.repair(now, wanted, run);
        if (next && !now)
          await client.create(resource, { ...next, metadata: { ...next.metadata, namespace } }, asItself);
        else if (next)
          await client.replace(
            resource,
            { ...next, metadata: { ...next.metadata, namespace, resourceVersion: now.metadata.resourceVersion } },
            asItself,
          );
      }
      await played.afterSync?.(run);
    },
    options,
  );
  return Object.assign(played, { mend, repair: mend });
}

/** Whether `now` has all that is wanted. The server adds its defaults. */
export function holds(now, wanted) {
  if (typeof wanted !== 'object') return isDeepStrictEqual(now, wanted);
  if (Array.isArray(wanted) && now?.length !== wanted.length) return false;
  return Object.entries(wanted).every(([key, value]) => holds(now?.[key], value));
}
