import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isFolder, isManifestName, manifestFilesIn } from './manifest-files.js';

/** Where a build stage has the checkout. */
const IN_BUILDER = /^\/go\/src\/[^/]+\/[^/]+\/[^/]+\//;

function filesAt(path: string): string[] {
  if (isFolder(path)) return manifestFilesIn(path);
  if (!isFolder(dirname(path))) return [];
  const literals = basename(path)
    .split('*')
    .map((part) => part.replaceAll(/[^\w-]/g, '\\$&'));
  const pattern = new RegExp(`^${literals.join('.*')}$`);
  return manifestFilesIn(dirname(path)).filter((file) => pattern.test(basename(file)));
}

/** The files of a checkout that its Dockerfile copies into the image's `/manifests`, by the name that they get there. */
export function copiedManifests(checkout: string): Map<string, string> {
  const dockerfiles = readdirSync(checkout)
    .filter((name) => name.startsWith('Dockerfile'))
    .sort();
  const dockerfile = join(checkout, dockerfiles.find((name) => /rhel|ocp/.test(name)) ?? 'Dockerfile');
  const copied = new Map<string, string>();
  if (!existsSync(dockerfile) || isFolder(dockerfile)) return copied;
  for (const [, line = ''] of readFileSync(dockerfile, 'utf8')
    .replaceAll('\\\n', ' ')
    .matchAll(/^(?:COPY|ADD) +(.*)/gm)) {
    const sources = line
      .trim()
      .split(/\s+/)
      .filter((word) => !word.startsWith('--'));
    const target = sources.pop() ?? '';
    if (!/^\/?manifests(\/|$)/.test(target)) continue;
    for (const file of sources.flatMap((source) => filesAt(join(checkout, source.replace(IN_BUILDER, ''))))) {
      copied.set(basename(isManifestName(target) ? target : file), file);
    }
  }
  return copied;
}
