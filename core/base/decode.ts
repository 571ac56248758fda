import { StringDecoder } from 'node:string_decoder';

const BYTE_ORDER_MARKS: Record<string, string | undefined> = { efbb: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };

/** Decodes a file piece by piece, as editors and Windows shells save it: UTF-8, or UTF-16 with a byte order mark. */
export function decoderFor(firstBytes: Buffer): (bytes: Buffer) => string {
  const marked = BYTE_ORDER_MARKS[firstBytes.toString('hex', 0, 2)];
  // TextDecoder drops the mark, but would make a large recording a tenth slower to judge.
  const decoder = marked ? new TextDecoder(marked) : new StringDecoder();
  return (bytes) => (decoder instanceof StringDecoder ? decoder.write(bytes) : decoder.decode(bytes, { stream: true }));
}

export function decodeText(bytes: Buffer): string {
  return decoderFor(bytes)(bytes);
}
