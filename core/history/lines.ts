import { decoderFor } from '../base/decode.js';
import { InputError, messageOf } from '../base/errors.js';
import { BudgetError, LIMITS, MIB } from './limits.js';

/** A return at the very end may be the first half of a pair. */
const ANY_LINE_END = /\r\n|\r(?!$)|\n/;

/** Hands over each line of a stream with its number. Whatever goes wrong names the file and the line. */
export async function eachLine(
  name: string,
  chunks: AsyncIterable<Buffer>,
  online: (line: string, number: number) => void,
): Promise<void> {
  let decode: ReturnType<typeof decoderFor> | undefined;
  let number = 0;
  let rest = '';
  try {
    for await (const chunk of chunks) {
      decode ??= decoderFor(chunk);
      const text = decode(chunk);
      const hasReturns = text.includes('\r') || rest.endsWith('\r');
      const lines = hasReturns ? (rest + text).split(ANY_LINE_END) : text.split('\n');
      if (!hasReturns) lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      for (const line of lines) online(line, ++number);
      if (rest.length > LIMITS.line)
        throw new InputError(`${name}, line ${number + 1}: longer than the limit of ${LIMITS.line / MIB} MiB.`);
      if (number > LIMITS.lines) throw new InputError(`${name}: more than the limit of ${LIMITS.lines} lines.`);
    }
  } catch (error) {
    if (error instanceof InputError || error instanceof BudgetError) throw error;
    throw new InputError(`${name}, line ${number + 1}: truncated or unreadable (${messageOf(error)}).`);
  }
  if (rest) online(rest, ++number);
}
