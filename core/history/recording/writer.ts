import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Entry, Header } from '../entries.js';

const CHUNK = 256 * 1024;

/** Writes a history as gzipped JSON Lines. Each chunk is a whole gzip member, so a killed run leaves a readable file. */
export class RecordingWriter {
  private readonly file: number;
  private pending = '';

  constructor(path: string, header: Header) {
    mkdirSync(dirname(path), { recursive: true });
    this.file = openSync(path, 'w');
    this.observe(header);
    this.flush();
  }

  observe(entry: Entry | Header): void {
    this.pending += `${JSON.stringify(entry)}\n`;
    if (this.pending.length >= CHUNK) this.flush();
  }

  close(): void {
    this.flush();
    closeSync(this.file);
  }

  private flush(): void {
    writeFileSync(this.file, gzipSync(this.pending, { level: 3 }));
    this.pending = '';
  }
}
