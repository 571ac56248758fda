import { isTree, valueAt } from '../../core/base/tree.js';
import type { ScenarioState } from '../../core/engine/driver.js';
import { FaultNotReached } from '../../core/engine/fault-protocol.js';
import { changedContent } from '../../core/faults/fields.js';
import { describeRef, events, isAtLeast, pathOf } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import { findMissingInput } from '../../core/openshift/left-out-conditions.js';
import { describeCondition } from '../../core/openshift/resources.js';
import { JSONStringify } from 'json-with-bigint';
import type { ManagedBy } from '../matchers/managed-by.js';
import type { OnObject } from '../subject.js';
import { Reactions, type Written } from './reactions.js';

export interface EffectOptions extends ManagedBy {
  /**
   * Also accepts an operator that changes nothing, as it may if the new value is what it did by default. The assertion then
   * shows only that the operator has read the change and held.
   */
  orNone?: boolean;
}

/** Fields that change with any write, or only say that the operator has seen one. */
const BOOKKEEPING = /^(resourceVersion|managedFields|generation|observedGeneration|last\w*Time|ocp-recovery\.io\/.*)$/;

/** An error or a warning, as klog, logrus and zap print them. */
const COMPLAINT = /^[EW]\d{4} |\b(ERROR|WARN)\b|level"?[=:]"?(error|warn)/;

function isComplaintAbout(line: string, fields: string[]): boolean {
  return COMPLAINT.test(line) && fields.some((field) => line.toLowerCase().split(/\W+/).includes(field.toLowerCase()));
}

/** The scenarios whose latest change the operator has refused in its log. */
const refused = new WeakSet<ScenarioState>();

function withoutBookkeeping(value: unknown): string {
  const omit = (key: string, inner: unknown) => (BOOKKEEPING.test(key) ? undefined : inner);
  return isTree(value) ? JSONStringify(value, omit) : '';
}

/**
 * Follows a change to the spec of an operator's own resource. It expects the operator to change something, or to say why
 * not: in the resource's status, in an Event about it, or in a logged error that names the field. Raising `observedGeneration` is neither. It needs a lab that runs
 * the operator with `--real`. The operator may be Degraded meanwhile, until `toGoQuiet()`.
 *
 * @example
 * const dns = cluster.operator('dns');
 * await disrupt.patch(dns.config, { spec: { logLevel: 'Debug' } });
 * await expect(dns.config).toTakeEffect({ by: dns });
 * await disrupt.undo(dns.config);
 * await expect(dns.config).toBeTakenBack({ by: dns });
 */
export async function toTakeEffect(this: OnObject, options: EffectOptions = {}): Promise<void> {
  const reactions = await Reactions.to(this, options);
  const { driver, operator, ref } = reactions;
  const { state, relay } = driver;
  await reactions.awaitRest(options.orNone ? 'held' : 'nothing');
  const write = state.lastWriteTo(ref);
  const patch = write?.patches.at(-1);
  const fields = patch ? changedContent(patch.before, patch.after).map(({ path }) => path.at(-1) ?? '') : [];
  const hasObjected = () => state.logged(operator).lines.some((line) => isComplaintAbout(line, fields));
  if (options.orNone) {
    if (write && hasObjected()) refused.add(state);
    return;
  }
  // If it has refused the value before this one, then this one may be what it has kept to all along.
  if (refused.delete(state)) return;

  const isChanged = ({ ref: written, before, now }: Written) => {
    const partOf = (object: KubeObject | undefined) =>
      pathOf(written) === pathOf(ref) ? valueAt(object, ['status']) : object;
    return withoutBookkeeping(partOf(before)) !== withoutBookkeeping(partOf(now));
  };
  async function hasWarned(): Promise<boolean> {
    const query = { fieldSelector: `involvedObject.uid=${write?.uid},type=Warning` };
    const { items } = await relay.client.list({ resource: events }, { query });
    return items.some(({ metadata }) => isAtLeast(metadata.resourceVersion, write?.resourceVersion));
  }
  await reactions.expect(`to act on the change to ${describeRef(ref)}`, 'no effect', async () => {
    const written = await reactions.writtenSince(write?.resourceVersion, state.pulseOf(operator).sinceWrite);
    if (written.some(isChanged) || hasObjected() || (await hasWarned())) return undefined;
    const missing = findMissingInput(state.now.get(ref));
    if (missing && state.pulseOf(operator).sinceWrite >= driver.deadlines.heal)
      throw new FaultNotReached(
        `The ${operator.name} operator has changed nothing, but it lacks an input even in the undisturbed lab, so its sync may never get to this field. Supply that with --inputs. It says ${driver.hidden.scrub(describeCondition(missing))}`,
      );
    return 'it has changed nothing, and no condition, Event or logged error says why';
  });
}
