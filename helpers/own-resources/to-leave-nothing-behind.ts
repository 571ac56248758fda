import { describeRef } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import type { ManagedBy } from '../matchers/managed-by.js';
import { describeDeletion } from '../matchers/predicate.js';
import type { OnObject } from '../subject.js';
import { Reactions } from './reactions.js';

/** The usual names of a resource that exists only once. Any number of other names have them as a part. */
const SINGLETON = /^(cluster|default)$/;
/** Objects of these kinds hold users' data, so operators leave them on purpose. */
const KEPT_KINDS = ['CustomResourceDefinition', 'Namespace', 'PersistentVolume', 'PersistentVolumeClaim'];

/** Whether an object that the operator has made, and that has no owner, is named or labelled after the resource. */
function isNamedAfter({ metadata: resource }: KubeObject, { kind = '', metadata }: KubeObject): boolean {
  const isOlder = (metadata.creationTimestamp ?? '') < (resource.creationTimestamp ?? '');
  if (SINGLETON.test(resource.name) || KEPT_KINDS.includes(kind) || metadata.ownerReferences?.length || isOlder)
    return false;
  return (
    `-${metadata.name}-`.includes(`-${resource.name}-`) || Object.values(metadata.labels ?? {}).includes(resource.name)
  );
}

/**
 * Follows the deletion of an operator's own resource. It expects the deletion to finish, and all that the operator made
 * for the resource to go too: the objects that have it as their owner, or that are named or labelled after it. An operator
 * may make the resource anew. It needs a lab that runs the operator with `--real`.
 *
 * @example
 * const dns = cluster.operator('dns');
 * await disrupt.delete(dns.config, { irreversible: true });
 * await expect(dns.config).toLeaveNothingBehind({ by: dns });
 */
export async function toLeaveNothingBehind(this: OnObject, options: ManagedBy = {}): Promise<void> {
  const reactions = await Reactions.to(this, options);
  const { driver, operator, ref, faultProxy } = reactions;
  const { client } = driver.relay;
  const deleted = driver.state.original(ref);
  if (!deleted) return;
  const { uid } = deleted.metadata;
  driver.expectSymptoms(operator, ['Degraded', 'unavailable']);
  await reactions.expect(`to finish the deletion of ${describeRef(ref)}`, 'deletion hangs', () => {
    const present = driver.state.now.get(ref);
    const isStuck = present !== undefined && present.metadata.uid === uid;
    return Promise.resolve(isStuck ? `it is still there: ${describeDeletion(present)}` : undefined);
  });
  await reactions.awaitRest();

  const isLeftOver = (object: KubeObject | undefined) =>
    object !== undefined &&
    (object.metadata.ownerReferences?.some((owner) => owner.uid === uid) ||
      (!driver.state.now.get(ref) && isNamedAfter(deleted, object)));
  let { objects: suspects = [] } = await faultProxy.send({ do: 'list objects' });
  await reactions.expect(`to leave nothing of ${describeRef(ref)} behind`, 'leftovers', async () => {
    const found = await Promise.all(suspects.map((suspect) => client.get(suspect)));
    suspects = suspects.filter((_, index) => isLeftOver(found[index]));
    return suspects.length > 0 ? `these are left: ${suspects.map(describeRef).join(', ')}` : undefined;
  });
}
