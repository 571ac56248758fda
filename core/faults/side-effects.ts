// What the cluster's controllers do in answer to a write, where setting the object back would not take that back.
import { valueAt } from '../base/tree.js';
import type { Client } from '../kube/client.js';
import { ifServed } from '../kube/discovery.js';
import { describeRef, groupOf, pods, resource, type Ref } from '../kube/resources.js';
import type { KubeObject, Pod } from '../kube/types.js';
import type { Action } from './action.js';
import type { Dependents } from './dependents.js';
import { changedContent } from './fields.js';
import { runsHostPod } from './host-access.js';
import { claimOrdinals, HOLDS_MORE_THAN_ITSELF } from './remedy.js';

const claims = resource('v1', 'PersistentVolumeClaim');
/** The names under which custom resources say how many of something they keep. */
const COUNT = /replicas$|^(size|instances|members|count)$/i;
const MOST_NAMED = 20;

interface Taint {
  key: string;
  effect: string;
}

/** A controller that is told to keep fewer deletes some of what the object owns, and we cannot know which. */
async function lostByScalingDown(dependents: Dependents, ref: Ref, current: KubeObject, after: KubeObject) {
  // Kubernetes' own workloads remove only pods. `remedy.ts` has the rule for a StatefulSet's claims.
  if (!groupOf(ref.resource.apiVersion).includes('.')) return undefined;
  const isLowered = changedContent(current, after).some(
    ({ path, before, after: value = 0 }) =>
      path[0] === 'spec' && COUNT.test(path.at(-1) ?? '') && typeof before === 'number' && Number(value) < before,
  );
  const owned = isLowered ? await dependents.of(ref, current.metadata.uid ?? '') : [];
  const precious = owned.find((each) => HOLDS_MORE_THAN_ITSELF.includes(each.ref.resource.kind));
  return precious && `its controller may then delete ${describeRef(precious.ref)}, with what that holds`;
}

async function lostByEviction(client: Client, ref: Ref, current: KubeObject, after: KubeObject) {
  const evicting = (node: KubeObject) =>
    ((valueAt(node, ['spec', 'taints']) ?? []) as Taint[]).filter(({ effect }) => effect === 'NoExecute');
  const added = evicting(after).filter(({ key }) => !evicting(current).some((taint) => taint.key === key));
  if (ref.resource.kind !== 'Node' || added.length === 0) return undefined;
  const tolerates = (pod: Pod, { key }: Taint) =>
    ((valueAt(pod, ['spec', 'tolerations']) ?? []) as (Partial<Taint> & { tolerationSeconds?: number })[]).some(
      (each) =>
        (each.key ?? key) === key && (each.effect ?? 'NoExecute') === 'NoExecute' && !('tolerationSeconds' in each),
    );
  const { items } = await client.list({ resource: pods }, { query: { fieldSelector: `spec.nodeName=${ref.name}` } });
  // OpenShift's operators make their guard and installer pods anew, though no owner reference says so.
  const lost = items.find(
    (pod) =>
      !pod.metadata.ownerReferences?.length &&
      !pod.metadata.namespace?.startsWith('openshift-') &&
      !added.every((taint) => tolerates(pod, taint)),
  );
  return lost && `the taint evicts Pod ${lost.metadata.namespace}/${lost.metadata.name}, which nobody makes anew`;
}

/** Why a patch would lose another object for good, going by what the cluster holds. */
export async function whatElseGoes(
  client: Client,
  dependents: Dependents,
  ref: Ref,
  current: KubeObject,
  after: KubeObject,
): Promise<string | undefined> {
  return (await lostByScalingDown(dependents, ref, current, after)) ?? lostByEviction(client, ref, current, after);
}

/** The claims that a StatefulSet will make for its new pods, and will keep when those have gone. */
async function claimsToCome(client: Client, ref: Ref, current: KubeObject | undefined, after: KubeObject) {
  const undoneBy = current ? 'whenScaled' : 'whenDeleted';
  if (valueAt(after, ['spec', 'persistentVolumeClaimRetentionPolicy', undoneBy]) === 'Delete') return [];
  const present = current ? claimOrdinals(current) : [];
  const ordinals = claimOrdinals(after).filter((ordinal) => !present.includes(ordinal));
  if (ordinals.length === 0) return [];
  const list = await ifServed((retryFor) => client.list({ resource: claims, namespace: ref.namespace }, { retryFor }));
  const templates = valueAt(after, ['spec', 'volumeClaimTemplates']) as Partial<KubeObject>[];
  return ordinals
    .flatMap((ordinal) => templates.map(({ metadata }) => `${metadata?.name}-${ref.name}-${ordinal}`))
    .filter((name) => !list?.items.some(({ metadata }) => metadata.name === name))
    .slice(0, MOST_NAMED);
}

/** The server refuses a token whose account has been made anew, and the kubelet keeps a pod's for most of an hour. */
async function podsOfAccount(client: Client, { namespace, name }: Ref): Promise<string[]> {
  const query = { fieldSelector: `spec.serviceAccountName=${name},status.phase=Running` };
  const list = await ifServed((retryFor) => client.list({ resource: pods, namespace }, { query, retryFor }));
  return list?.items.slice(0, MOST_NAMED).map(({ metadata }) => metadata.name) ?? [];
}

/** One sentence for each effect of a write that its undo does not take back. `after` is absent for a deletion. */
export async function whatStays(
  client: Client,
  action: Action,
  current: KubeObject | undefined,
  after: KubeObject | undefined,
): Promise<string[]> {
  const { ref, verb, irreversible } = action;
  const object = describeRef(ref);
  const notes: string[] = [];
  if (irreversible) notes.push(`The step to ${verb} ${object} is irreversible, and was not undone`);
  if (runsHostPod(after) && !runsHostPod(current)) notes.push(`Whatever the commands of ${object} changed stays`);
  const kept = after && ref.resource.kind === 'StatefulSet' ? await claimsToCome(client, ref, current, after) : [];
  if (kept.length > 0) notes.push(`The claims that ${object} made for its new pods stay: ${kept.join(', ')}`);
  const lockedOut = !after && ref.resource.kind === 'ServiceAccount' ? await podsOfAccount(client, ref) : [];
  if (lockedOut.length > 0)
    notes.push(`The deletion of ${object} voided the tokens of these pods, for up to an hour: ${lockedOut.join(', ')}`);
  return notes;
}
