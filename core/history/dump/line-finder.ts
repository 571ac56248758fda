import { isDated, withoutKubeletStamp, withoutPrefix } from './log-lines.js';

/** How a line of klog, logrus, zap or Go's own logger begins. The kubelet's stamp may come first. */
const LOG_START = new RegExp(
  [
    String.raw`(?:\d{4}-\d\d-\d\dT\S+ )?[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+\s+\d+ \S+:\d+\]`,
    String.raw`time="\d{4}-\d\d-\d\d`,
    String.raw`\{"(?:level|ts)": ?["\d]`,
    String.raw`\d{4}-\d\d-\d\dT\S+\s+(?:DEBUG|INFO|WARN|ERROR)\s`,
    String.raw`(?<=^[\s>]+)\d{4}/\d\d/\d\d \d\d:\d\d:\d\d `,
  ].join('|'),
);
/** A log that is quoted further into a line than this is part of a paragraph. */
const LONGEST_PREFIX = 250;

export const holdsLogLine = (text: string) => LOG_START.test(text);

/** Matches the prefixes of the same viewer: "Tue, May 12 | " gives a pattern that also fits "Wed, May 13 | ". */
export function patternLike(prefix: string): RegExp {
  const pieces = prefix.match(/[a-z\d]+|\s+(?=\S)|[^]/gi) ?? [];
  const patterns = pieces.map((piece, index) => {
    if (/^[a-z\d]/i.test(piece)) return '[a-zA-Z\\d]+';
    return /^\s/.test(piece) && /\S/.test(pieces[index + 1] ?? '') ? '\\s+' : piece.replace(/[^\s_]/, '\\$&');
  });
  return new RegExp(`^${patterns.join('')}`);
}

/**
 * Finds the log's own text in each line of a pasted or exported log, whatever a viewer, grep or an editor put before it.
 * The lines of a stack have no header to find, so they lose a prefix like that of the last line that had one.
 */
export class LineFinder {
  private prefix = '';
  private pattern: RegExp | undefined;

  find(raw: string): string {
    const line = withoutPrefix(raw);
    const start = line.slice(0, LONGEST_PREFIX + 100).search(LOG_START);
    if (start === -1 || start > LONGEST_PREFIX) return this.pattern ? line.replace(this.pattern, '') : line;
    // The kubelet's stamp stays, since klog's gives no year.
    const isStamp = isDated(line) && withoutKubeletStamp(line.slice(0, start)) === '';
    const prefix = isStamp ? '' : line.slice(0, start);
    if (prefix !== this.prefix) this.pattern = prefix ? patternLike(prefix) : undefined;
    this.prefix = prefix;
    return line.slice(prefix.length);
  }
}
