import { InputError } from '../../core/base/errors.js';
import { describeRef } from '../../core/kube/resources.js';
import type { ConfigMap, Secret } from '../../core/kube/types.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

/**
 * Replaces the data of `to` with the data of `from`. Both must be Secrets, or both ConfigMaps.
 *
 * @example
 * const dns = cluster.operator('dns');
 * await disrupt.copyData(dns.home.secret('metrics-tls'), dns.secret('dns-default-metrics-tls'));
 */
export function copyData<T extends Secret | ConfigMap>(
  this: OnCluster,
  from: ObjectHandle<T>,
  to: ObjectHandle<T>,
  options: ActionOptions = {},
): Promise<void> {
  const title = `Copy the data of ${from.namespace}/${from.name} to ${to.namespace}/${to.name}`;
  return this.driver.act(
    async (read) => {
      const [source, ref] = [await from.ref(), await to.ref()];
      // A Secret's values would be in the clear in a ConfigMap.
      if (source.resource.id !== ref.resource.id)
        throw new InputError(`Cannot copy ${describeRef(source)} to ${describeRef(ref)}: they are of different kinds.`);
      const [theirs, own]: [ConfigMap, ConfigMap] = [await read(source), await read(ref)];
      const replacing = (field: 'data' | 'binaryData') => {
        const dropped = Object.keys(own[field] ?? {}).map((key) => [key, null] as const);
        return (own[field] ?? theirs[field]) && { ...Object.fromEntries(dropped), ...theirs[field] };
      };
      const patch = { data: replacing('data'), binaryData: replacing('binaryData') };
      return { verb: 'patch', ref, patch, irreversible: options.irreversible };
    },
    { title, ...options },
  );
}
