import { posix } from 'node:path';
import { pipeline } from 'node:stream';
import { crc32 } from 'node:zlib';
import { extract } from 'tar-stream';
import type { Entry as ZipEntry, ZipFile } from 'yauzl';
import { bytesOf, type UnpackedContent } from '../bytes/content.js';
import { LIMITS, type Budget } from '../limits.js';
import type { DumpFile } from './files.js';

/** Entries are read as they come. None is ever written to disk, so their names can do no harm. */
type ArchiveReader = (archive: DumpFile, content: UnpackedContent, budget: Budget) => AsyncGenerator<DumpFile>;

const TAR_BLOCK = 512;

function fileIn(archive: DumpFile, entryName: string, open: DumpFile['open']): DumpFile {
  const path = posix.join('/', entryName).slice(1);
  return {
    path: posix.join(archive.path, path),
    name: `${archive.name}: ${path}`,
    archives: [...archive.archives, archive.path],
    open,
  };
}

const filesInTar: ArchiveReader = async function* (archive, { chunks }, budget) {
  let received = 0;
  let failure: { error: unknown } | undefined;
  // An error in the input would make the extractor drop the entries that it already holds.
  async function* input() {
    try {
      for await (const chunk of chunks) {
        received += chunk.length;
        yield chunk;
      }
    } catch (error) {
      failure = { error };
    }
  }
  const entries = extract();
  pipeline(input(), entries, () => undefined);
  let end = 0;
  try {
    for await (const entry of entries) {
      budget.countFile();
      const { name, type, size } = entry.header;
      end = entry.offset + TAR_BLOCK + Math.ceil(size / TAR_BLOCK) * TAR_BLOCK;
      entry.on('error', () => undefined);
      const bytes = (async function* () {
        yield* entry as AsyncIterable<Buffer>;
      })();
      // Closing an entry would close the archive, so its reader is given no way to.
      const open = () => ({ [Symbol.asyncIterator]: () => ({ next: () => bytes.next() }) });
      if (type === 'file' || type === 'contiguous-file') yield fileIn(archive, name, open);
      while (!(await bytes.next()).done);
    }
  } catch (error) {
    failure ??= { error };
  }
  if (failure) throw failure.error;
  // Only the empty blocks at its end tell a whole archive from one that was cut between two files.
  if (received < end + TAR_BLOCK) throw new Error('it has no end mark');
};

async function* verified(zip: ZipFile, entry: ZipEntry): AsyncIterable<Buffer> {
  let sum = 0;
  for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
    sum = crc32(chunk, sum);
    yield chunk;
  }
  if (sum !== entry.crc32) throw new Error('its checksum is wrong');
}

async function openZip({ onDisk }: DumpFile, content: UnpackedContent): Promise<ZipFile> {
  const { openPromise, fromBufferPromise } = await import('yauzl');
  // Decoding would also refuse names such as "../a", which are harmless here.
  const options = { autoClose: false, decodeStrings: false };
  if (onDisk !== undefined && !content.wasCompressed) return openPromise(onDisk, options);
  const { bytes, error } = await bytesOf(content.chunks, LIMITS.zip);
  if (error) throw error;
  return fromBufferPromise(bytes, options);
}

const filesInZip: ArchiveReader = async function* (archive, content, budget) {
  const zip = await openZip(archive, content);
  try {
    for await (const entry of zip.eachEntry()) {
      budget.countFile();
      const name = entry.fileNameRaw.toString().replaceAll('\\', '/');
      if (!name.endsWith('/')) yield fileIn(archive, name, () => budget.metered(verified(zip, entry)));
    }
  } finally {
    zip.close();
  }
};

export function archiveReaderFor(head: Buffer): ArchiveReader | undefined {
  if (head.toString('latin1', 257, 262) === 'ustar') return filesInTar;
  return /^504b(0304|0506)/.test(head.toString('hex', 0, 4)) ? filesInZip : undefined;
}
