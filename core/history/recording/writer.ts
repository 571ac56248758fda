import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { messageOf } from '../../base/errors.js';
import type { Entry, Header } from '../entries.js';

const CHUNK = 256 * 1024;

/**
 * Writes a history as gzipped JSON Lines. Each chunk is a whole gzip member, so a killed run leaves a readable file.
 * A full disk must cost neither the verdict nor the cleanup, so no method throws: see `failure`.
 */
export class RecordingWriter {
  /** Why the recording could not be written. Its file has then been removed, since a part could be judged wrongly. */
  failure: string | undefined;
  private file: number | undefined;
  private pending = '';

  constructor(
    private readonly path: string,
    header: Header,
  ) {
    this.observe(header);
    this.flush();
  }

  observe(entry: Entry | Header): void {
    this.pending += `${JSON.stringify(entry)}\n`;
    if (this.pending.length >= CHUNK) this.flush();
  }

  close(): void {
    this.flush();
    if (this.file !== undefined) closeSync(this.file);
  }

  private flush(): void {
    const text = this.pending;
    this.pending = '';
    if (this.failure !== undefined) return;
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      this.file ??= openSync(this.path, 'w');
      writeFileSync(this.file, gzipSync(text, { level: 3 }));
    } catch (error) {
      this.failure = `The recording could not be written: ${(error as NodeJS.ErrnoException).code ?? messageOf(error)}.`;
      if (this.file !== undefined) rmSync(this.path, { force: true });
    }
  }
}
