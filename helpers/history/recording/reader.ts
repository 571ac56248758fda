import { InputError, messageOf } from '../../base/errors.js';
import { RECORDING_FORMAT, type Entry, type Header } from '../entries.js';
import { eachLine } from '../lines.js';

/** Whoever wants a history: it is opened with the header, and then gets each entry. */
export type Consumer = (header: Header) => (entry: Entry) => void;

/** A plain recording has no ticks and no gaps: it is whole up to each line. */
const TICK_EVERY = 250;

function parseHeader(value: Partial<Header>): Header {
  if (Number.isNaN(Date.parse(value.startedAt ?? '')))
    throw new Error('a recording begins with {"t": 0, "startedAt": …}');
  if ((value.format ?? 0) > RECORDING_FORMAT) throw new Error(`format ${value.format} needs a newer ocp-recovery`);
  return value as Header;
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    // The parser's own message would quote the line.
    throw new Error('not JSON; is the file truncated?');
  }
}

export async function readRecording(name: string, chunks: AsyncIterable<Buffer>, consumer: Consumer): Promise<void> {
  let observe: ((entry: Entry) => void) | undefined;
  let isPlain = false;
  let ticked = 0;
  let last = 0;
  const read = (line: string) => {
    if (!observe) {
      const header = parseHeader(parse(line.trim()) ?? {});
      isPlain = header.format === undefined;
      observe = consumer(header);
      return;
    }
    const entry = parse(line) as Entry | null;
    if (typeof entry?.t !== 'number') throw new Error('an entry needs a time, "t"');
    if ('resource' in entry && typeof entry.object?.metadata?.name !== 'string')
      throw new Error('its object has no name');
    if (isPlain) {
      if (entry.t - ticked >= TICK_EVERY || (ticked === 0 && entry.t > 0))
        observe({ t: entry.t, tick: (ticked = entry.t) });
      if (entry.t === 0 && 'resource' in entry && entry.type === 'ADDED') entry.initial = true;
      last = Math.max(last, entry.t);
    }
    observe(entry);
  };
  await eachLine(name, chunks, (line, number) => {
    try {
      if (line.length > 1 || line.trim()) read(line);
    } catch (error) {
      throw new InputError(`${name}, line ${number}: ${messageOf(error)}`);
    }
  });
  if (!observe) throw new InputError(`${name} is empty.`);
  if (isPlain) observe({ t: last, tick: last });
}
