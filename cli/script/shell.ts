import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pause } from '../../core/base/pause.js';
import { shellWord } from '../../core/base/shell.js';
import type { Gateway } from '../../core/gateway/gateway.js';

export interface Script {
  file: string;
  /** Without a byte order mark or carriage returns. */
  source: string;
  /** The file holds just that. */
  isClean: boolean;
}

/** Ends the script's whole process group when descriptor 3 closes, as it does even if we are killed. */
const WRAPPER = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&- 2>&1';
/** A process that has left the group may hold the output open for ever. */
const LAST_OUTPUT = 1000;

/** Lines for bash, after which no profile and no sourced file can point it at another kubeconfig. */
export function pinningOf({ env }: Gateway): string {
  return `export KUBECONFIG=${shellWord(env.KUBECONFIG)} 2>/dev/null\nreadonly KUBECONFIG\n`;
}

/** The run's own variables would let a script past the gateway: the owner hands out the user's credentials. */
export function envFor(gateway: Gateway): NodeJS.ProcessEnv {
  const startup = join(gateway.folder, 'bash-env');
  writeFileSync(startup, pinningOf(gateway));
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(OCP_RECOVERY_(OWNER|LAYOUT)|FORCE_COLOR)$/.test(name),
  );
  return { ...Object.fromEntries(inherited), ...gateway.env, BASH_ENV: startup };
}

function commandOf({ file, source, isClean }: Script, folder: string): string[] {
  const interpreter = /^#!(.*)/.exec(source)?.[1]?.trim().split(/\s+/) ?? ['bash'];
  if (isClean) return [...interpreter, file];
  const copy = join(folder, basename(file));
  writeFileSync(copy, source);
  // The script may look for its manifests beside $0.
  const isShell = interpreter.some((word) => /(^|\/)(ba|da|k)?sh$/.test(word));
  return isShell ? [...interpreter, '-c', 'eval "set --; $(cat "$1")"', file, copy] : [...interpreter, copy];
}

/** Resolves with its exit code, or with undefined if `stop` ended it. Whatever it has left running is ended too. */
export async function runShell(
  script: Script,
  gateway: Gateway,
  stop: AbortSignal,
  onOutput: (text: string) => void,
): Promise<number | undefined> {
  const child = spawn('/bin/sh', ['-c', WRAPPER, 'sh', ...commandOf(script, gateway.folder)], {
    env: envFor(gateway),
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
  });
  const [, output, , lifeline] = child.stdio;
  child.stdout?.setEncoding('utf8').on('data', onOutput);
  const closed = new AbortController();
  output?.on('close', () => closed.abort());
  const end = () => void lifeline?.destroy();
  stop.addEventListener('abort', end);
  if (stop.aborted) end();
  try {
    const [code] = (await once(child, 'exit')) as [number | null];
    return code ?? (stop.aborted ? undefined : 128);
  } finally {
    stop.removeEventListener('abort', end);
    end();
    await pause(LAST_OUTPUT, closed.signal);
    output?.destroy();
  }
}
