import { groupBy } from '../../../core/base/group-by.js';
import { count } from '../../../core/base/text.js';
import { belongsToRevision } from '../../../core/openshift/revisions.js';
import { namesakesOf } from './choose.js';
import { isIncidental } from './exclusions.js';
import type { Survey } from './source.js';
import type { Found, Spared } from './target.js';

/** All that a lab's audit log shows the operator reading or writing, and that is neither a target nor `known` to be spared. */
export function unreached({ inventory, requests }: Survey, known: Set<string>): Spared[] {
  const isNamed = ({ ref }: Found) =>
    (['get', 'create', 'update', 'patch', 'status'] as const).some((verb) => requests.has(verb, ref));
  const others = inventory.filter(({ name, ref }) => !known.has(name) && !known.has(namesakesOf(ref)));
  const named = others.filter((found) => isNamed(found) && !belongsToRevision(found.object));
  const inBulk = others.filter((found) => !named.includes(found) && (isNamed(found) || requests.reads(found.ref)));
  return [
    ...named.map((found) => ({
      object: found.name,
      reason: isIncidental(found)
        ? "It comes and goes by design, or is Kubernetes' own."
        : 'The operator writes only its status, and does not report in it.',
    })),
    ...[...groupBy(inBulk, ({ ref }) => ref.resource.kind)].map(([kind, objects]) => ({
      object: `${count(objects.length, 'other object')} of the kind ${kind}`,
      reason:
        'The operator lists or watches them all at once, or they belong to a revision. Nothing shows that it depends on any one of them.',
    })),
    ...requests
      .besides(inventory.map(({ ref }) => ref))
      .filter((object) => !/-\d+(-|$)/.test(object))
      .map((object) => ({ object, reason: 'The operator asks for it, and it does not exist.' })),
  ];
}
