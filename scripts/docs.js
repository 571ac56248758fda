// `npm run docs`: brings the generated sections of the reference pages up to date with the source.
import { writeFileSync } from 'node:fs';
import { currentPage, PAGES } from './reference/pages.js';

for (const page of PAGES) writeFileSync(page, await currentPage(page));
