import { describeRef } from '../../core/kube/resources.js';
import { ObjectHandle } from '../handles.js';
import { FaultProxyHandle } from '../fault-proxy-handle.js';
import { OperatorHandle } from '../places.js';
import type { OnCluster } from '../subject.js';

/**
 * Deletes an object and, unless the operator `by` is quicker, creates it again with another UID. This is a step for
 * `learnRepair` or `missEvents`, and it has no undo.
 *
 * @example
 * const dns = cluster.operator('dns');
 * await disrupt.learnRepair(dns, () => disrupt.recreate(dns.configMap('dns-default'), { by: dns }));
 */
export async function recreate(this: OnCluster, object: ObjectHandle, { by }: { by: OperatorHandle }): Promise<void> {
  const ref = await object.ref();
  const faultProxy = await FaultProxyHandle.of(this.driver, by.discovered);
  await faultProxy.step(`Delete ${describeRef(ref)}, and make it anew`, { do: 'recreate', ref });
}

/**
 * Stops the operator, takes back all that it has ever written, and starts it as if for the first time. This is a step
 * for `learnRepair`, and it has no undo.
 *
 * @example
 * const dns = cluster.operator('dns');
 * await disrupt.learnRepair(dns, () => disrupt.reinstall(dns));
 */
export async function reinstall(this: OnCluster, operator: OperatorHandle): Promise<void> {
  const faultProxy = await FaultProxyHandle.of(this.driver, operator.discovered);
  await faultProxy.step(`Have the ${operator.name} operator install itself again`, { do: 'reinstall' });
}
