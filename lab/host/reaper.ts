// A program of its own: `reaper.js FOLDER`. It reads "+pid" and "-pid" lines. Its input ends when the parent dies,
// however that happens; it then kills the process groups that are left and removes the folder.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';

const folder = process.argv[2];
const groups = new Set<number>();

function kill(group: number): boolean {
  try {
    return process.kill(-group, 'SIGKILL');
  } catch {
    return false;
  }
}

// Whoever signals a whole tree of processes signals the parent too, and its end is what counts.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);

for await (const line of createInterface({ input: process.stdin })) {
  const group = Number(line.slice(1));
  if (line.startsWith('+') && group > 1) groups.add(group);
  else groups.delete(group);
}

// A process that is still dying could write a file after the folder has gone.
if ([...groups].filter(kill).length > 0) await setTimeout(200);
if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
