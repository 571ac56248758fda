import { basename, isAbsolute, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** A source map leads from the compiled files to their source. */
const ROOTS = basename(ROOT) === 'dist' ? [ROOT, join(ROOT, '..')] : [ROOT];
const OUR_FOLDERS = ROOTS.flatMap((root) => ['cli', 'helpers', 'core'].map((folder) => join(root, folder, '/')));
const FRAME = /^\s+at (?:.*? \(|async )?(.+?):(\d+):\d+\)?$/;

/** Our own scenarios are in a package too, once it is installed. */
function isOfLibrary(file: string): boolean {
  const [, ...packages] = file.split(/[/\\]node_modules[/\\]/);
  return packages.length > 0 && !/^ocp-recovery[/\\]/.test(packages.at(-1) ?? '');
}

/** The first frame of an error's stack that lies in a spec. */
function placeInSpec(error: unknown): { frame: string; file: string; line: string | undefined } | undefined {
  for (const frame of error instanceof Error ? (error.stack ?? '').split('\n') : []) {
    const [, place = '', line] = FRAME.exec(frame) ?? [];
    const file = place.startsWith('file:') ? fileURLToPath(place) : place;
    const isOurs = OUR_FOLDERS.some((folder) => file.startsWith(folder));
    if (isAbsolute(file) && !isOurs && !isOfLibrary(file)) return { frame, file, line };
  }
  return undefined;
}

/** The spec's frame, as the stack has it: "    at /path/to/a.spec.ts:7:3". */
export function specFrameOf(error: unknown): string | undefined {
  return placeInSpec(error)?.frame;
}

/** A report is no place for a home folder. */
export function shortPathOf(file: string): string {
  const fromHere = relative('.', file);
  return fromHere.startsWith('..') ? basename(file) : fromHere;
}

/** "file:line" of the place in a spec from which an error's stack comes. */
export function specLineOf(error: unknown): string | undefined {
  const place = placeInSpec(error);
  return place && `${shortPathOf(place.file)}:${place.line}`;
}

/** The absolute path of the spec from which an error's stack comes. */
export function specFileOf(error: unknown): string | undefined {
  return placeInSpec(error)?.file;
}
