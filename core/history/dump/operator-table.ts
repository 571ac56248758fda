import { quote } from '../../base/text.js';
import type { KubeObject } from '../../kube/types.js';
import { patternLike } from './line-finder.js';
import type { Flaw, Parsed } from './parse.js';

// The table of `oc get clusteroperators`, as people paste it: indented or quoted, with or without its head, its columns
// aligned or run together.

const MARGIN = '^(?:[^\\S\\n]|>)*';
const GAP = '[^\\S\\n]+';
const NAME = `${MARGIN}(?:clusteroperator\\S*/)?(?<name>[a-z][a-z0-9.-]*)`;
const VERSION = `${GAP}(?<version>\\d+\\.\\d\\S*)`;
const STATUS = '(?:True|False|Unknown)';
const TYPES = ['Available', 'Progressing', 'Degraded'];

const HEAD = new RegExp(`${MARGIN}NAME${GAP}VERSION${GAP}AVAILABLE${GAP}PROGRESSING${GAP}(DEGRADED|FAILING)`, 'm');
/** A time or a line number before the head, as in a CI job's log. The rows then have one too. */
const STAMP_BEFORE_HEAD = /^(?=\W*\d).{1,80}?(?=NAME\s+VERSION\s+AVAILABLE)/;
/** An empty line, another table's head, or the command that prints another table. */
const END_OF_TABLE = /^[\s>]*(NAME(SPACE)?\s|$)|[$#+] (oc|kubectl) get (?!(co|clusteroperator\S*)\b)/;
const ROW = new RegExp(
  `${NAME}(?:${VERSION})?(?<statuses>(?:${GAP}${STATUS}){0,3})(?:${GAP}(?:\\d+[smhdy])+)?(?:${GAP}(?<message>.*))?$`,
);
const WHOLE_ROW = new RegExp(`${NAME}${VERSION}(?:${GAP}${STATUS}){3}\\b`, 'm');

/** What is surely a row, however it is marked up: under a head two statuses side by side, and elsewhere a version and three. */
const LIKE_ROW = {
  underHead: /\b(true|false|unknown)[^\w,/]+(true|false|unknown)\b|^\W*[\w-]+\W+\d+\.\d+\.\d\S*\s.*\b(True|False)\s/i,
  alone: /\s\d+\.\d+\.\d\S*([^\w\n]+(true|false|unknown)\b){3}/i,
};

/** Without the emphasis of Markdown, HTML or Jira, a table's bars, and a bullet or an arrow at the start. */
function withoutMarks(text: string): string {
  return text.replace(/<\/?[a-z]+>|\{color[^}\n]*\}|[*_`~|]/g, ' ').replace(/^[^\w\n]+/gm, '');
}

export const isOperatorTable = (text: string) =>
  HEAD.test(withoutMarks(text)) || LIKE_ROW.alone.test(text) || WHOLE_ROW.test(text);

function splitRow(line: string) {
  const { name, version, statuses = '', message } = ROW.exec(line)?.groups ?? {};
  return { name, version, given: statuses.split(/\s+/).filter(Boolean), message };
}

/** A row is read as it stands, which keeps its message and its columns, unless it is whole only without its marks. */
function readRow(line: string) {
  const forms = [line, withoutMarks(line)].map(splitRow);
  return forms.find(({ given }) => given.length === TYPES.length) ?? splitRow(line);
}

function clusterOperatorOf(
  name: string,
  version: string | undefined,
  statuses: string[],
  message?: string,
): KubeObject {
  // The message is that of the worst condition.
  const worst = statuses[0] === 'False' ? 'Available' : statuses[2] === 'True' ? 'Degraded' : 'Progressing';
  const conditions = TYPES.flatMap((type, index) =>
    statuses[index] ? { type, status: statuses[index], message: type === worst ? message : undefined } : [],
  );
  const status = { conditions, versions: version ? [{ name: 'operator', version }] : [] };
  return { apiVersion: 'config.openshift.io/v1', kind: 'ClusterOperator', metadata: { name }, status } as KubeObject;
}

/** Where some statuses are blank, only the head's columns tell which. Undefined if the row is not aligned with it. */
function statusesUnder(head: string, row: string, expected: number): string[] | undefined {
  const columns = [...head.matchAll(/AVAILABLE|PROGRESSING|DEGRADED|FAILING/g)].map(({ index }) => index);
  const statuses = columns.map((column) => new RegExp(`^${STATUS}`).exec(row.slice(column))?.[0] ?? '');
  const isBlankOrStatus = columns.every((column, index) => statuses[index] || row.charAt(column).trim() === '');
  return isBlankOrStatus && statuses.filter(Boolean).length === expected ? statuses : undefined;
}

/**
 * A ClusterOperator for each row. What stands around the table, and the rest of a wrapped message, are passed over.
 * A line that looks like a row and cannot be read is a flaw: it may be the one that shows the trouble.
 */
export function parseOperatorTable(text: string): Parsed {
  const items: KubeObject[] = [];
  let flaw: Flaw | undefined;
  let head: string | undefined;
  let mayBeWrapped = false;
  let stampPattern: RegExp | undefined;
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const [stamp] = STAMP_BEFORE_HEAD.exec(raw) ?? [];
    if (stamp) stampPattern = patternLike(stamp);
    else if (HEAD.test(withoutMarks(raw))) stampPattern = undefined;
    const line = stampPattern ? raw.replace(stampPattern, '') : raw;
    if (HEAD.test(withoutMarks(line))) head = line;
    else if (END_OF_TABLE.test(line)) head = undefined;
    const { name, version, given, message } = readRow(line);
    // An operator that has never reported has only its name, which `oc` pads.
    const isSilent = !message && (!mayBeWrapped || /\s\s$/.test(line));
    const isRow =
      name !== undefined && (head ? given.length > 0 || isSilent : version && given.length === TYPES.length);
    if (!isRow && !LIKE_ROW[head ? 'underHead' : 'alone'].test(line)) continue;
    const statuses = given.length === TYPES.length ? given : statusesUnder(head ?? '', line, given.length);
    // A table that was cut lacks the padding of the columns that follow.
    const isCut = given.length < TYPES.length && text.endsWith(line) && !/\s\s$/.test(line);
    if (isRow && statuses && !isCut)
      items.push(clusterOperatorOf(name, version, statuses, message?.trim() || undefined));
    else flaw ??= { line: index + 1, reason: `this row of the table is not understood: ${quote(line, 100)}` };
    mayBeWrapped = Boolean(message);
  }
  return { documents: [{ apiVersion: 'v1', kind: 'List', items }], isYaml: false, flaw };
}
