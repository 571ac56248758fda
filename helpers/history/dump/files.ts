import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { extract } from 'tar-stream';
import { InputError, messageOf } from '../../base/errors.js';
import { LIMITS, MIB } from '../limits.js';

export interface DumpFile {
  /** Within the dump, with forward slashes. */
  path: string;
  /** For messages. */
  name: string;
  size: number;
  open(): Readable;
}

/** Links are not followed, so a dump cannot lead the reader out of itself. */
export async function* filesInFolder(root: string, within: string[] = []): AsyncGenerator<DumpFile> {
  const folder = join(root, ...within);
  if (within.length > LIMITS.nesting)
    throw new InputError(`${folder}: nested deeper than the limit of ${LIMITS.nesting} folders.`);
  const entries = await readdir(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const name = join(folder, entry.name);
    if (entry.isDirectory()) yield* filesInFolder(root, [...within, entry.name]);
    else if (entry.isFile())
      yield {
        path: [...within, entry.name].join('/'),
        name,
        size: (await stat(name)).size,
        open: () => createReadStream(name),
      };
  }
}

/** Entries are read as they stream by. None is ever written to disk, so their names can do no harm. */
export async function* filesInArchive(archive: string, unpacked: Readable): AsyncGenerator<DumpFile> {
  const entries = extract();
  pipeline(unpacked, entries, () => undefined);
  let total = 0;
  let last = 'its start';
  try {
    for await (const entry of entries) {
      const { name: path, type, size } = entry.header;
      last = path;
      total += size;
      if (total > LIMITS.archive)
        throw new InputError(`${archive}: unpacks to more than the limit of ${LIMITS.archive / MIB / 1024} GiB.`);
      entry.on('error', () => undefined);
      if (type === 'file')
        yield {
          path: path.replace(/^(\.\/)+/, ''),
          name: `${archive}: ${path}`,
          size,
          open: () => Readable.from(entry),
        };
      entry.resume();
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${archive}: truncated or unreadable at ${last} (${messageOf(error)}).`);
  } finally {
    unpacked.destroy();
  }
}
