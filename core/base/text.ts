/** Control characters but newline and tab, direction overrides, and what XML cannot hold. */
const UNSAFE = /(?![\n\t])[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Spells out whatever a terminal or a parser might obey, so that text from a cluster stays text. */
export function plain(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function firstLine(text: string): string {
  return text.split('\n', 1)[0] ?? '';
}

/** Someone else's words, on one line of bounded length. */
export function quote(text: string, length = 240): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return `"${line.length > length ? `${line.slice(0, length)}…` : line}"`;
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}
