import { randomBytes } from 'node:crypto';
import { messageOf } from '../../core/base/errors.js';
import { events } from '../../core/kube/resources.js';
import type { Pod } from '../../core/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import { debug } from '../api/loop.js';
import { timestamp } from '../api/values.js';

export interface PodWarning {
  reason: string;
  message: string;
}

/** Like a kubelet's, the Event is lost if it is refused, as it is in a namespace that is being deleted. */
export async function warnOf(cluster: LabApi, { metadata, spec }: Pod, warning: PodWarning): Promise<void> {
  const { namespace, name, uid } = metadata;
  const now = timestamp();
  const event = {
    ...warning,
    type: 'Warning',
    metadata: { namespace, name: `${name}.${randomBytes(8).toString('hex')}` },
    involvedObject: { apiVersion: 'v1', kind: 'Pod', namespace, name, uid },
    source: { component: 'kubelet', host: spec?.nodeName },
    count: 1,
    firstTimestamp: now,
    lastTimestamp: now,
  };
  await cluster.create(events, event).catch((error) => debug('an Event was lost: %s', messageOf(error)));
}
