import { announcedWrite, announcementIn } from '../../../core/history/announcements.js';
import type { Client } from '../../../core/kube/client.js';
import { ignoring } from '../../../core/kube/errors.js';
import { readLog } from '../../../core/kube/log.js';
import { events } from '../../../core/kube/resources.js';
import type { KubeEvent, Pod } from '../../../core/kube/types.js';
import type { Operator } from '../../../core/openshift/operators/operator.js';

const MOST_LOG_BYTES = 20_000_000;

/** "Created Kind namespace/name" or "Updated ...", for each write that the operator's log or Events tell of. */
export async function announcedBy(
  client: Client,
  operator: Operator,
  ownPods: Pod[],
  signal: AbortSignal,
): Promise<Set<string>> {
  const { home } = operator;
  const logs = ownPods.flatMap(({ metadata, spec }) =>
    (spec?.containers ?? []).map(({ name: container }) => {
      const source = { namespace: metadata.namespace ?? '', pod: metadata.name, container };
      // Without a log there is less evidence. That the checks are then blind is for them to say.
      return readLog(client, source, { query: { limitBytes: MOST_LOG_BYTES }, signal, retryFor: 0 }).catch(() => '');
    }),
  );
  const lines = (await Promise.all(logs)).flatMap((log) => log.split('\n'));
  const listed = home
    ? await client.list({ resource: events, namespace: home }, { signal }).catch(ignoring(403))
    : undefined;
  return announcedIn(lines, listed?.items ?? [], operator);
}

export function announcedIn(logLines: string[], all: KubeEvent[], { home, deployment }: Operator): Set<string> {
  const own = all.filter(
    ({ metadata, involvedObject }) => metadata.namespace === home && involvedObject?.name === deployment,
  );
  const messages = [...logLines.map((line) => announcementIn(line)?.message), ...own.map(({ message }) => message)];
  const writes = messages.flatMap((message) => announcedWrite(message ?? '') ?? []);
  return new Set(writes.map(({ verb, object }) => `${verb} ${object}`));
}
