import type { KubeObject, Service } from '../../core/kube/types.js';
import type { ScenarioState } from '../../core/engine/driver.js';
import type { OnObject, Within } from '../subject.js';
import { neverSeen } from './predicate.js';
import { describeValues, pathsThatDiffer } from './seen-values.js';
import { waitForObject } from './wait-for-object.js';

/** The cluster counts changes in these, so they never go back. */
const COUNTERS = ['deployment.kubernetes.io/revision', 'deprecated.daemonset.template.generation'];

function contentOf(object: KubeObject, isRecreated: boolean): object {
  const { metadata, status: _status, ...content } = structuredClone(object) as Service & { status?: unknown };
  for (const key of COUNTERS) delete metadata.annotations?.[key];
  if (isRecreated && object.kind === 'Service') {
    delete content.spec?.clusterIP;
    delete content.spec?.clusterIPs;
  }
  return { ...content, metadata: { labels: metadata.labels, annotations: metadata.annotations } };
}

/** It is as it was before the scenario first wrote to it, apart from its status. The deadline runs from our write. */
export async function toBeRestored(this: OnObject, { within = 'recreate' }: Within = {}): Promise<void> {
  const { hidden } = this.driver;
  const watched = await this.watched();
  const { subject, only: ref } = watched;
  const doubt = (state: ScenarioState) =>
    state.original(ref)
      ? undefined
      : (neverSeen(watched, state) ?? `${subject} did not exist at first, so it cannot be restored.`);
  await waitForObject(this, 'to be restored', { within, sinceWrite: true, mustLast: true, doubt }, (object, state) => {
    const original = state.original(ref) ?? object;
    const isRecreated = object.metadata.uid !== original.metadata.uid;
    const [now, before] = [object, original].map((each) => {
      hidden.learn(each);
      return contentOf(each, isRecreated);
    });
    const paths = pathsThatDiffer(now, before);
    return { holds: paths.length === 0, seen: describeValues(now, before, paths, hidden) || 'it is as it was' };
  });
}
