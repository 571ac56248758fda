import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { markup, type Content } from '../markup.js';
import { OUTPUT } from '../output.js';

/** What to call a file, and its path from the page. */
export type FileLink = [label: string, path: string];

/** The fragment of a scenario's section. An id from results.json may hold anything, and an attribute may not. */
export function anchorOf(id: string): string {
  const isPlain = /^[a-z\d][\w.-]*$/i.test(id) && id !== 'top';
  return isPlain ? id : `scenario-${createHash('sha1').update(id).digest('hex').slice(0, 12)}`;
}

export const stepAnchor = (id: string, number: number): string => `${anchorOf(id)}:step-${number}`;
export const timelineAnchor = (id: string): string => `${anchorOf(id)}:timeline`;

export function fileLink([label, path]: FileLink, anchor?: string): Content {
  return markup`<a class="file" href="${path.split('/').map(encodeURIComponent).join('/')}${anchor && `#${anchor}`}">${label}</a>`;
}

/** The path is from results.json, so it becomes a link only if it is plain and inside the output folder. */
export function outputLink(label: string, path: string): Content {
  return path.split('/').every((part) => /^[\w%-][\w%.-]*$/.test(part)) ? fileLink([label, path]) : label;
}

/** The way from the folder `out` to the summary of the run in `dir`, if it has one. */
export function summaryPathFrom(out: string, dir: string): string | undefined {
  const summary = join(dir, OUTPUT.summary);
  return existsSync(summary) ? relative(out, summary).replaceAll(sep, '/') : undefined;
}

export function fileLinks(files: FileLink[]): Content {
  return files.length > 0 && markup`<nav class="files">${files.map((file) => fileLink(file))}</nav>`;
}
