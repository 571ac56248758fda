import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '../base/errors.js';
import { readRecording, type Consumer } from './recording/reader.js';
import type { Scrubber } from './scrubber.js';

const GZIP = '1f8b';
const XZ = 'fd377a585a00';
const ZIP = '504b0304';
const CHUNK = 256 * 1024;

/** The first bytes of a stream, or as many as it gives before it breaks. */
async function headOf(stream: Readable): Promise<Buffer> {
  let head = Buffer.alloc(0);
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>)
      if ((head = Buffer.concat([head, chunk])).length >= 512) break;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) throw error;
  }
  return head;
}

/** Goes by content, since downloads often lose or keep the wrong extension. */
async function unpackerFor(path: string): Promise<() => Readable> {
  const open = () => createReadStream(path, { highWaterMark: CHUNK });
  const magic = (await headOf(open())).subarray(0, 6).toString('hex');
  if (magic.startsWith(ZIP)) throw new InputError(`${path} is a zip archive. Unpack it, and give the folder.`);
  if (magic.startsWith(GZIP)) return () => pipeline(open(), createGunzip({ chunkSize: CHUNK }), () => undefined);
  if (magic !== XZ) return open;
  const { XzReadableStream } = (await import('xz-decompress')).default;
  return () =>
    Readable.from(new XzReadableStream(Readable.toWeb(open()) as ReadableStream<Uint8Array>), { objectMode: false });
}

async function read(path: string, consumer: Consumer, scrubber: Scrubber): Promise<void> {
  const stats = await stat(path);
  const open = stats.isDirectory() ? undefined : await unpackerFor(path);
  const head = open ? (await headOf(open())).toString('latin1') : '';
  const isArchive = head.startsWith('ustar', 257) || /\.(tar|tgz|txz|tar\.[gx]z)$/.test(path);
  const isRecording = /\.jsonl(\.gz)?$/.test(path) || /^[^\n]{0,40}"startedAt"/.test(head);
  if (open && isRecording && !isArchive) return readRecording(path, open(), consumer);

  const [{ readDump }, { filesInArchive, filesInFolder }] = await Promise.all([
    import('./dump/reader.js'),
    import('./dump/files.js'),
  ]);
  if (!open) return readDump(path, filesInFolder(path), consumer, scrubber);
  if (isArchive) return readDump(path, filesInArchive(path, open()), consumer, scrubber);
  return readDump(path, [{ path: 'list.yaml', name: path, size: stats.size, open }], consumer, scrubber);
}

/** Reads a recording, or a dump in any of its forms, as a history. */
export async function readPath(path: string, consumer: Consumer, scrubber: Scrubber): Promise<void> {
  try {
    await read(path, consumer, scrubber);
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new InputError(
      `Cannot read ${path}: ${code === 'ENOENT' ? 'there is no such file or folder' : messageOf(error)}.`,
    );
  }
}
