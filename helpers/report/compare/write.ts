import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../../base/errors.js';
import { replaceFile } from '../output.js';
import { refuseForeignFiles } from '../own-files.js';
import type { Comparison } from './comparison.js';
import { comparisonPage } from './page.js';
import { comparisonText } from './text.js';

/** Prow shows a page inline if its name has "-summary". */
const PAGE = 'comparison-summary.html';
const TEXT = 'comparison.md';

/** Returns the paths of the page and the text. */
export async function writeComparison(comparison: Comparison, out: string): Promise<string[]> {
  refuseForeignFiles(out, [PAGE, TEXT]);
  const [page, text] = [comparisonPage(comparison, [['Text for the bug', TEXT]]), comparisonText(comparison)];
  try {
    await mkdir(out, { recursive: true });
    await replaceFile(join(out, PAGE), page);
    await replaceFile(join(out, TEXT), text);
  } catch (error) {
    throw new InputError(`Cannot write to ${out}: ${messageOf(error)}`);
  }
  return [join(out, PAGE), join(out, TEXT)];
}
