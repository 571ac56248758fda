import { discover } from '../../kube/discovery.js';
import type { Ref } from '../../kube/resources.js';
import type { Metadata } from '../../kube/types.js';
import { readCurrent, type UndoContext } from './context.js';
import { ignoring } from '../../kube/errors.js';

export type OwnerReference = NonNullable<Metadata['ownerReferences']>[number];

/**
 * The references with the UIDs that those owners have today, as the garbage collector would delete an object that names
 * an old one. Owners that are gone are left out, and those that we may not read stay as they are.
 */
export async function currentOwners(
  context: UndoContext,
  { namespace }: Ref,
  owners: OwnerReference[],
): Promise<OwnerReference[]> {
  const current: OwnerReference[] = [];
  for (const owner of owners) {
    const kind = await discover(context.client, owner.apiVersion, owner.kind);
    const ref = kind && {
      resource: kind.resource,
      namespace: kind.namespaced ? namespace : undefined,
      name: owner.name,
    };
    const found = ref && (await readCurrent(context, ref).then((object) => ({ object }), ignoring(403)));
    if (!found) current.push(owner);
    else if (found.object) current.push({ ...owner, uid: found.object.metadata.uid ?? '' });
  }
  return current;
}
