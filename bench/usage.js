import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertExit, isolated, launch } from '../selftest/support/cli.js';
import { ROOT } from '../selftest/support/needs.js';
import { scratch } from '../selftest/support/scratch.js';

export const COMMAND = join(ROOT, 'bin/ocp-recovery.js');

/** Runs a Node.js program to a good end. Its CPU time, unlike its wall time, says little of what else the machine does. */
export async function usageOf(args) {
  const file = join(scratch(), 'usage.json');
  const hook = `import { writeFileSync } from 'node:fs';
    process.on('exit', () => writeFileSync(${JSON.stringify(file)}, JSON.stringify(process.resourceUsage())));`;
  const preload = ['--import', `data:text/javascript,${encodeURIComponent(hook)}`];
  const ended = await launch(process.execPath, [...preload, ...args], { env: isolated() }).done;
  assertExit(ended, 0);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(file, 'utf8'));
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: (maxRSS * 1024) / 1e6, stdout: ended.stdout };
}
