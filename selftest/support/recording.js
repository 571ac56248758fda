import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

/** The header of a recording, and then its entries. */
export function entriesOf(path) {
  const lines = gunzipSync(readFileSync(path)).toString().trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}
