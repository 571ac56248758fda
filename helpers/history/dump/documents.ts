import { CORE_SCHEMA, loadAll, YAMLException } from 'js-yaml';
import { InputError } from '../../base/errors.js';
import { decodeText } from '../../base/decode.js';
import type { KubeObject } from '../../kube/types.js';
import { LIMITS } from '../limits.js';

type ParsedDocument = Partial<KubeObject> & { items?: Partial<KubeObject>[] | null };

const lineAt = (text: string, offset: number) => text.slice(0, offset).trimEnd().split('\n').length;

/** YAML aliases can make a small file stand for a huge tree. An honest document has fewer values than characters. */
function refuseBombs(name: string, root: unknown, budget: number): void {
  const visit = (value: unknown, depth: number) => {
    if (--budget < 0)
      throw new InputError(`${name}: its aliases expand past the limit, which is one value per character.`);
    if (depth > LIMITS.nesting)
      throw new InputError(`${name}: nested deeper than the limit of ${LIMITS.nesting} levels.`);
    if (typeof value === 'object' && value !== null) for (const child of Object.values(value)) visit(child, depth + 1);
  };
  visit(root, 0);
}

function parse(name: string, text: string): unknown[] {
  if (/^\s*[{[]/.test(text)) {
    try {
      return [JSON.parse(text)];
    } catch {
      // JSON is YAML too, and the YAML parser says on which line it breaks.
    }
  }
  try {
    return loadAll(text, null, { schema: CORE_SCHEMA, json: true });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = Math.min((error.mark?.line ?? 0) + 1, lineAt(text, text.length));
    throw new InputError(`${name}, line ${line}: truncated or unreadable (${error.reason}).`);
  }
}

/** The API objects in one YAML or JSON file: bare, in a list, or in several documents. `strict` refuses anything else. */
export function objectsIn(name: string, bytes: Buffer, strict: boolean): KubeObject[] {
  const text = decodeText(bytes);
  const documents = parse(name, text)
    .flat()
    .filter((document) => document !== null && document !== undefined);
  refuseBombs(name, documents, text.length + 2);
  const truncated = (sign: string) =>
    new InputError(`${name}, line ${lineAt(text, text.length)}: truncated or unreadable (${sign}).`);
  // What `oc` wrote ends with a newline. A file with one object has no other sign of being whole.
  if (strict && /^ +resourceVersion: /m.test(text) && !text.endsWith('\n')) throw truncated('it ends in mid-line');
  return documents.flatMap((value) => {
    const document = Object(value) as ParsedDocument;
    if (!('items' in document || 'apiVersion' in document || strict)) return [];
    // Cut YAML usually parses. But keys are written in order, so a list's kind comes after its items.
    if (typeof document.kind !== 'string') throw truncated('it ends before its "kind"');
    if (!document.kind.endsWith('List')) {
      if (typeof document.metadata?.name === 'string') return [document as KubeObject];
      if (strict) throw truncated('it ends before its "metadata.name"');
      return [];
    }
    const items = document.items ?? [];
    if (!Array.isArray(items) || items.some((item) => typeof item?.metadata?.name !== 'string'))
      throw truncated('an item has no name');
    const { apiVersion, kind } = document;
    return items.map((item) => ({ apiVersion, kind: kind.slice(0, -'List'.length), ...item }) as KubeObject);
  });
}
