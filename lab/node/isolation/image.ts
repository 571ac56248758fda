import { closeSync, existsSync, openSync, readdirSync, readSync, realpathSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { findProgram } from '../../host/executable.js';

/** Where a container sees the host's `/usr`. Its own `/usr` is links into that, with the binary among them. */
export const HOST_USR = '/.host/usr';

/** What a script's first line names, such as the `node` of `#!/usr/bin/env node`. */
function interpreterOf(binary: string): string | undefined {
  const head = Buffer.alloc(256);
  const file = openSync(binary, 'r');
  readSync(file, head);
  closeSync(file);
  const [, program, argument] = /^#! *(\S+)(?: +(?:-S +)?(\S+))?/.exec(head.toString()) ?? [];
  return program && argument && basename(program) === 'env' ? findProgram(argument) : program;
}

const isHostProgram = (name: string) =>
  ['/usr/bin', '/bin', '/usr/sbin'].some((folder) => existsSync(join(folder, name)));

export interface ImageCommand {
  command: string[];
  /** Targets, by the path of each link. */
  links: Record<string, string>;
}

/** What stands for a container image: the host's programs, and one binary of the user's. */
export class BinaryImage {
  /** Host paths, by where each container sees them. All are read-only. */
  readonly mounts: Map<string, string>;
  /** Folders that a container's PATH needs besides the usual. */
  readonly path: string[] = [];
  private readonly bin: string;
  private readonly name: string;
  private readonly names = new Set<string>();

  /** The folder of `binary` becomes the containers' `/usr/bin`. */
  constructor(binary: string, files: Record<string, string> = {}) {
    const bin = (this.bin = dirname(binary));
    this.name = basename(binary);
    this.names.add(this.name);
    this.mounts = new Map([[HOST_USR, '/usr'], ['/usr/bin', bin], ...Object.entries(files)]);
    for (const name of readdirSync('/usr/bin')) {
      if (name !== this.name) symlinkSync(join(HOST_USR, 'bin', name), join(bin, name));
    }
    const interpreter = interpreterOf(binary);
    if (interpreter && existsSync(interpreter)) this.addInterpreter(interpreter);
  }

  /**
   * What to run for a container's command, and where its root needs a link to the binary for that. The command stays as
   * written, since library-go names its finalizers after it. The binary answers to whatever name the pod calls it by, directly or after
   * `exec` in a script, unless the host has a program of that name, such as a shell.
   */
  commandFor([program = this.name, ...rest]: string[], args: string[], workingDir: string): ImageCommand {
    const name = basename(program);
    const script = [...rest, ...args].join('\n');
    for (const [, called = ''] of script.matchAll(/(?:\bexec +(?:\/usr\/bin\/)?|\/usr\/bin\/)(\w[\w.-]*)/g))
      this.answerTo(called);
    this.answerTo(name);
    const path = program.includes('/') ? resolve(workingDir, program) : undefined;
    const needsLink = path && this.names.has(name) && !['/usr/bin', '/bin'].includes(dirname(path));
    return { command: [program, ...rest, ...args], links: needsLink ? { [path]: `/usr/bin/${name}` } : {} };
  }

  private answerTo(name: string): void {
    if (this.names.has(name) || isHostProgram(name)) return;
    symlinkSync(this.name, join(this.bin, name));
    this.names.add(name);
  }

  /** The interpreter may live outside `/usr`, as under a version manager, with its libraries beside its own folder. */
  private addInterpreter(interpreter: string): void {
    this.path.push(dirname(interpreter));
    const real = realpathSync(interpreter);
    for (const path of [interpreter, real, join(real, '../../lib')]) {
      if (!/^\/(usr|bin|sbin|lib)(\/|$)/.test(path) && existsSync(path)) this.mounts.set(path, realpathSync(path));
    }
  }
}
