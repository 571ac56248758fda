import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { decodeText } from '../base/decode.js';
import { plain } from '../base/text.js';
import { InputError, messageOf } from '../base/errors.js';
import { OUTPUT } from './output.js';
import { RESULTS_FORMAT, resultsSchema, type Results } from './results.js';

const MOST_MB = 256;

/** The results.json in an output folder. Fields that this version does not know are kept. */
export async function readResults(dir: string): Promise<Results> {
  const path = join(dir, OUTPUT.results);
  const refusal = (cause: string) => new InputError(plain(`${path} ${cause}`));
  const unreadable = (error: NodeJS.ErrnoException) => {
    const missing = error.code === 'ENOENT' || error.code === 'ENOTDIR';
    throw refusal(missing ? "does not exist. Name a run's output folder." : `cannot be read: ${error.message}`);
  };
  const stats = await stat(path).catch(unreadable);
  if (!stats.isFile()) throw refusal('cannot be read: it is not a regular file.');
  if (stats.size > MOST_MB * 2 ** 20) throw refusal(`is larger than ${MOST_MB} MB, which no result is.`);
  const content = await readFile(path).catch(unreadable);

  let json: unknown;
  try {
    json = JSON.parse(decodeText(content));
  } catch (error) {
    throw refusal(`is cut short or is not JSON: ${messageOf(error)}`);
  }
  const format = z.object({ format: z.number() }).safeParse(json).data?.format ?? 0;
  if (format > RESULTS_FORMAT) {
    throw refusal(`has format ${format}, which is newer than this version's ${RESULTS_FORMAT}. Upgrade ocp-recovery.`);
  }
  const parsed = resultsSchema.safeParse(json);
  if (parsed.success) return json as Results;
  const [issue] = parsed.error.issues;
  throw refusal(`is not a result of ocp-recovery: ${issue?.path.join('.') || 'its content'}: ${issue?.message}`);
}
