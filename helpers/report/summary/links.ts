import { createHash } from 'node:crypto';
import { markup, type Content } from '../markup.js';

/** What to call a file that lies beside the page, and its path from there. */
export type FileLink = [label: string, path: string];

/** The fragment of a scenario's section. An id from results.json may hold anything, and an attribute may not. */
export function anchorOf(id: string): string {
  const isPlain = /^[a-z\d][\w.-]*$/i.test(id) && id !== 'top';
  return isPlain ? id : `scenario-${createHash('sha1').update(id).digest('hex').slice(0, 12)}`;
}

/** Only a plain path inside the output folder becomes a link. */
export function fileLink([label, path]: FileLink): Content {
  const parts = path.split('/');
  if (!parts.every((part) => /^[\w%-][\w%.-]*$/.test(part))) return label;
  return markup`<a class="file" href="${parts.map(encodeURIComponent).join('/')}">${label}</a>`;
}

export function fileLinks(files: FileLink[]): Content {
  return files.length > 0 && markup`<nav class="notice files">${files.map(fileLink)}</nav>`;
}
