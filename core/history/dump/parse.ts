import { CORE_SCHEMA, loadAll, YAMLException } from 'js-yaml';
import { LIMITS, LimitError } from '../limits.js';

/** Why a file could not be read whole. */
export interface Flaw {
  line: number;
  reason: string;
}

/** The documents of a file. If it has a flaw, they are what was whole before that. */
export interface Parsed {
  documents: unknown[];
  isYaml: boolean;
  flaw?: Flaw | undefined;
}

export function lastLineOf(text: string): number {
  const end = text.trimEnd().length;
  let lines = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < end; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** YAML aliases can make a small file stand for a huge tree. An honest document has fewer values than characters. */
function refuseBombs(root: unknown, budget: number): void {
  const visit = (value: unknown, depth: number) => {
    if (--budget < 0) throw new LimitError('its aliases expand past the limit, which is one value per character');
    if (depth > LIMITS.nesting) throw new LimitError(`nested deeper than the limit of ${LIMITS.nesting} levels`);
    if (typeof value !== 'object' || value === null) return;
    for (const key in value) visit((value as Record<string, unknown>)[key], depth + 1);
  };
  visit(root, 0);
}

function tryJson(text: string): unknown[] | undefined {
  try {
    return [JSON.parse(text)];
  } catch {
    return undefined;
  }
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}

/** JSON values one after another, as `>>` and `jq` leave them. Of a list that is cut, the whole items are kept. */
function parseJsonSequence(text: string): Parsed {
  const documents: unknown[] = [];
  let start = 0;
  let depth = 0;
  let lastItemEnd = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if (char === '{' || char === '[') depth++;
    else if (char === '}' || char === ']') {
      if (--depth === 2 && char === '}') lastItemEnd = at + 1;
      if (depth > 0) continue;
      const value = tryJson(text.slice(start, at + 1));
      if (!value)
        return { documents, isYaml: false, flaw: { line: lastLineOf(text.slice(0, at + 1)), reason: 'not JSON' } };
      documents.push(...value);
      start = at + 1;
    }
  }
  if (text.slice(start).trim() === '') return { documents, isYaml: false };
  documents.push(...(tryJson(`${text.slice(start, lastItemEnd)}]}`) ?? []));
  return { documents, isYaml: false, flaw: { line: lastLineOf(text), reason: 'the JSON does not end' } };
}

/** `oc get -o yaml >> file` leaves no mark between two outputs. The second begins where a top-level key comes again. */
function separateAppended(text: string): string {
  const seen = new Set<string>();
  return text.replace(/^(?:---|[A-Za-z]+:)/gm, (key) => {
    const isRepeated = seen.has(key);
    if (isRepeated || key === '---') seen.clear();
    if (key !== '---') seen.add(key);
    return isRepeated ? `---\n${key}` : key;
  });
}

function tryYaml(text: string): { documents: unknown[]; error?: YAMLException } {
  const documents: unknown[] = [];
  try {
    loadAll(text, (document) => documents.push(document), { schema: CORE_SCHEMA });
    return { documents };
  } catch (error) {
    if (error instanceof YAMLException) return { documents, error };
    if (error instanceof RangeError) throw new LimitError(`nested deeper than the limit of ${LIMITS.nesting} levels`);
    throw error;
  }
}

function parseYaml(original: string): Parsed {
  let text = original;
  let { documents, error } = tryYaml(text);
  if (error?.reason.startsWith('duplicated')) {
    text = separateAppended(original);
    ({ documents, error } = tryYaml(text));
  }
  if (!error) return { documents, isYaml: true };
  const before = text.slice(0, error.mark?.position);
  // The parser gives the position of a null byte, but not its line.
  const line = Math.min(Math.max((error.mark?.line ?? 0) + 1, lastLineOf(before)), lastLineOf(original));
  const lastWholeEnd = Math.max(before.lastIndexOf('\n- '), before.lastIndexOf('\n---'), 0);
  return { ...tryYaml(before.slice(0, lastWholeEnd)), isYaml: true, flaw: { line, reason: error.reason } };
}

function parseEither(text: string): Parsed {
  if (!/^\s*[{[]/.test(text)) return parseYaml(text);
  const documents = tryJson(text);
  if (documents) return { documents, isYaml: false };
  const asJson = parseJsonSequence(text);
  if (asJson.flaw?.reason !== 'not JSON') return asJson;
  // YAML may begin with a brace too, and its parser says more exactly where a file breaks.
  const asYaml = parseYaml(text);
  return asYaml.flaw && asJson.documents.length > 0
    ? asJson
    : { ...asYaml, documents: asYaml.flaw ? [] : asYaml.documents };
}

export function parseDocuments(text: string): Parsed {
  const parsed = parseEither(text);
  refuseBombs(parsed.documents, text.length + 2);
  return parsed;
}
