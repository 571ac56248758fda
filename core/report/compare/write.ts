import { writeOwnFiles } from '../own-files.js';
import { summaryPathFrom, type FileLink } from '../summary/links.js';
import type { Comparison } from './comparison.js';
import { comparisonPage } from './page.js';
import { comparisonText } from './text.js';
import { SIDES } from './wording.js';

/** Prow shows a page inline if its name has "-summary". */
const PAGE = 'comparison-summary.html';
const TEXT = 'comparison.md';

/** `dirs` are the output folders of the two runs. Returns the paths of the page and the text. */
export function writeComparison(
  comparison: Comparison,
  dirs: Record<'before' | 'after', string>,
  out: string,
): Promise<string[]> {
  const runs = SIDES.flatMap(([side]): FileLink[] => {
    const path = summaryPathFrom(out, dirs[side]);
    return path ? [[`The run ${side}`, path]] : [];
  });
  return writeOwnFiles(out, {
    [PAGE]: comparisonPage(comparison, [...runs, ['Text for the bug', TEXT]]),
    [TEXT]: comparisonText(comparison),
  });
}
