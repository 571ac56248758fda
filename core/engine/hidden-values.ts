import { JSONStringify } from 'json-with-bigint';
import { stripVTControlCharacters } from 'node:util';
import type { Action } from '../faults/action.js';
import { redact } from '../history/redact.js';
import type { Scrubber } from '../history/scrubber.js';
import { HIDDEN, isPlainSetting, mayNameCredential, namesCredential } from '../history/secret-patterns.js';
import type { KubeObject } from '../kube/types.js';

/** Anything shorter would match ordinary words. Where a credential is likely, that is the lesser evil. */
const SHORTEST = { anywhere: 8, credential: 4 };
/** The values seen longest ago go first. */
const MOST_VALUES = 20_000;
/** The API's own words, such as IfNotPresent, ClusterIP and /dev/termination-log. */
const VOCABULARY =
  /^(([A-Z][a-z]+){2,}[A-Z]*|[A-Z][a-z]+[A-Z]{2,}|Recreate|namespace|\/dev\/termination-log|default-scheduler)$/;

/** A word of a name such as ip-10-0-1-2.ec2.internal, system:admin, stable-4.20 or /var/log. */
const WORD_OF_NAME = /^(?:[a-z]{1,24}\d{0,2}|[a-z\d]{0,5})$/;
const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
/** Here people put values of their own, so only a plain setting or a DNS name counts as harmless. */
const FREE_FORM = ['data', 'binaryData', 'stringData', 'env', 'args', 'command', 'annotations'];

/** `name` is the string's key. For a container's variable it is the variable's name, and in a list, the item before. */
function eachString(value: unknown, path: string[], visit: (text: string, path: string[], name: string) => void): void {
  if (typeof value !== 'object' || value === null) return;
  let name = path.at(-1) ?? '';
  for (const [key, item] of Object.entries(value)) {
    if (!Array.isArray(value)) name = key === 'value' && 'name' in value ? String(value.name) : key;
    if (typeof item === 'string') visit(item, [...path, key], name);
    else if (key !== 'managedFields') eachString(item, [...path, key], visit);
    if (typeof item === 'string' && item.startsWith('-')) name = item;
  }
}

export function isHarmless(text: string, path: string[], name: string): boolean {
  if (mayNameCredential(name)) return false;
  if (isPlainSetting(name, text) || VOCABULARY.test(text) || TIME.test(text)) return true;
  const isName = text.length <= 253 && text.split(/[./:_-]/).every((word) => WORD_OF_NAME.test(word));
  return isName && (text.includes('.') || !path.some((key) => FREE_FORM.includes(key)));
}

/** The values that a write puts into a ConfigMap, but for plain settings. */
function dataWrittenBy(action: Action): Set<string> {
  const values = new Set<string>();
  if (action.verb === 'delete' || action.ref.resource.kind !== 'ConfigMap') return values;
  const content = action.verb === 'patch' ? action.patch : action.object;
  const operations = (Array.isArray(content) ? content : [{ path: '', value: content }]) as {
    path: string;
    value?: unknown;
  }[];
  for (const { path, value } of operations)
    eachString({ [path]: value }, [], (text, inner, name) => {
      if (/^\/(data|binaryData)\//.test(inner.join('/')) && text && !isPlainSetting(name, text)) values.add(text);
    });
  return values;
}

function withoutValue(text: string, value: string): string {
  if (value.length >= SHORTEST.anywhere) return text.replaceAll(value, '[redacted]');
  return text.replace(new RegExp(`(?<![a-z0-9])${value.replace(/\W/g, '\\$&')}(?![a-z0-9])`, 'gi'), '[redacted]');
}

/**
 * A scenario gets real objects, and may print them or fail an assertion on them. This remembers whatever it got that a
 * recording would hide, and takes that out of its words. It is too eager for other text, which the checks go by.
 */
export class HiddenValues {
  /** Some values have had to be forgotten, so scrubbing may leave some in. */
  hasForgotten = false;
  /** Lets the gateway hand over what its clients have read by now. */
  beforeScrub: (() => void) | undefined;
  /** A script's values may come from anywhere, so what it writes into a ConfigMap is hidden, but for plain settings. */
  hidesWrittenData = false;
  /** A Secret's data has reached the script, so a part of it may be in any value that it writes and did not type. */
  mayWriteSecretParts = false;
  /** A script's commands as reports show them. A value that stands there is no secret. */
  publicText = '';
  private readonly values = new Set<string>();
  private readonly learnt = new WeakSet<KubeObject>();

  constructor(readonly scrubber: Scrubber) {}

  /** To be called before a scenario gets to see an object. */
  learn(object: KubeObject, published?: KubeObject): void {
    if (this.learnt.has(object)) return;
    this.learnt.add(object);
    const shown = new Set<string>();
    eachString(published ?? redact(object, this.scrubber), [], (text) => shown.add(text));
    eachString(object, [], (text, path, name) => {
      const isSecretData = object.kind === 'Secret' && path[0] === 'data';
      const isTyped = !mayNameCredential(name) && this.publicText.includes(text);
      if (!isSecretData && (shown.has(text) || isTyped || isHarmless(text, path, name))) return;
      const key = path.at(-1) ?? '';
      const isCredential = isSecretData || namesCredential(key) || (key === 'value' && path.includes('env'));
      const forms = isSecretData ? [text, Buffer.from(text, 'base64').toString()] : [text];
      for (const form of forms) if (!shown.has(form)) this.remember(form, isCredential);
    });
  }

  scrub(text: string): string {
    this.beforeScrub?.();
    return this.scrubber.scrub(this.withoutValues(stripVTControlCharacters(text)));
  }

  /** The same write, to be shown. One that edits a long value, or copies one, holds what the scenario has read. */
  scrubAction(action: Action): Action {
    const written = this.hidesWrittenData ? dataWrittenBy(action) : new Set<string>();
    if (this.mayWriteSecretParts && action.verb !== 'delete')
      eachString(action.verb === 'patch' ? action.patch : action.object, [], (text, path, name) => {
        const isNamed = /^(op|path|kind|apiVersion|name|namespace|type)$/.test(name);
        if (isNamed || this.publicText.includes(text) || isHarmless(text, path, name)) return;
        written.add(text);
        // The watch brings the value back, and a recording would keep it if it is a label or an annotation.
        if (path.includes('annotations') || path.includes('labels')) this.scrubber.learn(Buffer.from(text));
      });
    for (const value of written) {
      this.remember(value, true);
      // A script may print one word of a file that it has stored.
      for (const word of value.split(/[\s"'=:,;]+/)) if (!isHarmless(word, [], '')) this.remember(word, false);
    }
    const scrubbed = <T>(value: T) =>
      JSON.parse(JSONStringify(value), (key, item: unknown) => {
        if (typeof item !== 'string' || key === 'path') return item;
        return written.has(item) ? HIDDEN : this.withoutValues(item);
      }) as T;
    // A command shows a Secret's values as digests.
    if (action.verb === 'delete' || action.ref.resource.kind === 'Secret') return action;
    return action.verb === 'patch'
      ? { ...action, patch: scrubbed(action.patch) }
      : { ...action, object: scrubbed(action.object) };
  }

  withoutValues(text: string): string {
    const present = [...this.values].filter((value) => text.includes(value));
    return present.sort((a, b) => b.length - a.length).reduce(withoutValue, text);
  }

  /** A diff shows a long value line by line, and with its quotes escaped. */
  remember(text: string, isCredential: boolean): void {
    const lines = text.includes('\n') ? text.split('\n').map((line) => line.trim()) : [];
    const whole = text.length >= (isCredential ? SHORTEST.credential : SHORTEST.anywhere) ? [text] : [];
    for (const value of [...whole, ...lines.filter((line) => line.length >= SHORTEST.anywhere)]) {
      for (const form of [value, JSON.stringify(value).slice(1, -1)]) {
        this.values.delete(form);
        this.values.add(form);
      }
    }
    for (const oldest of this.values) {
      if (this.values.size <= MOST_VALUES) break;
      this.values.delete(oldest);
      this.hasForgotten = true;
    }
  }
}
