import { holdsLogLine } from './line-finder.js';
import { isControllerLine, isDated, withoutPrefix } from './log-lines.js';
import { isOperatorTable } from './operator-table.js';
import { NEEDED_KINDS } from './shapes.js';

// Outside a known layout, only a file's name and its first bytes can tell what it is.

const field = (key: string, value: string) => `(?:^|[\\s{,])["']?${key}["']?\\s*:\\s*["']?${value}`;
/** A reference to another object names it straight after its kind. */
const ownKind = (kind: string) => field('kind', `${kind}(?!["',\\s]*(?:name|namespace|uid)["']?\\s*:)`);

const API_FIELD = new RegExp(field('(?:apiVersion|kind)', ''));
const FIRST_KEY = '["\']?(?:apiVersion|kind|items|metadata|data)["\']?\\s*:';
/** At the beginning of a line, or indented at that of the text. */
const DOCUMENT_START = new RegExp(`^(?:(?<![^])\\s+)?(?:(?:\\[\\s*)?\\{\\s*|- +)?${FIRST_KEY}`, 'm');
const NEEDED_KIND = new RegExp(
  `${ownKind(`(?:${NEEDED_KINDS.join('|')})(?:List)?\\b`)}|${field('apiVersion', '[a-z.]*operator\\.openshift\\.io/')}`,
);
const WHOLE_KIND = new RegExp(ownKind('(?!List\\b)\\w+["\',\\r\\n]'));
const TEMPLATE = /\{\{|\{%|\$\{/;
/** Neither a template nor the configuration that a program logs has any of these. */
const FROM_SERVER = new RegExp(field('(?:items|status|resourceVersion|uid)', ''));
const NEEDED_NAME =
  /(^|[/_.-])(co|cv|clusteroperators?(\/[^/]+)?|clusterversions?|configmaps|deployments|events|nodes|pods|secrets)\.(json|ya?ml)(\.\w+)?$/i;
/** What `oc` writes to stderr, and what a shell, a script's trace or Markdown puts around its output. */
const NOISE =
  /^(?:[IWEF]\d{4} \d\d:|Warning: |Error from server|error: |Unable to |No resources found|```|\++ |(?:\[[^\]\n]*@[^\]\n]*\]|PS \S*|[\w@~/.][\w@:~/.-]*)?[$#%>](?: |$)).*/gm;
const LONGEST_PREAMBLE = 20;
const STACK = /^(panic: |fatal error: |goroutine \d+ \[)/;

export function isNamedForOperators(path: string): boolean {
  return /(^|[/_.-])(co|clusteroperators?(\/[^/]+)?)\.(json|ya?ml)(\.\w+)?$/i.test(path);
}

export function isNamedAsDocument(path: string): boolean {
  return /\.(ya?ml|json)(\.(gz|xz|bz2|zst))?$/i.test(path);
}

export function isNamedAsArchive(path: string): boolean {
  return /\.(tar(\.\w+)?|t[gx]z|tbz2?|tzst|zip)$/i.test(path);
}

/** A script, a page or a test's output may quote a document too, but not so near to its beginning. */
function startOfDocument(text: string): number {
  const start = text.search(DOCUMENT_START);
  const preamble = text.slice(0, Math.max(0, start));
  const words = preamble.replace(NOISE, '').match(/^[^\s#]/gm) ?? [];
  return /^(<|#!)/.test(preamble) || words.length > LONGEST_PREAMBLE ? -1 : start;
}

/** Wherever in their lines they start. Another tool's document, page or script counts only if it is little else. */
function hasLogLines(path: string, lines: string[], documentStart: number): boolean {
  const found = lines.filter((line) => holdsLogLine(line) || /Observed a panic|\bgoroutine \d+ \[running/.test(line));
  const isOfTool = documentStart === 0 || isNamedAsDocument(path) || /^(<|#!)/.test(lines[0] ?? '');
  return found.length > (isOfTool ? lines.filter(Boolean).length / 2 : 0);
}

/** A `description` is what `oc describe` prints, and a `table` is that of any other resource. Neither can be judged. */
export type Format = 'objects' | 'operator table' | 'log' | 'description' | 'table';

/** Undefined is for another tool's file, which may be too large to be worth parsing. */
export function formatOf(path: string, text: string): Format | undefined {
  if (text.includes('"audit.k8s.io/')) return undefined;
  const lines = text.split(/[\r\n]/).map(withoutPrefix);
  const start = startOfDocument(text);
  const isList = start !== -1 && /^\W*items\W/m.test(text);
  if (!isList && lines.some((line) => isDated(line) && isControllerLine(line))) return 'log';
  if (start !== -1 && API_FIELD.test(text) && FROM_SERVER.test(text)) return 'objects';
  const isDescription = /^Name: +\S+\r?\n(.*\r?\n)*?(Namespace|Labels):/m.test(text);
  if (!isDescription && !NEEDED_NAME.test(path) && hasLogLines(path, lines, start)) return 'log';
  if (isOperatorTable(text)) return 'operator table';
  if (isDescription) return 'description';
  if (NEEDED_NAME.test(path)) return 'objects';
  if (start !== 0 && lines.some((line) => isDated(line) || STACK.test(line))) return 'log';
  if (/^(NAMESPACE +)?NAME {2,}[A-Z]/m.test(text)) return 'table';
  if (!isNamedAsDocument(path)) return start !== -1 && API_FIELD.test(text) ? 'objects' : undefined;
  return start !== -1 || API_FIELD.test(text) || isBareBeginning(text) ? 'objects' : undefined;
}

/** Output that was captured with `2>&1` or from a terminal, without what is no part of it. Lines keep their numbers. */
export function withoutNoise(text: string): string {
  const start = text.search(DOCUMENT_START);
  if (start === -1) return text;
  // A document whose keys are in another order has begun before the first key that we know.
  const isUnderWay = /^\s*[{[]\s*["{]|^[a-z]\w*:\s*$/m.test(text.slice(0, start));
  const from = isUnderWay ? 0 : start;
  return text.slice(0, from).replace(/.+/g, '') + text.slice(from).replace(NOISE, '');
}

/** All that is left of a list that was cut within its first key. */
export function isBareBeginning(text: string): boolean {
  const bare = text.slice(0, 100).replace(/\s/g, '');
  return bare !== '' && ['{"apiVersion"', '{"kind"', 'apiVersion'].some((start) => start.startsWith(bare));
}

/** Whether a file that could not be read whole would have held something for the checks, going by what there is of it. */
export function seemsNeeded(path: string, text: string): boolean {
  if (NEEDED_KIND.test(text)) return NEEDED_NAME.test(path) || FROM_SERVER.test(text) || !TEMPLATE.test(text);
  if (WHOLE_KIND.test(text)) return false;
  return NEEDED_NAME.test(path) || isBareBeginning(text) || (DOCUMENT_START.test(text) && API_FIELD.test(text));
}
