import { createReadStream, existsSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { pause } from '../../base/pause.js';
import type { Client } from '../../kube/client.js';
import { deployments } from '../../kube/resources.js';
import type { Deployment } from '../../kube/types.js';
import { isLeaderLock } from '../../openshift/names.js';
import type { Operator } from '../../openshift/operators/operator.js';
import type { History } from './history.js';

/** One request, as the API server of a lab logs it. */
export interface AuditEvent {
  verb?: string;
  requestReceivedTimestamp?: string;
  user?: { username?: string };
  userAgent?: string;
  objectRef?: { apiGroup?: string; resource?: string; namespace?: string; name?: string; subresource?: string };
  responseStatus?: { code?: number };
}

function userIn(namespace: string | undefined, deployment: Deployment | undefined): string {
  return `system:serviceaccount:${namespace}:${deployment?.spec?.template.spec?.serviceAccountName ?? 'default'}`;
}

/** The user as whom an operator's pods make their requests. */
async function userOf(client: Client, { home, deployment = '' }: Operator): Promise<string> {
  const running = await client.get({ resource: deployments, namespace: home, name: deployment });
  return userIn(home, running);
}

/** An operator may leave part of its work to a second Deployment of its own image, as service-ca does. */
export async function usersOf(client: Client, operator: Operator): Promise<string[]> {
  const { items } = await client.list({ resource: deployments });
  const imageOf = (each: Deployment | undefined) => each?.spec?.template.spec?.containers[0]?.image;
  const own = items.find(
    ({ metadata }) => metadata.namespace === operator.home && metadata.name === operator.deployment,
  );
  const alike = items.filter((each) => imageOf(each) === imageOf(own));
  return [...new Set([userIn(operator.home, own), ...alike.map((each) => userIn(each.metadata.namespace, each))])];
}

function parse(line: string): AuditEvent {
  try {
    return JSON.parse(line) as AuditEvent;
  } catch {
    // The server was in the middle of this line.
    return {};
  }
}

/** The requests of one user, from a byte of the log on. A lab on another machine has a log that we cannot read. */
export async function* requestsOf(user: string, auditLog: string | undefined, start = 0): AsyncGenerator<AuditEvent> {
  if (!auditLog || !existsSync(auditLog)) return;
  for await (const line of createInterface({ input: createReadStream(auditLog, { start }) })) {
    const event = line.includes(user) ? parse(line) : {};
    if (event.user?.username === user) yield event;
  }
}

const POLL = 1000;
/** An operator makes these whether or not it syncs. */
const UPKEEP = /^(leases|events|tokenreviews|subjectaccessreviews|)$/;

/** Notes in the history when the operator makes requests, until `signal` aborts. It is the one sign of a sync that writes nothing. */
export async function followRequests(
  client: Client,
  history: History,
  operator: Operator,
  auditLog: string,
  signal: AbortSignal,
): Promise<void> {
  const sizeNow = () => statSync(auditLog, { throwIfNoEntry: false })?.size ?? 0;
  let offset = sizeNow();
  const user = await userOf(client, operator);
  while (!signal.aborted) {
    await pause(POLL, signal);
    const start = offset;
    offset = sizeNow();
    let last: string | undefined;
    for await (const { verb, objectRef: { resource = '', name = '' } = {}, requestReceivedTimestamp } of requestsOf(
      user,
      auditLog,
      start,
    ))
      if (verb !== 'watch' && !UPKEEP.test(resource) && !isLeaderLock(name)) last = requestReceivedTimestamp;
    if (last) history.note({ request: { operator: operator.name, at: Date.parse(last) - history.startedAt } });
  }
}
