/** Odd numbers, one for each half of a fingerprint. */
const FACTORS = { low: 0x9e3779b1, high: 0x5f356495 };
/** Separators between values. They are no UTF-16 code units, so that no text can imitate them. */
const MARKS = { text: -1, other: -2, list: -3, map: -4, end: -5 };

const mix = (state: number, code: number, factor: number) => Math.imul(state ^ (state >>> 15) ^ code, factor);

/**
 * A 53-bit number that tells one JSON value from another. It is no defence against someone who looks for a collision.
 * Every watch event is fingerprinted, and JSON.stringify with SHA-1 would cost half as much again as parsing it.
 */
export class Fingerprint {
  private low = 0;
  private high = 0;

  add(value: unknown): this {
    if (typeof value === 'string') return this.addText(value, MARKS.text);
    if (typeof value !== 'object' || value === null) return this.addText(String(value), MARKS.other);
    if (Array.isArray(value)) {
      this.addText('', MARKS.list);
      for (const item of value) this.add(item);
    } else {
      this.addText('', MARKS.map);
      for (const key in value) this.add(key).add((value as Record<string, unknown>)[key]);
    }
    return this.addText('', MARKS.end);
  }

  value(): number {
    return (this.high >>> 11) * 2 ** 32 + (this.low >>> 0);
  }

  private addText(text: string, mark: number): this {
    let { low, high } = this;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      low = mix(low, code, FACTORS.low);
      high = mix(high, code, FACTORS.high);
    }
    this.low = mix(low, mark, FACTORS.low);
    this.high = mix(high, mark, FACTORS.high);
    return this;
  }
}
