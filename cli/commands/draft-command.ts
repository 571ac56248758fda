import { createReadStream } from 'node:fs';
import { decodeText } from '../../core/base/decode.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import type { Terminal } from '../run/terminal.js';
import { draftFrom } from '../script/draft.js';

const MOST_BYTES = 1 << 20;

async function readReport(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (file === '-' ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_BYTES) throw new Error('a report is a text of 1 MB at most.');
  }
  const text = decodeText(Buffer.concat(chunks));
  if (text.includes('\0')) throw new Error('it is not text. Save the report as plain text.');
  return text;
}

export async function draft(file: string, terminal: Terminal): Promise<number> {
  const report = await readReport(file).catch((error: unknown) => {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
  });
  const script = draftFrom(report);
  if (script === undefined)
    throw new InputError('The report has no steps: it holds no oc or kubectl command to make a script from.');
  terminal.say(script);
  return 0;
}
