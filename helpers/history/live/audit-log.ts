import { createReadStream, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Client } from '../../kube/client.js';
import { deployments } from '../../kube/resources.js';
import type { Operator } from '../../openshift/operators/operator.js';

/** One request, as the API server of a lab logs it. */
export interface AuditEvent {
  verb?: string;
  user?: { username?: string };
  userAgent?: string;
  objectRef?: { apiGroup?: string; resource?: string; namespace?: string; name?: string; subresource?: string };
  responseStatus?: { code?: number };
}

/** The user as whom an operator's pods make their requests. */
export async function userOf(client: Client, { home, deployment = '' }: Operator): Promise<string> {
  const running = await client.get({ resource: deployments, namespace: home, name: deployment });
  return `system:serviceaccount:${home}:${running?.spec?.template.spec?.serviceAccountName ?? 'default'}`;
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
