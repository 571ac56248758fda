import { spawn, type ChildProcess } from 'node:child_process';

/**
 * Each line of its input lists the live process groups. The input ends when the parent dies, however that happens.
 * It is a script, and no module, so that it runs whether or not the lab has been compiled.
 */
const SCRIPT = `
# Whoever signals a whole tree of processes signals the parent too, and its end is what counts.
trap '' INT TERM HUP
groups=
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
# A process that is still dying could write a file after the folder has gone.
[ -z "$groups" ] || sleep 0.2
rm -rf -- "$1" || { chmod -R u+rwx -- "$1"; rm -rf -- "$1"; }
`;

/** A process that outlives this one just long enough to kill its process groups and remove its folder. */
export class Watchdog {
  private readonly process: ChildProcess;
  private readonly gone: Promise<unknown>;

  constructor(folder: string) {
    this.process = spawn('/bin/sh', ['-c', SCRIPT, 'lab-watchdog', folder], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    });
    this.process.stdin?.on('error', () => undefined);
    this.gone = new Promise((resolve) => this.process.on('exit', resolve).on('error', resolve));
  }

  watch(groups: number[]): void {
    this.process.stdin?.write(`${groups.join(' ')}\n`);
  }

  /** Has it clear up now. */
  async finish(): Promise<void> {
    this.process.stdin?.end();
    await this.gone;
  }
}
