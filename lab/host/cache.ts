import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** The only folder that the lab writes under. */
export function cacheFolder(env: NodeJS.ProcessEnv = process.env): string {
  const base = env.XDG_CACHE_HOME;
  return join(base && isAbsolute(base) ? base : join(homedir(), '.cache'), 'ocp-recovery');
}
