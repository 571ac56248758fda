import { decodeText } from '../../base/decode.js';

const KINDS =
  'ClusterOperator|ClusterVersion|ConfigMap|DaemonSet|Deployment|Event|Infrastructure|Lease|Node|Pod|Secret|Service';
const field = (key: string, value: string) => `(?:^|[\\s{,])["']?${key}["']?\\s*:\\s*["']?${value}`;

const API_FIELD = new RegExp(field('(?:apiVersion|kind)', ''));
const BEGINS_AS_DOCUMENT =
  /^(\s*(#.*|%.*|---.*)\n)*\s*((\[\s*)?\{\s*"|(- +)?["']?(apiVersion|kind|items|metadata|data)["']?:)/;
const NEEDED_KIND = new RegExp(
  `${field('kind', `(?:${KINDS})(?:List)?\\b`)}|${field('apiVersion', '[a-z.]*operator\\.openshift\\.io/')}`,
);
const WHOLE_KIND = new RegExp(field('kind', '(?!List\\b)\\w+["\',\\r\\n]'));
const TEMPLATE = /\{\{|\{%|\$\{/;
/** A template has none of these. */
const FROM_SERVER = new RegExp(field('(?:items|status|resourceVersion|uid)', ''));
const NEEDED_NAME =
  /(^|[/_.-])(co|cv|clusteroperators?(\/[^/]+)?|clusterversions?|configmaps|deployments|events|nodes|pods|secrets)\.(json|ya?ml)(\.\w+)?$/i;
const KLOG = /^(\S+ )?[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ /m;

export function isNeededKind(kind: unknown): boolean {
  return KINDS.split('|').includes(String(kind));
}

export function isNamedForOperators(path: string): boolean {
  return /(^|[/_.-])(co|clusteroperators?(\/[^/]+)?)\.(json|ya?ml)(\.\w+)?$/i.test(path);
}

export function isNamedAsDocument(path: string): boolean {
  return /\.(ya?ml|json)(\.(gz|xz|bz2|zst))?$/i.test(path);
}

export function isNamedAsArchive(path: string): boolean {
  return /\.(tar(\.\w+)?|t[gx]z|tbz2?|tzst|zip)$/i.test(path);
}

export function isRecording(head: Buffer): boolean {
  return /^[^\n]{0,4}\{(?=[^\n]*"t" ?:)[^\n]*"startedAt"/.test(head.toString('latin1'));
}

export function isLog(head: Buffer): boolean {
  const text = decodeText(head);
  return KLOG.test(text) && !BEGINS_AS_DOCUMENT.test(text);
}

/** Whether a file that may be anything is worth parsing. The first bytes spare us the large files of other tools. */
export function mayHoldObjects(path: string, head: Buffer): boolean {
  const text = decodeText(head);
  if (NEEDED_NAME.test(path)) return true;
  if (text.includes('"audit.k8s.io/')) return false;
  if (!API_FIELD.test(text)) return isBareBeginning(text) || (isNamedAsDocument(path) && /^(data|items):/.test(text));
  return isNamedAsDocument(path) || BEGINS_AS_DOCUMENT.test(text);
}

/** All that is left of a list that was cut within its first key. */
export function isBareBeginning(text: string): boolean {
  const bare = text.replace(/\s/g, '');
  return bare !== '' && ['{"apiVersion"', '{"kind"', 'apiVersion'].some((start) => start.startsWith(bare));
}

/** Whether a file that could not be read whole would have held something for the checks, going by what there is of it. */
export function seemsNeeded(path: string, text: string): boolean {
  if (isBareBeginning(text)) return true;
  if (NEEDED_KIND.test(text)) return NEEDED_NAME.test(path) || FROM_SERVER.test(text) || !TEMPLATE.test(text);
  if (WHOLE_KIND.test(text)) return false;
  return NEEDED_NAME.test(path) || (BEGINS_AS_DOCUMENT.test(text) && API_FIELD.test(text));
}
