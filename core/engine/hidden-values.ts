import { JSONStringify } from 'json-with-bigint';
import { stripVTControlCharacters } from 'node:util';
import type { Action } from '../faults/action.js';
import { redact } from '../history/redact.js';
import type { Scrubber } from '../history/scrubber.js';
import { namesCredential } from '../history/secret-patterns.js';
import type { KubeObject } from '../kube/types.js';

/** Anything shorter would match ordinary words. Where a credential is likely, that is the lesser evil. */
const SHORTEST = { anywhere: 8, credential: 4 };
/** The values seen longest ago go first. */
const MOST_VALUES = 20_000;
/** The API's own words, such as IfNotPresent, ClusterIP and /dev/termination-log. */
const VOCABULARY =
  /^(([A-Z][a-z]+){2,}[A-Z]*|[A-Z][a-z]+[A-Z]{2,}|Recreate|namespace|\/dev\/termination-log|default-scheduler)$/;

function eachString(value: unknown, path: string[], visit: (text: string, path: string[]) => void): void {
  if (typeof value === 'string') visit(value, path);
  else if (typeof value === 'object' && value !== null)
    for (const [key, item] of Object.entries(value))
      if (key !== 'managedFields') eachString(item, [...path, key], visit);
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
  /** It has had to forget values, so its scrubbing may leave some in. */
  hasForgotten = false;
  /** Lets the gateway hand over what its clients have read by now. */
  beforeScrub: (() => void) | undefined;
  private readonly values = new Set<string>();
  private readonly learnt = new WeakSet<KubeObject>();

  constructor(readonly scrubber: Scrubber) {}

  /** To be called before a scenario gets to see an object. */
  learn(object: KubeObject, published?: KubeObject): void {
    if (this.learnt.has(object)) return;
    this.learnt.add(object);
    const shown = new Set<string>();
    eachString(published ?? redact(object, this.scrubber), [], (text) => shown.add(text));
    eachString(object, [], (text, path) => {
      const isSecretData = object.kind === 'Secret' && path[0] === 'data';
      if (shown.has(text) && !isSecretData) return;
      const key = path.at(-1) ?? '';
      const isCredential = isSecretData || namesCredential(key) || (key === 'value' && path.includes('env'));
      if (!isCredential && VOCABULARY.test(text)) return;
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
    const scrubbed = <T>(value: T) =>
      JSON.parse(JSONStringify(value), (key, item: unknown) =>
        typeof item === 'string' && key !== 'path' ? this.withoutValues(item) : item,
      ) as T;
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
  private remember(text: string, isCredential: boolean): void {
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
