import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { JSONStringify } from 'json-with-bigint';
import { RELEASE } from '../api/names.js';
import type { Manifest } from '../api/resources.js';

/** Writes a release payload, as the real cluster-version operator reads it. Returns its folders by their place in the image. */
export function writeRelease(folder: string, files: Map<string, Manifest[]>): Record<string, string> {
  // It would fill in the templates of the first. Its own manifests are filled in already, and go with the rest.
  const [own, rest] = [join(folder, 'manifests'), join(folder, 'release-manifests')];
  for (const each of [own, rest]) mkdirSync(each, { recursive: true });
  const write = (name: string, ...documents: object[]) =>
    writeFileSync(join(rest, name), documents.map((document) => JSONStringify(document)).join('\n'));
  for (const [name, manifests] of files) if (manifests.length > 0) write(name, ...manifests);
  write('release-metadata', { kind: 'cincinnati-metadata-v0', version: RELEASE });
  write('image-references', {
    apiVersion: 'image.openshift.io/v1',
    kind: 'ImageStream',
    metadata: { name: RELEASE },
    spec: { tags: [] },
  });
  return { '/manifests': own, '/release-manifests': rest };
}
