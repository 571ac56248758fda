import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { pause } from '../../core/base/pause.js';
import { shellWord } from '../../core/base/shell.js';
import { TRAP_GRACE } from '../../core/engine/stopping.js';
import type { Confinement } from './confinement.js';
import { parseReport, preludeFor, type Report } from './prelude.js';

export interface Script {
  file: string;
  /** Without a byte order mark, carriage returns or prompts. */
  source: string;
  /** The file holds just that. */
  isClean: boolean;
}

export interface ShellListener {
  onOutput(text: string): void;
  /** Bash waits until this has resolved. */
  onReport(report: Report): Promise<void>;
}

/** Ends the script's whole process group when descriptor 3 closes, as it does even if we are killed. */
const WRAPPER = `(trap '' TERM; read _ <&3; kill -TERM 0; sleep ${TRAP_GRACE / 1000}; kill -KILL 0) >/dev/null 2>&1 4<&- & exec "$@" 3<&- 2>&1`;
/** A process that has left the group may hold the output open for ever. */
const LAST_OUTPUT = 1000;

/** Bash with the flags of the "#!" line, or undefined for a script in another language. Bash also stands in for sh. */
export function bashFor({ source }: Pick<Script, 'source'>): string[] | undefined {
  const words = interpreterOf(source);
  const at = words.findIndex((word) => /(^|\/)(ba|da)?sh$/.test(word));
  if (at < 0) return undefined;
  return words[at]?.endsWith('bash') ? words : ['bash', ...words.slice(at + 1)];
}

function interpreterOf(source: string): string[] {
  return /^#!(.*)/.exec(source)?.[1]?.trim().split(/\s+/) ?? ['bash'];
}

/** Bash's complaint, such as "line 3: syntax error near unexpected token `done'". With -n, bash runs nothing. */
export function syntaxErrorIn(script: Script): string | undefined {
  if (!bashFor(script)) return undefined;
  const options = { input: script.source, env: { PATH: process.env.PATH }, encoding: 'utf8' } as const;
  const { status, stderr, error } = spawnSync('bash', ['--norc', '-O', 'extglob', '-n'], options);
  if (status === 0) return undefined;
  return /line \d+: .*/.exec(stderr)?.[0] ?? `bash could not check it (${error?.message ?? stderr.trim()})`;
}

/** A script that is running, in a process group of its own. */
export class Shell {
  /** The exit code. Whatever the script has left running is ended too. */
  readonly exited: Promise<number>;
  /** The file that is run, as the interpreter's errors name it. */
  readonly path: string;
  private readonly child: ChildProcess;
  private readonly mark = `\u001d${randomBytes(8).toString('hex')}`;
  private unread = '';
  private handling = Promise.resolve();
  private lastCommand = '';
  private isStopped = false;

  constructor(
    script: Script,
    confinement: Confinement,
    folder: string,
    private readonly listener: ShellListener,
  ) {
    this.path = script.isClean ? script.file : join(folder, basename(script.file));
    if (!script.isClean) writeFileSync(this.path, script.source);
    const prelude = join(folder, 'prelude');
    writeFileSync(prelude, preludeFor(this.path, this.mark));
    const bash = bashFor(script);
    const { env } = confinement;
    // The script may look for its manifests beside $0.
    const command = bash
      ? [
          ...bash,
          '-c',
          `. ${shellWord(env.BASH_ENV ?? '')}; . ${shellWord(prelude)}; . "$__ocp_script"; :`,
          script.file,
        ]
      : [...interpreterOf(script.source), this.path];
    this.child = spawn('/bin/sh', ['-c', WRAPPER, 'sh', ...command], {
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore', 'pipe', 'pipe'],
    });
    this.child.stdio[4]?.on('error', () => undefined);
    this.child.stdout?.setEncoding('utf8').on('data', (text: string) => this.read(text));
    this.exited = this.untilExit();
  }

  /** Sends SIGTERM, so that the script's `trap` runs. Bash takes no further step of the script. */
  stop(): void {
    if (this.isStopped) return;
    this.isStopped = true;
    this.signal('SIGTERM');
  }

  kill(): void {
    this.signal('SIGKILL');
  }

  private signal(name: NodeJS.Signals): void {
    const { pid, stdio } = this.child;
    try {
      // While the wrapper holds its descriptor, the group's id cannot have been given to another.
      if (pid !== undefined && !stdio[3]?.destroyed) process.kill(-pid, name);
    } catch {
      // It has ended by itself.
    }
  }

  private async untilExit(): Promise<number> {
    const { child } = this;
    const closed = new AbortController();
    child.stdout?.on('close', () => closed.abort());
    const [code] = (await once(child, 'exit')) as [number | null];
    this.signal('SIGTERM');
    await pause(LAST_OUTPUT, closed.signal);
    this.kill();
    for (const stream of child.stdio) stream?.destroy();
    await this.handling;
    this.listener.onOutput(this.unread);
    return code ?? 128;
  }

  private read(text: string): void {
    const [first = '', ...records] = (this.unread + text).split(this.mark);
    const pieces = [{ record: undefined as string | undefined, output: first }];
    this.unread = '';
    for (const [index, piece] of records.entries()) {
      const end = piece.indexOf('\0');
      if (end >= 0) pieces.push({ record: piece.slice(0, end), output: piece.slice(end + 1) });
      else if (index === records.length - 1) this.unread = this.mark + piece;
    }
    // The next chunk may hold the rest of a mark.
    const last = pieces.at(-1) as { output: string };
    const cut = last.output.lastIndexOf(this.mark.charAt(0));
    if (this.unread === '' && cut >= 0 && this.mark.startsWith(last.output.slice(cut)))
      [last.output, this.unread] = [last.output.slice(0, cut), last.output.slice(cut)];
    for (const { record, output } of pieces) {
      this.handling = this.handling.then(async () => {
        if (record !== undefined) await this.acknowledge(parseReport(record));
        if (output) this.listener.onOutput(output);
      });
    }
  }

  private async acknowledge(report: Report): Promise<void> {
    const isOwnCommand = report.kind === 'command' && report.subshell === 0;
    const wasStopped = this.isStopped;
    if (!wasStopped) await this.listener.onReport(report);
    // Within a trap, bash keeps reporting the command that was interrupted. Any other is the script going on.
    const isGoingOn = wasStopped ? isOwnCommand && report.text !== this.lastCommand : this.isStopped;
    if (isOwnCommand && !wasStopped) this.lastCommand = report.text;
    (this.child.stdio[4] as Duplex).write(isGoingOn ? 'x' : '.');
  }
}
