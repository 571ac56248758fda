import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';

/** Containers may share a folder, and a process id means something only on its own host. */
const PREFIX = `.ocp-recovery-run-${hostname().replace(/\W/g, '').slice(-12)}-`;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function createIn(parent: string): string {
  const scratch = mkdtempSync(join(parent, `${PREFIX}${process.pid}-`));
  for (const name of readdirSync(parent).filter((each) => each.startsWith(PREFIX))) {
    const pid = Number.parseInt(name.slice(PREFIX.length), 10);
    try {
      if (pid > 0 && !isAlive(pid)) rmSync(join(parent, name), { recursive: true, force: true });
    } catch {
      // It is another user's.
    }
  }
  return scratch;
}

/**
 * A private folder for one run, in place of those that killed runs have left. Playwright keeps the specs' source in it,
 * so it lies in `out`, which gets published, only on a machine whose temporary folder cannot be written.
 */
export function createScratch(out: string): string {
  try {
    return createIn(tmpdir());
  } catch {
    return createIn(out);
  }
}
