import { decodeText } from '../../base/decode.js';
import { messageOf } from '../../base/errors.js';
import type { KubeObject } from '../../kube/types.js';
import { bytesOf, type UnpackedContent } from '../bytes/content.js';
import { BudgetError, LIMITS, LimitError } from '../limits.js';
import { objectsIn } from './documents.js';
import type { DumpFile } from './files.js';
import { withoutIdleEventText } from './idle-events.js';
import { fromInsights } from './insights.js';
import type { Role } from './layout.js';
import { withoutFormatting } from './log-lines.js';
import { parseOperatorTable } from './operator-table.js';
import { parseDocuments, type Flaw, type Parsed } from './parse.js';
import { isBareBeginning, isNamedForOperators, seemsNeeded, withoutNoise, type Format } from './sniff.js';

/** What a YAML or JSON file gave, and what is wrong with it if it is of concern. */
export interface ObjectFile {
  lists: KubeObject[][];
  fault?: { message: string; needed: boolean } | undefined;
}

function parseNeeded(text: string, role: Role): Parsed {
  const needed = role.is === 'objects' && role.namespace ? withoutIdleEventText(text) : text;
  const parsed = parseDocuments(needed);
  // A flaw is reported with its line in the whole file.
  return parsed.flaw && needed !== text ? parseDocuments(text) : parsed;
}

const unreadable = (reason: string, flaw?: Flaw) =>
  `${flaw ? `, line ${flaw.line}` : ''}: truncated or unreadable (${reason})`;

/** For a table that stands among the lines of a log. */
export function readOperatorTable(name: string, text: string): ObjectFile {
  const { lists, flaw } = objectsIn(text, parseOperatorTable(text), false);
  return { lists, fault: flaw && { message: `${name}${unreadable(flaw.reason, flaw)}.`, needed: true } };
}

export async function readObjectFile(
  { path, name }: DumpFile,
  content: UnpackedContent,
  role: Role,
  format?: Format,
): Promise<ObjectFile> {
  const isGivenAlone = path === '';
  const isTable = format === 'operator table';
  let text = decodeText(content.head);
  const faulty = (lists: KubeObject[][], message: string, needed = true): ObjectFile => {
    const isOfConcern = role.is !== 'loose' || isGivenAlone || isTable || seemsNeeded(path, text);
    return { lists, fault: isOfConcern ? { message: `${name}${message}.`, needed } : undefined };
  };
  try {
    const { bytes, error } = await bytesOf(content.chunks, LIMITS.file);
    text = decodeText(bytes);
    if (role.is === 'loose') text = isTable ? withoutFormatting(text) : withoutNoise(withoutFormatting(text));
    const parsed = isTable ? parseOperatorTable(text) : parseNeeded(text, role);
    if (role.is === 'insights') parsed.documents = parsed.documents.map((each) => fromInsights(each, role.kind));
    // An error message in place of JSON is good YAML.
    const isStrict = role.is === 'objects' || (parsed.isYaml && path.endsWith('.json') && text.trim() !== '');
    const { lists, flaw } = objectsIn(
      text,
      parsed,
      isStrict || (parsed.isYaml && (isNamedForOperators(path) || isBareBeginning(text))),
    );
    const reason = error ? messageOf(error) : flaw?.reason;
    if (reason) return faulty(lists, unreadable(reason, flaw));
    // CI leaves an empty file wherever a request timed out.
    return text.trim() === '' && !isGivenAlone ? faulty(lists, ': empty', role.is !== 'loose') : { lists };
  } catch (error) {
    if (!(error instanceof LimitError) || error instanceof BudgetError) throw error;
    return faulty([], `: ${error.message}`);
  }
}
