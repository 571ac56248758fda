import { pipeline, type Transform } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { LIMITS, LimitError, MIB } from '../limits.js';

/** Each gives its output piece by piece, as it is asked for, so that a small file cannot fill the memory. */
type Decompressor = (chunks: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;

export const CHUNK = 256 * 1024;

/**
 * How many bytes are fed in at a time. These decoders give all that they can at once, and 2 KiB can stand for 14 MiB
 * in xz and 64 MiB in zstd.
 */
const STEP = { xz: 8192, zstd: 2048, bzip2: 2048 };

async function* inSteps(chunks: AsyncIterable<Buffer>, step: number): AsyncIterable<Buffer> {
  for await (const chunk of chunks) for (let at = 0; at < chunk.length; at += step) yield chunk.subarray(at, at + step);
}

async function* through(chunks: AsyncIterable<Buffer>, decoder: Transform): AsyncIterable<Buffer> {
  const stream = pipeline(chunks, decoder, () => undefined);
  try {
    yield* stream;
  } catch (error) {
    // A broken stream still holds what it had unpacked.
    const rest = stream.read() as Buffer | null;
    if (rest) yield rest;
    throw error;
  }
}

const gunzip: Decompressor = (chunks) => through(chunks, createGunzip({ chunkSize: CHUNK }));

async function* unxz(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const { default: lzma } = await import('lzma-native');
  const decoder = lzma.createDecompressor({ synchronous: true, bufsize: CHUNK, memlimit: 2 * LIMITS.window });
  yield* through(inSteps(chunks, STEP.xz), decoder);
}

/** By the frame header of RFC 8878. The decoder would accept a window of 2 GiB, and has no option for a limit. */
function zstdWindow(frame: Buffer): number {
  if (frame.length < 13 || frame[0] !== 0x28) return 0;
  const descriptor = frame.readUInt8(4);
  const isSingleSegment = (descriptor & 0x20) !== 0;
  if (!isSingleSegment) return 2 ** (10 + (frame.readUInt8(5) >> 3));
  const sizeField = descriptor >> 6;
  if (sizeField === 3) return Number(frame.readBigUInt64LE(5));
  return sizeField === 2 ? frame.readUInt32LE(5) : 0;
}

async function* unzstd(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const { Decompress } = await import('fzstd');
  const blocks: Buffer[] = [];
  const decoder = new Decompress((block) => void blocks.push(Buffer.from(block)));
  let window: number | undefined;
  for await (const piece of inSteps(chunks, STEP.zstd)) {
    window ??= zstdWindow(piece);
    if (window > LIMITS.window)
      throw new LimitError(`its zstd window is larger than the limit of ${LIMITS.window / MIB} MiB`);
    decoder.push(piece);
    yield* blocks.splice(0);
  }
  decoder.push(new Uint8Array(), true);
  yield* blocks;
}

/** The decoder works within `write` and `end`. It holds back up to 1 MB, and then cannot be paused. */
async function* bunzip2(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const { default: createDecoder } = await import('unbzip2-stream');
  const blocks: Buffer[] = [];
  let held = 0;
  let failure: unknown;
  const decoder = createDecoder();
  decoder.on('error', (error) => (failure ??= error));
  decoder.on('data', (block: Buffer) => {
    held += block.length;
    if (held > LIMITS.burst)
      throw new LimitError(`1 MB of its bzip2 unpacks to more than the limit of ${LIMITS.burst / MIB} MiB`);
    blocks.push(block);
  });
  function* decoded(): Iterable<Buffer> {
    yield* blocks.splice(0);
    held = 0;
    if (failure) throw failure instanceof LimitError ? failure : new Error('its bzip2 data is cut or damaged');
  }
  for await (const piece of inSteps(chunks, STEP.bzip2)) {
    decoder.write(piece);
    yield* decoded();
  }
  decoder.end();
  yield* decoded();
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
