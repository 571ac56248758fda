import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { CHUNK } from '../bytes/decompress.js';
import { LIMITS, LimitError, type Budget } from '../limits.js';

export interface DumpFile {
  /** Within the dump, with forward slashes. An archive counts as a folder. */
  path: string;
  /** For messages. */
  name: string;
  /** The paths of the archives that it is in, outermost first. */
  archives: string[];
  /** Where it is, if it is a file of its own that can be read out of order. */
  onDisk?: string | undefined;
  open(): AsyncIterable<Buffer>;
}

/** A folder or link that could not be followed. */
export interface UnreadablePath {
  path: string;
  name: string;
  error: unknown;
}

export function openFile(path: string): AsyncIterable<Buffer> {
  return createReadStream(path, { highWaterMark: CHUNK });
}

/** Follows links, but reads no folder twice, and none that the dump itself is in. Devices and pipes are left alone. */
export async function* filesInFolder(root: string, budget: Budget): AsyncGenerator<DumpFile | UnreadablePath> {
  const top = await realpath(root);
  const visited = new Set<string>();

  async function* walk(within: string[]): AsyncGenerator<DumpFile | UnreadablePath> {
    const folder = join(root, ...within);
    const real = await realpath(folder);
    if (visited.has(real) || (within.length > 0 && top.startsWith(join(real, sep)))) return;
    visited.add(real);
    if (within.length > LIMITS.nesting)
      throw new LimitError(`nested deeper than the limit of ${LIMITS.nesting} folders`);
    const entries = await readdir(folder, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      budget.countFile();
      const name = join(folder, entry.name);
      const path = [...within, entry.name].join('/');
      try {
        const target = entry.isSymbolicLink() ? await stat(name) : entry;
        if (target.isDirectory()) yield* walk([...within, entry.name]);
        else if (target.isFile()) yield { path, name, archives: [], onDisk: name, open: () => openFile(name) };
      } catch (error) {
        yield { path, name, error };
      }
    }
  }

  yield* walk([]);
}
