import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { groupOf, type Ref } from '../../kube/resources.js';

interface AuditEvent {
  verb?: string;
  user?: { username?: string };
  objectRef?: { apiGroup?: string; resource?: string; namespace?: string; name?: string; subresource?: string };
  responseStatus?: { code?: number };
}

function parse(line: string): AuditEvent {
  try {
    return JSON.parse(line) as AuditEvent;
  } catch {
    // The server is still writing the last line.
    return {};
  }
}

/** What one user has asked of a lab's API server. */
export class Requests {
  private readonly seen = new Set<string>();

  /** A lab on another machine has a log that we cannot read, and then nothing is known. */
  static async of(user: string, auditLog: string | undefined): Promise<Requests> {
    const requests = new Requests();
    if (!auditLog) return requests;
    try {
      for await (const line of createInterface({ input: createReadStream(auditLog) })) {
        const event = line.includes(user) ? parse(line) : {};
        if (event.user?.username === user) requests.add(event);
      }
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).code) throw error;
    }
    return requests;
  }

  /** Whether it has done this to that very object. */
  has(verb: 'create' | 'update' | 'patch' | 'get', { resource, namespace = '', name }: Ref): boolean {
    return this.seen.has([verb, groupOf(resource.apiVersion), resource.plural, namespace, name].join(' '));
  }

  /** Whether it watches all objects of this kind in this namespace, or in none. */
  watches({ resource, namespace = '' }: Ref): boolean {
    return this.seen.has(['watch', groupOf(resource.apiVersion), resource.plural, namespace, ''].join(' '));
  }

  private add({ verb, objectRef = {}, responseStatus }: AuditEvent): void {
    const { apiGroup = '', resource, namespace = '', name = '', subresource } = objectRef;
    if (subresource || (responseStatus?.code ?? 200) >= 300) return;
    // The log puts a Namespace inside itself.
    this.seen.add([verb, apiGroup, resource, resource === 'namespaces' ? '' : namespace, name].join(' '));
  }
}
