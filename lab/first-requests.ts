import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';

interface AuditEntry {
  verb: string;
  requestURI: string;
  user: { username?: string };
  objectRef?: { resource?: string; name?: string };
  responseStatus?: { code?: number };
}

/**
 * Tells from the audit log whether operators are still starting. One that starts lists what it watches and visits each
 * of its objects, for many seconds if its client throttles it. After that it only repeats itself.
 */
export class FirstRequests {
  /** Those who have made a request. */
  readonly users = new Set<string>();
  /** The user who created each namespace. */
  readonly creators = new Map<string, string>();
  private readonly seen = new Set<string>();
  private offset: number;
  private latest = Date.now();

  constructor(
    private readonly auditLog: string,
    private readonly isOperator: (user: string) => boolean,
  ) {
    this.offset = statSync(auditLog, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Milliseconds since an operator last made a request that it had not made before. */
  age(): number {
    for (const { user, verb, requestURI, objectRef, responseStatus } of this.newEntries()) {
      const { username = '' } = user;
      if (objectRef?.resource === 'namespaces' && objectRef.name && responseStatus?.code === 201)
        this.creators.set(objectRef.name, username);
      const request = `${username} ${verb} ${requestURI.split('?')[0]}`;
      if (!this.isOperator(username) || this.seen.has(request)) continue;
      this.seen.add(request);
      this.users.add(username);
      this.latest = Date.now();
    }
    return Date.now() - this.latest;
  }

  private newEntries(): AuditEntry[] {
    if (!statSync(this.auditLog, { throwIfNoEntry: false })?.isFile()) return [];
    const file = openSync(this.auditLog, 'r');
    const added = Buffer.alloc(Math.max(0, fstatSync(file).size - this.offset));
    readSync(file, added, { position: this.offset });
    closeSync(file);
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1);
    this.offset += whole.length;
    return whole
      .toString()
      .split('\n')
      .filter((line) => line.startsWith('{"kind":"Event"'))
      .map((line) => JSON.parse(line) as AuditEntry);
  }
}
