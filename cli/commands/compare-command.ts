import { basename, dirname } from 'node:path';
import { exitCodeOf } from '../../core/base/verdict.js';
import { shortest, type Terminal } from '../run/terminal.js';
import { compare, COMPARISON_NAMES, hasNothingToShow, tallyOfChanges } from '../../core/report/compare/comparison.js';
import { writeComparison } from '../../core/report/compare/write.js';
import { OUTPUT } from '../../core/report/output.js';
import { readResults } from '../../core/report/read.js';

const dirOf = (path: string) => (basename(path) === OUTPUT.results ? dirname(path) : path);

/** Each of `before` and `after` is the output folder of a run or a sweep, or the results.json in it. */
export async function compareRuns(before: string, after: string, out: string, terminal: Terminal): Promise<number> {
  const dirs = { before: dirOf(before), after: dirOf(after) };
  const comparison = compare(await readResults(dirs.before), await readResults(dirs.after));
  for (const { named, change, ...sides } of comparison.pairs.filter((pair) => !hasNothingToShow(pair))) {
    const [was, is] = [sides.before, sides.after].map((scenario) => scenario?.verdict ?? 'not run');
    terminal.say(`${change.padEnd(17)} ${named.id}: ${was} before, ${is} after`);
  }
  const others = tallyOfChanges(comparison.pairs.filter(hasNothingToShow));
  if (others) terminal.say(`${'the rest'.padEnd(17)} ${others}`);
  for (const slowdown of comparison.slowdowns) terminal.say(`${'slowed'.padEnd(17)} ${slowdown}`);
  for (const caution of comparison.cautions) terminal.say(`  caution: ${caution}`);
  terminal.say(`\n${COMPARISON_NAMES[comparison.verdict].toUpperCase().padEnd(17)} ${comparison.reason}`);
  const files = await writeComparison(comparison, dirs, out);
  terminal.say(`Reports: ${files.map((file) => shortest(file)).join(', ')}`);
  return exitCodeOf(comparison.verdict);
}
