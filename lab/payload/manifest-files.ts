import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../../core/base/decode.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import { parseManifests } from '../../core/kube/manifests.js';
import type { Manifest } from '../api/resources.js';

export const IN_RELEASE = { 'include.release.openshift.io/self-managed-high-availability': 'true' };
export const CREATE_ONLY = 'release.openshift.io/create-only';

/** Whether each is on. */
export type FeatureGates = Map<string, boolean>;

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

export function readText(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

/** The objects in a file. `render` fills in its placeholders first. */
export function readManifests(file: string, render = (text: string) => text): Manifest[] {
  return parseManifests(render(readText(file)), file);
}

export function namesProfiles({ metadata }: Manifest): boolean {
  return Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith('include.release.openshift.io/'));
}

export function isInProfile({ metadata: { annotations } }: Manifest): boolean {
  return Object.entries(IN_RELEASE).every(([key, value]) => annotations?.[key] === value);
}

/** False for what only a preview cluster gets, and for what a release lists in order to remove it. */
export function isInDefaultFeatureSet({ metadata }: Manifest, gates: FeatureGates): boolean {
  const annotation = (name: string) => metadata.annotations?.[`release.openshift.io/${name}`];
  const sets = annotation('feature-set')?.split(',') ?? ['Default'];
  const holds = (gate: string) => (gate.startsWith('-') ? !gates.get(gate.slice(1)) : gates.get(gate));
  const required = annotation('feature-gate')?.match(/[^,\s]+/g) ?? [];
  return sets.includes('Default') && required.every(holds) && annotation('delete') !== 'true';
}

export function inRelease(manifest: Manifest): Manifest {
  const { metadata } = manifest;
  return { ...manifest, metadata: { ...metadata, annotations: { ...metadata.annotations, ...IN_RELEASE } } };
}
