import { count } from '../../core/base/text.js';
import { endStateOf, type EndState } from '../../core/engine/object-values.js';
import { isPem } from '../../core/kube/key-material.js';
import { describeRef, pathOf, type Ref } from '../../core/kube/resources.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import type { ClusterState } from '../../core/openshift/state.js';
import type { ManagedBy } from '../matchers/managed-by.js';
import { differencesFrom, referenceOf } from '../operator-faults/end-states.js';
import type { OnObject } from '../subject.js';
import { Reactions, type Written } from './reactions.js';

/** A digest of other fields, such as library-go's `spec-hash`. It covers generations and versions, which only move on. */
const DIGEST = /(annotations|labels)\..*(hash|checksum|digest|version|revision|generation)/i;
/** Any other part of a status may record what has happened. */
const HISTORY = /^status\.(?!conditions)/;

/** The states before our change and now, without the values that may rightly differ. */
function statesOf(written: Written[], own: Ref, operator: Operator): [EndState, EndState] {
  const states: [EndState, EndState] = [new Map(), new Map()];
  for (const { ref, before, now } of written) {
    const isNewSecret = ref.resource.kind === 'Secret' && before?.metadata.uid !== now?.metadata.uid;
    const counts = ([path, value]: [string, string]) =>
      pathOf(ref) === pathOf(own)
        ? path.startsWith('status.conditions')
        : !DIGEST.test(path) && !HISTORY.test(path) && !isPem(value) && !(isNewSecret && path.startsWith('data.'));
    for (const [side, object] of [before, now].entries()) {
      const alone = { list: () => (object ? [object] : []) } as unknown as ClusterState;
      for (const [name, values] of endStateOf(alone, [ref], operator))
        states[side]?.set(name, new Map([...values].filter(counts)));
    }
  }
  return states;
}

/**
 * Follows the undo of a change to an operator's own resource. It expects all that the operator has written since that
 * change to be as it was before, with no object missing or left over. Times, counters, digests, certificates and revisions
 * may differ. An operator that has ignored the change meets this too, so it earns no pass by itself. It needs a lab that runs the operator with `--real`.
 *
 * @example
 * const dns = cluster.operator('dns');
 * await disrupt.patch(dns.config, { spec: { logLevel: 'Debug' } });
 * await expect(dns.config).toTakeEffect({ by: dns });
 * await disrupt.undo(dns.config);
 * await expect(dns.config).toBeTakenBack({ by: dns });
 */
export async function toBeTakenBack(this: OnObject, options: ManagedBy = {}): Promise<void> {
  const reactions = await Reactions.to(this, options);
  const { driver, operator, ref } = reactions;
  const { state } = driver;
  await reactions.awaitRest();
  await reactions.expect(
    `to return to its state before the change to ${describeRef(ref)}`,
    'not taken back',
    async () => {
      const written = await reactions.writtenSince(state.lastWriteTo(ref)?.firstVersion, state.time - state.startedAt);
      const [before, now] = statesOf(written, ref, operator);
      const [first, ...others] = differencesFrom(referenceOf([], [before, before]), [before, now]);
      return first && `${first.text}${others.length > 0 ? `, with ${count(others.length, 'more difference')}` : ''}`;
    },
  );
}
