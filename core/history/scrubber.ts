import { createHmac, randomBytes } from 'node:crypto';
import { HIDDEN, PATTERNS, QUOTED_DATA, withoutPatterns } from './secret-patterns.js';

/** Anything shorter would match ordinary words. */
const SHORTEST = 8;
/** Bounds memory on a cluster whose Secrets churn. The values seen longest ago go first. */
const MOST_VALUES = 8000;
const FILTER_SIZE = 1 << 16;
const ALL_PATTERNS = [...PATTERNS, ...QUOTED_DATA];

function slot(text: string, at: number): number {
  return (
    (text.charCodeAt(at) * 7919 + text.charCodeAt(at + 3) * 251 + text.charCodeAt(at + SHORTEST - 1)) % FILTER_SIZE
  );
}

/** Keeps secrets out of text: those it has been told of, raw or in base64, and whatever looks like one. */
export class Scrubber {
  private readonly values = new Set<string>();
  private readonly byPrefix = new Map<string, string[]>();
  /** Counts the known values per slot, which rules out most positions in a text without a lookup. */
  private readonly filter = new Uint16Array(FILTER_SIZE);
  private readonly pinned = new Set<string>();

  /** With one salt, equal values get equal digests; without it, a digest cannot be used to test a guess. */
  constructor(readonly salt = randomBytes(32).toString('hex')) {}

  digest(value: string | Buffer): string {
    return `redacted:${createHmac('sha256', this.salt).update(value).digest('hex').slice(0, 12)}`;
  }

  /** A `pinned` value, such as the user's credential, is never forgotten. */
  learn(value: Buffer, pinned = false): void {
    const text = value.toString().trim();
    const encoded = value.toString('base64').replace(/=+$/, '');
    // The patterns find PEM on their own, and bundles of it are large.
    if (text.startsWith('-----BEGIN ') || text.length < SHORTEST - 2) return;
    for (const form of [text, encoded, JSON.stringify(text).slice(1, -1)]) {
      if (pinned) this.pinned.add(form);
      if (form.length >= SHORTEST) this.remember(form);
    }
  }

  scrub(text: string): string {
    return text.length < SHORTEST ? text : withoutPatterns(this.withoutKnown(text), ALL_PATTERNS);
  }

  /** For a command of ours, in which a Secret's data is hidden already and a ConfigMap's has to stay. */
  scrubCommand(text: string): string {
    return withoutPatterns(this.withoutKnown(text), PATTERNS);
  }

  private withoutKnown(text: string): string {
    let clean = '';
    let copied = 0;
    for (let at = 0; at + SHORTEST <= text.length; at++) {
      if (this.filter[slot(text, at)] === 0) continue;
      const matches = this.byPrefix.get(text.slice(at, at + SHORTEST))?.filter((value) => text.startsWith(value, at));
      if (!matches?.length) continue;
      clean += text.slice(copied, at) + HIDDEN;
      copied = at + Math.max(...matches.map((value) => value.length));
      at = copied - 1;
    }
    return copied === 0 ? text : clean + text.slice(copied);
  }

  private remember(value: string): void {
    const isNew = !this.values.delete(value);
    this.values.add(value);
    if (isNew) this.index(value, 1);
    if (this.values.size <= MOST_VALUES) return;
    for (const oldest of this.values) {
      if (this.values.size <= MOST_VALUES * 0.75) break;
      if (this.pinned.has(oldest)) continue;
      this.values.delete(oldest);
      this.index(oldest, -1);
    }
  }

  private index(value: string, change: 1 | -1): void {
    const prefix = value.slice(0, SHORTEST);
    const bucket = this.byPrefix.get(prefix) ?? [];
    if (change === 1) bucket.push(value);
    else bucket.splice(bucket.indexOf(value), 1);
    if (bucket.length > 0) this.byPrefix.set(prefix, bucket);
    else this.byPrefix.delete(prefix);
    this.filter[slot(value, 0)] = (this.filter[slot(value, 0)] ?? 0) + change;
  }
}
