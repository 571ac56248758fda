import { Vanished } from '../../disrupt/disruptor.js';
import { HOLD_FINALIZER, isHeld } from '../../disrupt/hold.js';
import { configMaps, describeRef, pods, secrets, type Ref } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { isOperatorPod } from '../../openshift/pods.js';
import type { TrialSetting } from './setting.js';
import { damagedIn } from './settle.js';

function unlessVanished(error: unknown): void {
  if (!(error instanceof Vanished)) throw error;
}

/** An operator that copies a held object copies our finalizer, and could then never prune the copy. */
export async function releaseCopies({ history, operator, disruptor }: TrialSetting): Promise<void> {
  for (const resource of [secrets, configMaps]) {
    for (const { metadata } of operator.namespaces
      .flatMap((namespace) => history.view.list<KubeObject>({ resource, namespace }))
      .filter(isHeld)) {
      const finalizers = metadata.finalizers?.filter((each) => each !== HOLD_FINALIZER);
      const ref = { resource, namespace: metadata.namespace, name: metadata.name };
      await disruptor
        .perform({ verb: 'patch', ref, patch: { metadata: { finalizers } }, irreversible: true })
        .catch(unlessVanished);
    }
  }
}

export interface Repair {
  note: string;
  isRestart: boolean;
}

/** Does what an administrator would: deletes what a bad value has spread to, or else restarts the operator. */
export async function repair(setting: TrialSetting): Promise<Repair> {
  const { history, operator, disruptor, deadlines } = setting;
  const spoiled = damagedIn(setting).flatMap(({ ref }) => (history.view.get(ref) ? ref : []));
  const own = history.view
    .list({ resource: pods, namespace: operator.home })
    .filter((pod) => isOperatorPod(pod, operator))
    .map(({ metadata: { namespace, name } }): Ref => ({ resource: pods, namespace, name }));
  const doomed = spoiled.length > 0 ? spoiled : own;
  const receipts = await Promise.all(
    doomed.map((ref) => disruptor.perform({ verb: 'delete', ref }).catch(unlessVanished)),
  );
  const lingers = () =>
    receipts.some((receipt) => receipt && history.view.get(receipt.ref)?.metadata.uid === receipt.uid);
  const limit = history.now() + deadlines.recreate;
  while (lingers() && history.now() < limit) await setting.glance();
  const note = `Deleted ${doomed.map(describeRef).join(', ')} to get the operator to settle`;
  return { note, isRestart: spoiled.length === 0 };
}
