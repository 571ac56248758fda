import { closeSync, mkdirSync, mkdtempSync, openSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { InputError, messageOf } from '../../core/base/errors.js';
import { sharedAbort } from '../../core/base/pause.js';
import { cacheFolder } from './cache.js';
import { Child, type ChildOptions } from './child.js';
import { claimPort } from './ports.js';
import { Watchdog } from './watchdog.js';

function makeFolder(cache: string): string {
  try {
    mkdirSync(join(cache, 'labs'), { recursive: true, mode: 0o700 });
    return mkdtempSync(join(cache, 'labs', 'lab-'));
  } catch (error) {
    throw new InputError(`The lab cannot write to ${cache} (${messageOf(error)}). Set XDG_CACHE_HOME to move it.`);
  }
}

/** A private folder, with the processes and ports that go with it. None of them outlives this process. */
export class Sandbox {
  readonly folder: string;
  private readonly closing = sharedAbort();
  /** Aborts when the sandbox begins to close. */
  readonly signal = this.closing.signal;
  private readonly children = new Set<Child>();
  private readonly claims: Server[] = [];
  private readonly watchdog: Watchdog;
  private readonly descriptor: number;
  private closed: Promise<void> | undefined;

  constructor(cache = cacheFolder()) {
    this.folder = makeFolder(cache);
    this.descriptor = openSync(this.folder, 'r');
    this.watchdog = new Watchdog(this.folder);
  }

  /** Returns the file's path. */
  write(name: string, content: string): string {
    this.signal.throwIfAborted();
    const path = join(this.folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  /** For this process only. It goes by way of a descriptor, because the folder's own path may be too long for a socket. */
  socketPath(name: string): string {
    return `/proc/self/fd/${this.descriptor}/${name}`;
  }

  /** The program inherits no variables, so no proxy and no kubeconfig of the user's. */
  spawn(binary: string, args: string[], options: Partial<Omit<ChildOptions, 'cwd'>> = {}): Child {
    this.signal.throwIfAborted();
    const env = { PATH: process.env.PATH, HOME: this.folder, TMPDIR: this.folder, ...options.env };
    const child = new Child(binary, args, { ...options, cwd: this.folder, env });
    this.children.add(child);
    this.tellWatchdog();
    void child.exited.then(() => {
      this.children.delete(child);
      this.tellWatchdog();
    });
    return child;
  }

  /** A free loopback port that no other lab will pick while this sandbox is open. */
  async port(): Promise<number> {
    const { port, claim } = await claimPort();
    if (this.signal.aborted) claim.close();
    this.signal.throwIfAborted();
    this.claims.push(claim);
    return port;
  }

  /** Ends every process but `spared`, and lets no other start. The files stay. */
  async halt(spared?: Child): Promise<void> {
    this.closing.abort(new Error('The lab has been stopped.'));
    await Promise.all([...this.children].filter((child) => child !== spared).map((child) => child.kill()));
  }

  close(): Promise<void> {
    this.closed ??= this.clear();
    return this.closed;
  }

  private async clear(): Promise<void> {
    await this.halt();
    for (const claim of this.claims) claim.close();
    await this.watchdog.finish();
    closeSync(this.descriptor);
    await rm(this.folder, { recursive: true, force: true });
  }

  private tellWatchdog(): void {
    this.watchdog.watch([...this.children].flatMap(({ pid }) => pid ?? []));
  }
}
