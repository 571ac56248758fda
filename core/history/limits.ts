export const MIB = 1024 * 1024;

/** What `check` reads at most. Real dumps stay far below these; a decompression bomb does not. */
export const LIMITS = {
  /** Bytes in one YAML or JSON file. */
  file: 128 * MIB,
  /** Characters in one line of a recording or a log. */
  line: 8 * MIB,
  /** Lines in one recording or log. */
  lines: 20_000_000,
  /** Bytes that are unpacked, in all archives together. */
  unpacked: 32 * 1024 * MIB,
  /** Characters that are kept of objects and logs until the whole dump has been read. */
  kept: 1024 * MIB,
  /** Bytes in a zip that is no file on disk. Its index is at its end, so it has to be held in memory. */
  zip: 512 * MIB,
  /** Bytes that a zstd stream may refer back to. The zstd program has the same limit. */
  window: 128 * MIB,
  /** Bytes that bzip2 may give at once, for the 1 MB that its decoder holds back. */
  burst: 512 * MIB,
  /** Files and folders in a dump, with those in its archives. */
  files: 500_000,
  /** Levels in a document, and of folders in a dump. */
  nesting: 64,
  /** Archives inside each other, and layers of compression around one file. */
  layers: 8,
};

/** One file is past a limit. The message is a phrase that can follow the file's name. */
export class LimitError extends Error {}

/** The whole input is past a limit, so reading stops. */
export class BudgetError extends LimitError {}

/** What one input has used of the limits that all its files share. */
export class Budget {
  private readonly used = { unpacked: 0, kept: 0, files: 0 };

  constructor(private readonly limits = LIMITS) {}

  countFile(): void {
    this.spend('files', 1, `more than the limit of ${this.limits.files} files`);
  }

  keep(characters: number): void {
    this.spend('kept', characters, `holds more to judge than the limit of ${this.limits.kept / MIB} MiB`);
  }

  async *metered(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    const excess = `unpacks to more than the limit of ${this.limits.unpacked / MIB / 1024} GiB`;
    for await (const chunk of chunks) {
      this.spend('unpacked', chunk.length, excess);
      yield chunk;
    }
  }

  private spend(what: keyof Budget['used'], amount: number, excess: string): void {
    this.used[what] += amount;
    if (this.used[what] > this.limits[what]) throw new BudgetError(excess);
  }
}
