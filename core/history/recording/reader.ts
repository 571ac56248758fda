import { decodeText } from '../../base/decode.js';
import { InputError, messageOf } from '../../base/errors.js';
import { RECORDING_FORMAT, type Entry, type Header } from '../entries.js';
import { eachLine } from '../lines.js';
import { migrationFromFormat1 } from './format-1.js';
import { migrationFromFormat2 } from './format-2.js';

/** Whoever wants a history: it is opened with the header, and then gets each entry. */
export type Consumer = (header: Header, findFile?: FileFinder) => (entry: Entry) => void;

/** What a reader left out, as a sentence for each file. */
export interface Omissions {
  /** Files that the checks need. A verdict without them is incomplete. */
  unreadable: string[];
  /** Files that were passed over, and that the user may have expected to count. */
  skipped: string[];
}

/** A plain recording has no ticks and no gaps: it is whole up to each line. */
const TICK_EVERY = 250;

export function isRecording(head: Buffer): boolean {
  return /^\s*\{(?=[^\r\n]*"t" ?:)[^\r\n]*"startedAt"/.test(decodeText(head));
}

function parseHeader(value: Partial<Header>): Header {
  if (Number.isNaN(Date.parse(value.startedAt ?? '')))
    throw new Error('a recording begins with {"t": 0, "startedAt": …}');
  if ((value.format ?? 0) > RECORDING_FORMAT) throw new Error(`format ${value.format} needs a newer ocp-recovery`);
  return value as Header;
}

/** The function that gives today's entries for each entry of a scenario's recording, if that is of an older format. */
export function migrationOf(header: Header): ((entry: Entry) => Entry[]) | undefined {
  if (!header.scenario || (header.format ?? RECORDING_FORMAT) === RECORDING_FORMAT) return undefined;
  const fromFormat2 = migrationFromFormat2(header);
  if (header.format === 2) return fromFormat2;
  const fromFormat1 = migrationFromFormat1(header);
  return (entry) => fromFormat1(entry).flatMap(fromFormat2);
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    // The parser's own message would quote the line.
    throw new Error('not JSON; is the file truncated?');
  }
}

export async function readRecording(
  name: string,
  chunks: AsyncIterable<Buffer>,
  consumer: Consumer,
): Promise<Omissions> {
  let observe: ((entry: Entry) => void) | undefined;
  let isPlain = false;
  let ticked = 0;
  let last = 0;
  let awaitsEnd = false;
  const read = (line: string) => {
    if (!observe) {
      const header = parseHeader(parse(line) ?? {});
      isPlain = header.format === undefined;
      awaitsEnd = header.scenario !== undefined;
      const consume = consumer(header);
      const migrate = migrationOf(header);
      observe = migrate ? (entry) => migrate(entry).forEach(consume) : consume;
      return;
    }
    const entry = parse(line) as Entry | null;
    if (typeof entry?.t !== 'number') throw new Error('an entry needs a time, "t"');
    if ('resource' in entry && typeof entry.object?.metadata?.name !== 'string')
      throw new Error('its object has no name');
    if ('phase' in entry && entry.phase === 'evidence') awaitsEnd = false;
    if (isPlain) {
      if (entry.t - ticked >= TICK_EVERY || (ticked === 0 && entry.t > 0))
        observe({ t: entry.t, tick: (ticked = entry.t) });
      if (entry.t === 0 && 'resource' in entry && entry.type === 'ADDED') entry.initial = true;
      last = Math.max(last, entry.t);
    }
    observe(entry);
  };
  const unreadable: string[] = [];
  try {
    await eachLine(name, chunks, (line, number) => {
      try {
        if (line.trim() !== '') read(line);
      } catch (error) {
        throw new InputError(`${name}, line ${number}: ${messageOf(error)}`);
      }
    });
  } catch (error) {
    if (!observe || !(error instanceof InputError)) throw error;
    unreadable.push(error.message);
  }
  if (!observe) throw new InputError(`${name} is empty.`);
  if (isPlain) observe({ t: last, tick: last });
  if (awaitsEnd && unreadable.length === 0)
    unreadable.push(`${name}: it ends before its scenario did. The file is truncated, or the run was killed.`);
  return { unreadable, skipped: [] };
}

/** For a dump: the path in it of the file that shows a problem. */
export type FileFinder = (problem: {
  check: string;
  object?: string | undefined;
  proof?: string[] | undefined;
}) => string | undefined;
