import { spawn, type ChildProcess } from 'node:child_process';
import { Server, Socket } from 'node:net';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';

const LAST_LINES = 12;

export interface ChildOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  online?: ((line: string) => void) | undefined;
  /** Gives it Node's message channel, over which it may hand over servers that it has opened. */
  onserver?: ((server: Server) => void) | undefined;
  /** The same for connections. */
  onsocket?: ((socket: Socket) => void) | undefined;
}

/** A program in a process group of its own, which a terminal's Ctrl-C does not reach. */
export class Child {
  /** Resolves with the exit code; as in a shell, that is above 128 after a signal. */
  readonly exited: Promise<number>;
  private readonly process: ChildProcess;
  private readonly tail: string[] = [];
  private ending: string | undefined;

  constructor(
    private readonly binary: string,
    args: string[],
    { cwd, env, online, onserver, onsocket }: ChildOptions,
  ) {
    const channel = onserver || onsocket ? (['ipc'] as const) : [];
    this.process = spawn(binary, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe', ...channel] });
    this.process.on('message', (_, handle) => handle instanceof Server && onserver?.(handle));
    this.process.on('message', (_, handle) => handle instanceof Socket && onsocket?.(handle));
    for (const input of [this.process.stdout, this.process.stderr]) {
      if (!input) continue;
      createInterface({ input }).on('line', (line) => {
        if (this.tail.push(line.slice(0, 500)) > LAST_LINES) this.tail.shift();
        online?.(line);
      });
    }
    // Whatever it started would keep its output open.
    this.process.on('exit', () => this.signal('SIGKILL'));
    this.exited = new Promise((resolve) => {
      this.process.on('error', (error) => {
        this.ending ??= `could not be run (${error.message})`;
        resolve(127);
      });
      this.process.on('close', (code, signal) => {
        this.ending ??= signal ? `was ended by ${signal}` : `exited with code ${code}`;
        resolve(code ?? 137);
      });
    });
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  get running(): boolean {
    return this.ending === undefined;
  }

  get lostItsPort(): boolean {
    return this.tail.some((line) => line.includes('address already in use'));
  }

  /** What became of it, with its last output. */
  describe(fate = this.ending ?? 'is still running'): string {
    const output = this.tail.map((line) => `\n  ${line}`).join('');
    return `${basename(this.binary)} ${fate}${output && `. Its last output:${output}`}`;
  }

  /** With `grace`, it gets that many milliseconds to end by itself. */
  async kill(grace = 0): Promise<void> {
    if (!this.running) return;
    if (grace > 0) this.signal('SIGTERM');
    const timer = setTimeout(() => this.signal('SIGKILL'), grace);
    await this.exited;
    clearTimeout(timer);
  }

  private signal(name: NodeJS.Signals): void {
    try {
      if (this.pid !== undefined) process.kill(-this.pid, name);
    } catch {
      // The group is empty already.
    }
  }
}
