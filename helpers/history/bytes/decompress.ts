import { createRequire } from 'node:module';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { LIMITS, LimitError, MIB } from '../limits.js';

/** Each gives its output piece by piece, as it is asked for, so that a small file cannot fill the memory. */
type Decompressor = (chunks: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;

export const CHUNK = 256 * 1024;

const bufferOf = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

async function* gunzip(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const stream = pipeline(chunks, createGunzip({ chunkSize: CHUNK }), () => undefined);
  try {
    yield* stream;
  } catch (error) {
    // A broken stream still holds what it had unpacked.
    const rest = stream.read() as Buffer | null;
    if (rest) yield rest;
    throw error;
  }
}

async function* unxz(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  // The library decodes one stream at a time, so an xz inside an xz would wait for ever. Each gets its own copy.
  const require = createRequire(import.meta.url);
  delete require.cache[require.resolve('xz-decompress')];
  const { XzReadableStream } = require('xz-decompress') as typeof import('xz-decompress');
  const iterator = chunks[Symbol.asyncIterator]();
  const input = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  for await (const bytes of Readable.from(new XzReadableStream(input))) yield bufferOf(bytes as Uint8Array);
}

/** Four bytes of zstd can stand for 128 KiB, and the decoder gives all that it can at once. */
const ZSTD_STEP = 2048;

async function* unzstd(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const { Decompress } = await import('fzstd');
  const blocks: Buffer[] = [];
  const decoder = new Decompress((block) => {
    // The decoder would accept a window of 2 GiB, and has no option for a limit.
    if (((decoder as unknown as { s?: { e?: number } }).s?.e ?? 0) > LIMITS.window)
      throw new LimitError(`its zstd window is larger than the limit of ${LIMITS.window / MIB} MiB`);
    blocks.push(Buffer.from(block));
  });
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += ZSTD_STEP) {
      decoder.push(chunk.subarray(at, at + ZSTD_STEP));
      yield* blocks.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* blocks;
}

interface Bits {
  bytesRead: number;
}

interface Bzip2 {
  /** The size of a block, in units of 100,000 bytes. */
  header(bits: Bits): number;
  /** Decodes one block, and returns the checksum so far, or null at the end of a stream. */
  decompress(bits: Bits, onByte: (byte: number) => void, work: Int32Array, size: number, sum: number): number | null;
}

/** No compressed block is longer. */
const BZIP2_BLOCK = MIB;

/** The library's own stream decodes all the blocks that it holds at once, so we take them one by one. */
async function* bunzip2(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const require = createRequire(import.meta.url);
  const bzip2 = require('unbzip2-stream/lib/bzip2.js') as Bzip2;
  const bitsOf = require('unbzip2-stream/lib/bit_iterator.js') as (next: () => Buffer) => Bits;
  const queue: Buffer[] = [];
  let received = 0;
  let bits: Bits | undefined;
  let work = new Int32Array();
  let sum: number | null = null;

  function nextChunk(): Buffer {
    const chunk = queue.shift();
    if (!chunk) throw new Error('unexpected end of file');
    return chunk;
  }

  function* decodeLeaving(reserve: number): Iterable<Buffer> {
    bits ??= bitsOf(nextChunk);
    while (received - bits.bytesRead > reserve) {
      if (sum === null) work = new Int32Array(100_000 * bzip2.header(bits));
      const pieces = [Buffer.allocUnsafe(CHUNK)];
      let piece = pieces[0] as Buffer;
      let filled = 0;
      const onByte = (byte: number) => {
        if (filled === CHUNK) {
          pieces.push((piece = Buffer.allocUnsafe(CHUNK)));
          filled = 0;
        }
        piece[filled++] = byte;
      };
      sum = bzip2.decompress(bits, onByte, work, work.length, sum ?? 0);
      yield* pieces.slice(0, -1);
      yield piece.subarray(0, filled);
    }
  }

  for await (const chunk of chunks) {
    if (chunk.length === 0) continue;
    queue.push(chunk);
    received += chunk.length;
    yield* decodeLeaving(BZIP2_BLOCK);
  }
  yield* decodeLeaving(0);
  if (sum !== null) throw new Error('unexpected end of file');
}

/** By a file's first bytes, in hex. A zstd file may begin with a frame that is to be skipped. */
const DECOMPRESSORS: [RegExp, Decompressor][] = [
  [/^1f(8b|$)/, gunzip],
  [/^fd377a585a00/, unxz],
  [/^(28b52ffd|5.2a4d18)/, unzstd],
  [/^425a683[1-9]/, bunzip2],
];

export function decompressorFor(head: Buffer): Decompressor | undefined {
  const magic = head.toString('hex', 0, 6);
  return DECOMPRESSORS.find(([pattern]) => pattern.test(magic))?.[1];
}
