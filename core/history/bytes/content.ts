import { LIMITS, LimitError, MIB, type Budget } from '../limits.js';
import { decompressorFor } from './decompress.js';

/** Enough to tell what a file is, after a screenful of errors. */
const HEAD = 32 * 1024;

/** A file's bytes, which can be read once. Nothing is opened twice, so a pipe is as good as a file. */
export interface UnpackedContent {
  /** The first bytes. `chunks` gives them again. */
  head: Buffer;
  chunks: AsyncIterable<Buffer>;
  wasCompressed: boolean;
  /** The error that cut `head` short. `chunks` throws it too. */
  failure?: unknown;
  close(): Promise<void>;
}

/** An error in the first bytes is kept for whoever reads on, since the file may turn out to be of no concern. */
async function peek(source: AsyncIterable<Buffer>, wasCompressed: boolean): Promise<UnpackedContent> {
  const iterator = source[Symbol.asyncIterator]();
  const first: Buffer[] = [];
  let size = 0;
  let failure: unknown;
  try {
    while (size < HEAD) {
      const { done, value } = await iterator.next();
      if (done) break;
      first.push(value);
      size += value.length;
    }
  } catch (error) {
    failure = error;
  }
  async function* chunks() {
    yield* first;
    if (failure) throw failure;
    for (let step = await iterator.next(); !step.done; step = await iterator.next()) yield step.value;
  }
  async function close() {
    await iterator.return?.().catch(() => undefined);
  }
  return { head: Buffer.concat(first, Math.min(size, HEAD)), chunks: chunks(), wasCompressed, failure, close };
}

/** Takes off every layer of compression. It goes by content, since downloads often lose or keep the wrong extension. */
export async function contentOf(source: AsyncIterable<Buffer>, budget: Budget): Promise<UnpackedContent> {
  let content = await peek(source, false);
  for (let layers = 0; ; layers++) {
    const decompress = decompressorFor(content.head);
    if (!decompress) return content;
    const outer = content;
    if (layers === LIMITS.layers) {
      await outer.close();
      throw new LimitError(`compressed more often than the limit of ${LIMITS.layers} times`);
    }
    const inner = await peek(budget.metered(decompress(outer.chunks)), true);
    content = { ...inner, close: () => inner.close().then(() => outer.close()) };
  }
}

/** All of a file, or what came before the `error` that ended it. */
export async function bytesOf(
  chunks: AsyncIterable<Buffer>,
  limit: number,
): Promise<{ bytes: Buffer; error?: unknown }> {
  const read: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > limit) throw new LimitError(`larger than the limit of ${limit / MIB} MiB`);
      read.push(chunk);
    }
  } catch (error) {
    if (error instanceof LimitError) throw error;
    return { bytes: Buffer.concat(read), error };
  }
  return { bytes: Buffer.concat(read) };
}
