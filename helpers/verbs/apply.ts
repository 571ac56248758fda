import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { decodeText } from '../../core/base/decode.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import type { Action } from '../../core/faults/action.js';
import { ChangedNothing } from '../../core/engine/performer.js';
import { parseManifests, type Manifest } from '../../core/kube/manifests.js';
import { describeRef } from '../../core/kube/resources.js';
import type { AnyObject } from '../cluster.js';
import { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

const FILE = /^[^\n]*\.(ya?ml|json)$/i;

function manifestsOf(source: string | URL): Manifest[] {
  if (typeof source === 'string' && !FILE.test(source)) return parseManifests(source, 'The manifest');
  const name = basename(String(source));
  try {
    return parseManifests(decodeText(readFileSync(source)), name);
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`Cannot read ${name}: ${messageOf(error)}`);
  }
}

/**
 * Creates each object of a manifest, or merge-patches the one that exists, and returns the objects in the manifest's
 * order. `source` is YAML text, or the path or URL of a local `.yaml` or `.json` file. Each namespaced object must name
 * its namespace.
 *
 * @example
 * const [settings] = await disrupt.apply(`
 *   apiVersion: v1
 *   kind: ConfigMap
 *   metadata: { namespace: openshift-monitoring, name: cluster-monitoring-config }
 *   data: { config.yaml: 'enableUserWorkload: true' }
 * `);
 */
export async function apply(
  this: OnCluster,
  source: string | URL,
  { irreversible }: { irreversible?: boolean } = {},
): Promise<[ObjectHandle<AnyObject>, ...ObjectHandle<AnyObject>[]]> {
  const { driver } = this;
  const handles: ObjectHandle<AnyObject>[] = [];
  const unchanged: string[] = [];
  for (const manifest of manifestsOf(source)) {
    const { apiVersion = '', kind = '', metadata } = manifest;
    const handle = new ObjectHandle<AnyObject>(driver, { apiVersion, kind }, metadata.namespace, metadata.name);
    const ref = await handle.ref();
    const action: Action = (await handle.exists())
      ? { verb: 'patch', ref, patch: manifest, irreversible }
      : { verb: 'create', ref, object: manifest, irreversible };
    const receipt = await driver.relay.send(action);
    if (receipt?.changed === false) unchanged.push(describeRef(ref));
    handles.push(handle);
  }
  const [first, ...others] = handles;
  if (!first) throw new InputError('The manifest holds no object.');
  if (unchanged.length === handles.length) throw new ChangedNothing(unchanged.join(', '));
  return [first, ...others];
}
