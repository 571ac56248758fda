// The reference pages are written by hand, but for the sections between "<!-- generated: NAME -->" and "<!-- end -->".
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { apiSections } from './api.js';
import { commandSections } from './commands.js';
import { deadlineSections } from './deadlines.js';
import { ROOT } from './source.js';

const SECTIONS = {
  'docs/api.md': apiSections,
  'docs/commands.md': commandSections,
  'docs/deadlines.md': deadlineSections,
};

export const PAGES = Object.keys(SECTIONS);

/** The page as it should be, with its generated sections made from today's source. */
export async function currentPage(page) {
  const filepath = join(ROOT, page);
  let text = readFileSync(filepath, 'utf8');
  for (const [name, content] of Object.entries(SECTIONS[page]())) {
    const start = `<!-- generated: ${name} -->`;
    const section = new RegExp(`${start}[^]*?<!-- end -->`);
    if (!section.test(text)) throw new Error(`${page} has no section ${start}.`);
    text = text.replace(section, () => `${start}\n\n${content}\n\n<!-- end -->`);
  }
  return format(text, { ...(await resolveConfig(filepath)), filepath });
}
