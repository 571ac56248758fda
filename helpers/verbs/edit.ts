import { Pointer } from 'rfc6902';
import { Stop } from '../../core/base/verdict.js';
import { describeRef } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

/**
 * Replaces one value of an object with `change(old)`. `path` is a JSON pointer, such as `/data/config.yaml`. A Secret's
 * value is decoded before `change` gets it, and encoded again afterwards.
 *
 * @example
 * const config = cluster.controllerManager.configMap('config');
 * await disrupt.edit(config, '/data/config.yaml', (old) => old.replace('true', 'false'));
 */
export function edit<Value = string>(
  this: OnCluster,
  object: ObjectHandle<KubeObject>,
  path: string,
  change: (old: Value) => Value | Promise<Value>,
  options: ActionOptions = {},
): Promise<void> {
  return this.driver.act(async (read) => {
    const ref = await object.ref();
    const stored: unknown = path.startsWith('/') ? Pointer.fromJSON(path).get(await read(ref)) : undefined;
    if (stored === undefined)
      throw new Stop(
        'inconclusive',
        `${describeRef(ref)} has nothing at "${path}" to edit. A path looks like /data/key.`,
      );
    const isEncoded = ref.resource.kind === 'Secret' && path.startsWith('/data/');
    const edited = await change((isEncoded ? Buffer.from(stored as string, 'base64').toString() : stored) as Value);
    if (edited === undefined) throw new Stop('inconclusive', `The function that edits "${path}" returned nothing.`);
    const value = isEncoded ? Buffer.from(edited as string).toString('base64') : edited;
    return { verb: 'patch', ref, patch: [{ op: 'replace', path, value }], irreversible: options.irreversible };
  }, options);
}
