import { describeRef } from '../../core/kube/resources.js';
import { ObjectHandle } from '../handles.js';
import { GatewayHandle } from '../operator-gateway.js';
import { OperatorHandle } from '../places.js';
import type { OnCluster } from '../subject.js';

/** Deletes an object and, unless the operator has by then, makes it anew with another UID. */
export async function recreate(this: OnCluster, object: ObjectHandle, { by }: { by: OperatorHandle }): Promise<void> {
  const ref = await object.ref();
  const gateway = await GatewayHandle.of(this.driver, by.discovered);
  await gateway.step(`Delete ${describeRef(ref)}, and make it anew`, { do: 'recreate', ref });
}

/** Stops the operator, takes back all that it has ever written, and starts it as if for the first time. */
export async function reinstall(this: OnCluster, operator: OperatorHandle): Promise<void> {
  const gateway = await GatewayHandle.of(this.driver, operator.discovered);
  await gateway.step(`Have the ${operator.name} operator install itself again`, { do: 'reinstall' });
}
