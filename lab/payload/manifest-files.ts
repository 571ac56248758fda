import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CORE_SCHEMA, loadAll, YAMLException } from 'js-yaml';
import { InputError, messageOf } from '../../helpers/base/errors.js';
import type { Manifest } from '../api/resources.js';

export const IN_RELEASE = { 'include.release.openshift.io/self-managed-high-availability': 'true' };
export const CREATE_ONLY = 'release.openshift.io/create-only';

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export const isManifestName = (name: string) => /\.(ya?ml|json)$/.test(name);

/** The YAML and JSON files of a folder, in the order of their names. */
export function manifestFilesIn(folder: string, recursive = false): string[] {
  const names = readdirSync(folder, { recursive, encoding: 'utf8' }).filter(isManifestName);
  return names
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => !isFolder(path));
}

function objectsOf(document: unknown, file: string): Manifest[] {
  if (document === null || document === undefined) return [];
  const { apiVersion, kind, metadata, items } = document as Partial<Manifest>;
  if (typeof kind === 'string' && kind.endsWith('List') && Array.isArray(items))
    return items.flatMap((item) => objectsOf(item, file));
  if (![apiVersion, kind, metadata?.name].every((value) => typeof value === 'string' && value !== '')) {
    throw new InputError(
      `${file} holds something that is not a manifest: each needs apiVersion, kind and metadata.name.`,
    );
  }
  return [document as Manifest];
}

/** The objects in a file. `render` fills in its placeholders first. */
export function readManifests(file: string, render = (text: string) => text): Manifest[] {
  try {
    // `json` lets a key repeat, as Go's parser does.
    const documents = loadAll(render(readFileSync(file, 'utf8')), null, { schema: CORE_SCHEMA, json: true });
    return documents.flatMap((document) => objectsOf(document, file));
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (!(error instanceof YAMLException)) throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
    throw new InputError(`${file} is not valid YAML or JSON, at line ${error.mark.line + 1}: ${error.reason}.`);
  }
}

export function namesProfiles({ metadata }: Manifest): boolean {
  return Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith('include.release.openshift.io/'));
}

export function isInProfile({ metadata: { annotations } }: Manifest): boolean {
  return Object.entries(IN_RELEASE).every(([key, value]) => annotations?.[key] === value);
}

/** False for what only a preview cluster gets, and for what a release lists in order to remove it. */
export function isInDefaultFeatureSet({ metadata }: Manifest): boolean {
  const annotation = (name: string) => metadata.annotations?.[`release.openshift.io/${name}`];
  const sets = annotation('feature-set')?.split(',') ?? ['Default'];
  return sets.includes('Default') && annotation('feature-gate') === undefined && annotation('delete') !== 'true';
}

export function inRelease(manifest: Manifest): Manifest {
  const { metadata } = manifest;
  return { ...manifest, metadata: { ...metadata, annotations: { ...metadata.annotations, ...IN_RELEASE } } };
}
