import { FAILSAFE_SCHEMA, loadAll, Type, YAMLException } from 'js-yaml';
import { InputError } from '../base/errors.js';
import type { KubeObject } from './types.js';

/** An object of any kind, as a file holds it. */
export type Manifest = KubeObject & Record<string, unknown>;

/** A few lines of nested aliases can stand for billions of values. The largest definitions have some 100,000. */
const MOST_VALUES = 2_000_000;

const TRUE = /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const INTEGER = /^[-+]?(0[xX][\da-fA-F]+|0[bB][01]+|0[oO][0-7]+|0[0-7]*|[1-9]\d*)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;

const digitsOf = (text: string) => (text.startsWith('_') ? text : text.replaceAll('_', ''));

function integerOf(text: string): number | bigint {
  const unsigned = digitsOf(text).replace(/^[-+]/, '');
  const magnitude = BigInt(unsigned.replace(/^0(?=\d)/, '0o'));
  const value = text.startsWith('-') ? -magnitude : magnitude;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function scalar(tag: string, matches: (text: string) => boolean, valueOf: (text: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${tag}`, {
    kind: 'scalar',
    resolve: (text: string | null) => matches(text ?? ''),
    construct: (text: string | null) => valueOf(text ?? ''),
  });
}

/** YAML 1.1 as Go reads it for Kubernetes, where dates and numbers in base 60 stay text. js-yaml's own schemas are 1.2. */
const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar(
      'null',
      (text) => /^(|~|null|Null|NULL)$/.test(text),
      () => null,
    ),
    scalar(
      'bool',
      (text) => TRUE.test(text) || FALSE.test(text),
      (text) => TRUE.test(text),
    ),
    scalar('int', (text) => INTEGER.test(digitsOf(text)), integerOf),
    scalar(
      'float',
      (text) => FLOAT.test(digitsOf(text)) && Number.isFinite(Number(digitsOf(text))),
      (text) => Number(digitsOf(text)),
    ),
    scalar('merge', (text) => text === '<<', String),
  ],
  explicit: [
    scalar(
      'binary',
      () => true,
      (text) => Buffer.from(text, 'base64').toString(),
    ),
  ],
});

function refuseOversized(documents: unknown[], source: string): void {
  const values = [...documents];
  for (const value of values) {
    if (typeof value === 'object' && value !== null) for (const each of Object.values(value)) values.push(each);
    if (values.length > MOST_VALUES)
      throw new InputError(`${source} has over ${MOST_VALUES} values, with its aliases expanded.`);
  }
}

/** The documents of YAML or JSON text, with the values that `oc` would send. An integer beyond 2^53 is a bigint. */
export function parseDocuments(text: string, source: string): unknown[] {
  try {
    // `json` lets a key repeat, as Go's parser does.
    const documents = loadAll(text, null, { schema: SCHEMA, json: true });
    refuseOversized(documents, source);
    return documents.filter((document) => document !== null && document !== undefined);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new InputError(`${source} is not valid YAML or JSON, at line ${error.mark.line + 1}: ${error.reason}.`);
  }
}

function objectsOf(document: unknown, source: string): Manifest[] {
  const { apiVersion, kind, metadata, items } = (document ?? {}) as Partial<Manifest>;
  if (typeof kind === 'string' && kind.endsWith('List') && Array.isArray(items))
    return items.flatMap((item) => objectsOf(item, source));
  if (![apiVersion, kind, metadata?.name].every((value) => typeof value === 'string' && value !== '')) {
    throw new InputError(
      `${source} holds something that is not a manifest: each needs apiVersion, kind and metadata.name.`,
    );
  }
  return [document as Manifest];
}

/** The objects in YAML or JSON text, with Lists unpacked. `source` names the text in errors. */
export function parseManifests(text: string, source: string): Manifest[] {
  return parseDocuments(text, source).flatMap((document) => objectsOf(document, source));
}
