import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LAYOUT_VARIABLE, OWNER_VARIABLE } from '../../helpers/worker/channel.js';
import type { Definition } from '../../core/engine/definition.js';
import { PUBLIC_API, type Layout } from './layout.js';

export interface PlaywrightProcess {
  /** Resolves with the end of what it printed. */
  exited: Promise<string>;
  kill(): void;
}

const CLI = createRequire(import.meta.url).resolve('@playwright/test/cli');
const CONFIG = fileURLToPath(new URL('../../playwright.config.js', import.meta.url));
const OUTPUT_KEPT = 1_000_000;

function findsPackage(from: string): boolean {
  try {
    createRequire(join(from, 'spec.js')).resolve('ocp-recovery');
    return true;
  } catch {
    return false;
  }
}

/** After a global install, a spec's import needs a path. This would replace a project's own tsconfig, so it is given only then. */
function pathFlags({ folders, scratch }: Layout): string[] {
  if (folders.every(findsPackage)) return [];
  const file = join(scratch, 'tsconfig.json');
  writeFileSync(file, JSON.stringify({ compilerOptions: { allowJs: true, paths: { 'ocp-recovery': [PUBLIC_API] } } }));
  return ['--tsconfig', file];
}

/** In a process group of its own: Playwright dies on SIGTERM and SIGHUP without undoing anything, so signals are ours. */
export function runScenarios(layout: Layout, definitions: Definition[], address: string): PlaywrightProcess {
  const grep = `@id-(${definitions.map(({ id }) => id.replaceAll('.', '\\.')).join('|')})( |$)`;
  const args = [CLI, 'test', '--config', CONFIG, '--grep', grep, '--pass-with-no-tests', ...pathFlags(layout)];
  const profiles = [...new Set(definitions.flatMap(({ generic }) => generic?.profile ?? []))];
  const env = {
    ...process.env,
    [LAYOUT_VARIABLE]: JSON.stringify({ ...layout, profiles }),
    [OWNER_VARIABLE]: address,
    TMPDIR: layout.scratch,
  };
  const child = spawn(process.execPath, args, { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-OUTPUT_KEPT)));
  const kill = () => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
  };
  child.on('exit', kill);
  const exited = new Promise<string>((resolve) =>
    child.on('close', () => resolve(output)).on('error', (error) => resolve(error.message)),
  );
  return { exited, kill };
}
