import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { InputError, messageOf } from '../base/errors.js';
import type { OperatorDescription } from '../openshift/operators/operator.js';
import { contentOf } from './bytes/content.js';
import { CHUNK } from './bytes/decompress.js';

import { Budget, LimitError } from './limits.js';
import { isRecording, readRecording, type Consumer, type Omissions } from './recording/reader.js';
import type { Scrubber } from './scrubber.js';

const STANDARD_INPUT = '-';

function nameOf(path: string): string {
  return path === STANDARD_INPUT ? 'Standard input' : path;
}

async function read(
  path: string,
  consumer: Consumer,
  scrubber: Scrubber,
  descriptions: OperatorDescription[],
  budget: Budget,
): Promise<Omissions> {
  const name = nameOf(path);
  const stats = path === STANDARD_INPUT ? undefined : await stat(path);
  if (!stats && process.stdin.isTTY) throw new InputError('"-" stands for standard input, but nothing is piped in.');
  const content = stats?.isDirectory()
    ? undefined
    : await contentOf(stats ? createReadStream(path, { highWaterMark: CHUNK }) : process.stdin, budget);
  try {
    if (content && isRecording(content.head)) return await readRecording(name, content.chunks, consumer);
    const { readDump } = await import('./dump/reader.js');
    const onDisk = stats?.isFile() ? path : undefined;
    return await readDump({ name, content, onDisk }, consumer, scrubber, descriptions, budget);
  } finally {
    await content?.close();
  }
}

/**
 * Reads a recording, or a dump in any of its forms. `consumer` is opened once for each cluster in it. What could not be
 * read is returned, so that the rest can still be judged; only an input that gives nothing at all is an error.
 */
export async function readPath(
  path: string,
  consumer: Consumer,
  scrubber: Scrubber,
  descriptions: OperatorDescription[] = [],
  budget = new Budget(),
): Promise<Omissions> {
  try {
    return await read(path, consumer, scrubber, descriptions, budget);
  } catch (error) {
    if (error instanceof LimitError) throw new InputError(`${nameOf(path)}: ${error.message}.`);
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new InputError(
      `Cannot read ${path}: ${code === 'ENOENT' ? 'there is no such file or folder' : messageOf(error)}.`,
    );
  }
}
