import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';

interface AuditEntry {
  auditID: string;
  stage: string;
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
  /** The users who have made a request. */
  readonly users = new Set<string>();
  /** The user who created each namespace. */
  readonly creators = new Map<string, string>();
  private readonly seen = new Set<string>();
  private readonly watches = new Map<string, string>();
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
    this.catchUp();
    return Date.now() - this.latest;
  }

  /** What the operators watch now. Each must watch the same again in a copy of the lab before it has started. */
  openWatches(): string[] {
    this.catchUp();
    return [...new Set(this.watches.values())];
  }

  includes(requests: string[]): boolean {
    this.catchUp();
    return requests.every((request) => this.seen.has(request));
  }

  private catchUp(): void {
    for (const { auditID, stage, user, verb, requestURI, objectRef, responseStatus } of this.newEntries()) {
      const { username = '' } = user;
      if (objectRef?.resource === 'namespaces' && objectRef.name && responseStatus?.code === 201)
        this.creators.set(objectRef.name, username);
      const request = `${username} ${verb} ${requestURI.split('?')[0]}`;
      if (!this.isOperator(username)) continue;
      if (verb === 'watch' && stage === 'ResponseStarted') this.watches.set(auditID, request);
      else this.watches.delete(auditID);
      if (this.seen.has(request)) continue;
      this.seen.add(request);
      this.users.add(username);
      this.latest = Date.now();
    }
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
