import { TextDecoder } from 'node:util';

/** For a text file as editors and Windows shells save it: UTF-8, or UTF-16 with a byte order mark, which it drops. */
export function decoderFor(firstBytes: Buffer): TextDecoder {
  const mark = firstBytes.toString('hex', 0, 2);
  return new TextDecoder({ fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8');
}

export function decodeText(bytes: Buffer): string {
  return decoderFor(bytes).decode(bytes);
}
