export const MIB = 1024 * 1024;

/** What `check` reads at most. Real dumps stay far below these; a decompression bomb does not. */
export const LIMITS = {
  /** Bytes in one YAML or JSON file. */
  file: 128 * MIB,
  /** Characters in one line of a recording or a log. */
  line: 8 * MIB,
  /** Lines in one recording or log. */
  lines: 20_000_000,
  /** Bytes in an archive, unpacked. */
  archive: 32 * 1024 * MIB,
  /** Files in a dump. */
  files: 500_000,
  /** Levels in a document, and of folders in a dump. */
  nesting: 64,
};
