import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LAYOUT_VARIABLE, OWNER_VARIABLE } from '../scenario/worker/channel.js';
import type { Definition } from '../scenario/api/definition.js';
import type { Layout } from './layout.js';

export interface Shard {
  index: number;
  total: number;
}

export interface Runner {
  /** Resolves with the end of what it printed. */
  exited: Promise<string>;
  kill(): void;
}

const CLI = createRequire(import.meta.url).resolve('@playwright/test/cli');
const CONFIG = fileURLToPath(new URL('../../playwright.config.js', import.meta.url));
const OUTPUT_KEPT = 1_000_000;

/** In a process group of its own: Playwright dies on SIGTERM and SIGHUP without undoing anything, so signals are ours. */
function start(
  layout: Layout,
  definitions: Definition[],
  shard: Shard | undefined,
  extra: string[],
  address = '',
): Runner {
  const grep = `@id-(${definitions.map(({ id }) => id).join('|')})( |$)`;
  const args = [
    CLI,
    'test',
    '--config',
    CONFIG,
    '--grep',
    grep,
    '--pass-with-no-tests',
    ...(shard ? [`--shard=${shard.index}/${shard.total}`] : []),
    ...extra,
  ];
  const env = {
    ...process.env,
    [LAYOUT_VARIABLE]: JSON.stringify(layout),
    [OWNER_VARIABLE]: address,
    TMPDIR: layout.scratch,
    PWTEST_CACHE_DIR: join(layout.scratch, 'cache'),
    // The built-in specs are compiled. Playwright's TypeScript loader would cost its runner and each worker a second.
    ...(layout.folders.length === 0 && { PW_DISABLE_TS_ESM: '1' }),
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

export function runScenarios(
  layout: Layout,
  definitions: Definition[],
  shard: Shard | undefined,
  address: string,
): Runner {
  return start(layout, definitions, shard, [], address);
}

/** Asks Playwright which of the scenarios fall to a shard. */
export async function scenariosOfShard(layout: Layout, definitions: Definition[], shard: Shard): Promise<Definition[]> {
  const listing = await start(layout, definitions, shard, ['--list', '--reporter=list']).exited;
  if (!/^Total: \d+ test/m.test(listing) || /^Error: /m.test(listing))
    throw new Error(`Playwright could not list the scenarios: ${listing}`);
  return definitions.filter(({ id }) => listing.includes(`› ${id}: `));
}
