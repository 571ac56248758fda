import { stat } from 'node:fs/promises';
import { InputError, messageOf } from '../../base/errors.js';
import { groupOf } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { contentOf } from '../bytes/content.js';
import { Budget, LIMITS } from '../limits.js';
import { archiveReaderFor } from './archives.js';
import { filesInFolder, openFile, type DumpFile } from './files.js';
import { readObjectFile } from './object-file.js';

async function* objectsInFile(file: DumpFile, budget: Budget): AsyncGenerator<KubeObject> {
  const content = await contentOf(file.open(), budget);
  try {
    const filesIn = file.archives.length < LIMITS.layers ? archiveReaderFor(content.head) : undefined;
    if (filesIn) {
      for await (const inner of filesIn(file, content, budget)) yield* objectsInFile(inner, budget);
    } else if (file.path === '' || /\.(ya?ml|json)(\.gz)?$/.test(file.path)) {
      const { lists, fault } = await readObjectFile(file, content, { is: 'loose', root: '' });
      if (fault?.needed) throw new InputError(fault.message);
      yield* lists.flat();
    }
  } finally {
    await content.close();
  }
}

/** Every object of a dump, whole and not redacted. A must-gather holds many of them twice. */
export async function allObjectsIn(path: string): Promise<KubeObject[]> {
  const budget = new Budget();
  const objects = new Map<string, KubeObject>();
  try {
    const sole = { path: '', name: path, archives: [], onDisk: path, open: () => openFile(path) };
    for await (const file of (await stat(path)).isDirectory() ? filesInFolder(path, budget) : [sole]) {
      if ('error' in file) throw file.error;
      for await (const object of objectsInFile(file, budget)) {
        const { apiVersion = '', kind, metadata } = object;
        objects.set([groupOf(apiVersion), kind, metadata.namespace, metadata.name].join(' '), object);
      }
    }
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`Cannot read ${path}: ${messageOf(error)}.`);
  }
  if (objects.size === 0) throw new InputError(`${path} holds no Kubernetes objects.`);
  return [...objects.values()];
}
