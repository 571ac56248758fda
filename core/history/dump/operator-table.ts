import type { KubeObject } from '../../kube/types.js';
import type { Parsed } from './parse.js';

// The table of `oc get clusteroperators`, as people paste it: indented or quoted, with or without its head, its columns
// aligned or run together.

const MARGIN = '^(?:[^\\S\\n]|>)*';
const GAP = '[^\\S\\n]+';
const NAME = `${MARGIN}(?:clusteroperator\\S*/)?(?<name>[a-z][a-z0-9.-]*)`;
const VERSION = `${GAP}(?<version>\\d+\\.\\d\\S*)`;
const STATUS = '(?:True|False|Unknown)';
const TYPES = ['Available', 'Progressing', 'Degraded'];

const HEAD = new RegExp(`${MARGIN}NAME${GAP}VERSION${GAP}AVAILABLE${GAP}PROGRESSING${GAP}(DEGRADED|FAILING)`, 'm');
const ROW = new RegExp(
  `${NAME}(?:${VERSION})?(?<statuses>(?:${GAP}${STATUS}){0,3})(?:${GAP}(?:\\d+[smhdy])+)?(?:${GAP}(?<message>.*))?$`,
);
const WHOLE_ROW = new RegExp(`${NAME}${VERSION}(?:${GAP}${STATUS}){3}\\b`, 'm');

export const isOperatorTable = (text: string) => HEAD.test(text) || WHOLE_ROW.test(text);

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
  return statuses.filter(Boolean).length === expected ? statuses : undefined;
}

/** A ClusterOperator for each row. What stands around the table, and the rest of a wrapped message, are passed over. */
export function parseOperatorTable(text: string): Parsed {
  const items: KubeObject[] = [];
  const documents = [{ apiVersion: 'v1', kind: 'List', items }];
  let head: string | undefined;
  let mayBeWrapped = false;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (HEAD.test(line)) head = line;
    else if (/^[\s>]*(NAME(SPACE)?\s|$)/.test(line)) head = undefined;
    const { name, version, statuses: words = '', message } = ROW.exec(line)?.groups ?? {};
    const given = words.split(/\s+/).filter(Boolean);
    // An operator that has never reported has only its name, which `oc` pads.
    const isSilent = !message && (!mayBeWrapped || /\s\s$/.test(line));
    const isRow = head ? given.length > 0 || isSilent : version && given.length === TYPES.length;
    if (!name || !isRow) continue;
    const statuses = given.length === TYPES.length ? given : statusesUnder(head ?? '', line, given.length);
    // A table that was cut lacks the padding of the columns that follow.
    if (!statuses || (given.length < TYPES.length && text.endsWith(line) && !/\s\s$/.test(line)))
      return { documents, isYaml: false, flaw: { line: index + 1, reason: 'a row of the table lacks a status' } };
    items.push(clusterOperatorOf(name, version, statuses, message?.trim() || undefined));
    mayBeWrapped = Boolean(message);
  }
  return { documents, isYaml: false };
}
