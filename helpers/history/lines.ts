import { StringDecoder } from 'node:string_decoder';
import { InputError, messageOf } from '../base/errors.js';
import { BudgetError, LIMITS, MIB } from './limits.js';

/** Hands over each line of a stream with its number. Whatever goes wrong names the file and the line. */
export async function eachLine(
  name: string,
  chunks: AsyncIterable<Buffer>,
  online: (line: string, number: number) => void,
): Promise<void> {
  const decoder = new StringDecoder('utf8');
  let number = 0;
  let rest = '';
  try {
    for await (const chunk of chunks) {
      const lines = decoder.write(chunk).split('\n');
      lines[0] = rest + lines[0];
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
