import type { KubeObject } from '../../kube/types.js';
import { lastLineOf, type Flaw, type Parsed } from './parse.js';
import { isNeededKind } from './shapes.js';

interface RawObject extends Partial<KubeObject> {
  items?: unknown;
  spec?: unknown;
  status?: { phase?: unknown; conditions?: { type?: string; status?: string }[] };
}

/** The API objects of a file, one list for each output of `oc` in it. */
export interface Objects {
  lists: KubeObject[][];
  flaw?: Flaw | undefined;
}

const hasName = (document: RawObject) => typeof document.metadata?.name === 'string';

/** `oc` writes keys in order, and these objects always have more after what the checks read. */
function endsEarly({ kind, metadata, spec, status }: RawObject): boolean {
  if (kind === 'ClusterOperator' && !status && !spec) return true;
  if (!metadata?.resourceVersion) return false;
  if (kind === 'Pod') return !status?.phase && (metadata.uid !== undefined || !status);
  if (kind !== 'ClusterOperator' || !status || Object.keys(status).at(-1) !== 'conditions') return false;
  const conditions = Array.isArray(status.conditions) ? status.conditions : [];
  return ['Available', 'Degraded'].some((type) => !conditions.some((each) => each?.type === type));
}

/** Keys are written in order, so a cut before "kind" leaves none that would follow it. */
function stopsBeforeKind(document: RawObject): boolean {
  return 'apiVersion' in document && Object.keys(document).every((key) => key < 'kind');
}

class Extraction {
  readonly lists: KubeObject[][] = [];
  /** How the file shows that it was cut. Cut YAML usually parses, and cut JSON never does. */
  sign: string | undefined;
  endsWithList = false;

  constructor(
    private readonly isStrict: boolean,
    private readonly isYaml: boolean,
  ) {}

  add(value: unknown): void {
    if (value === null || value === undefined) return;
    const document = Object(value) as RawObject;
    this.endsWithList = 'items' in document;
    if (this.endsWithList) return this.addList(document);
    if (typeof document.kind !== 'string') {
      if (this.isStrict || (this.isYaml && stopsBeforeKind(document))) this.sign = 'it ends before its "kind"';
    } else if (hasName(document)) this.lists.push([document as KubeObject]);
    else if (this.isStrict || (this.isYaml && 'apiVersion' in document && !document.kind.endsWith('List')))
      this.sign = 'it ends before its "metadata.name"';
  }

  private addList({ apiVersion, kind, items }: RawObject): void {
    const isList = typeof kind === 'string' && kind.endsWith('List');
    const implied = isList && kind !== 'List' ? { apiVersion, kind: kind.slice(0, -'List'.length) } : {};
    const all = (Array.isArray(items) ? items : []).map((item): RawObject => ({ ...implied, ...Object(item) }));
    // Other tools write "items" too.
    if (!this.isStrict && apiVersion === undefined && !all.some((item) => item.kind && hasName(item))) return;
    const isWhole = (item: RawObject) => hasName(item) && typeof item.kind === 'string';
    const isMissed = (item: RawObject) => !isWhole(item) && (item.kind === undefined || isNeededKind(item.kind));
    if (!isList && this.isYaml && (apiVersion !== undefined || this.isStrict)) this.sign = 'it ends before its "kind"';
    else if (all.some(isMissed) || (items !== null && !Array.isArray(items))) this.sign = 'an item has no kind or name';
    this.lists.push(all.filter(isWhole) as KubeObject[]);
  }
}

/** The objects in a file: bare, in lists, or in several documents. `isStrict` takes anything else for a flaw. */
export function objectsIn(text: string, { documents, isYaml, flaw }: Parsed, isStrict: boolean): Objects {
  const extraction = new Extraction(isStrict, isYaml);
  for (const document of documents.flat()) extraction.add(document);
  const { lists, endsWithList } = extraction;
  let { sign } = extraction;
  if (isStrict && lists.length === 0) sign ??= text.trim() === '' ? 'it is empty' : 'it holds no object';
  // What `oc` wrote ends with a newline. A file with one object has few other signs of being whole.
  if (isStrict && isYaml && !endsWithList && /^ +resourceVersion: /m.test(text) && !text.endsWith('\n'))
    sign = 'it ends in mid-line';

  const last = lists.at(-1)?.at(-1);
  const hasTrailer = endsWithList && /^kind: .*List\s*(metadata:[^]{0,200})?$/m.test(text.slice(-300));
  if (isYaml && last && !hasTrailer && endsEarly(last)) sign ??= `${last.kind} ${last.metadata.name} ends early`;
  // The last item of a list that was cut may lack what would clear or condemn it.
  if (isYaml && !flaw && sign && endsWithList && !hasTrailer && last && (endsEarly(last) || !('status' in last)))
    lists.at(-1)?.pop();
  return { lists, flaw: flaw ?? (sign === undefined ? undefined : { line: lastLineOf(text), reason: sign }) };
}
