import { valueAt } from '../../core/base/tree.js';
import type { Driver } from '../../core/engine/driver.js';
import type { Ref } from '../../core/kube/resources.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { apiServers } from '../../core/openshift/resources.js';
import type { Transcript, Written } from './transcript.js';

/** What the runner does by itself after a script, as calls of the public API, so that a saved spec says it in words. */
export type ImpliedAssertion =
  | { to: 'toHeal'; object: Ref; by: string | undefined; fieldManagers: string[] }
  | { to: 'toFinishEncrypting' | 'provokeSyncs'; operator: string };

function turnsEncryptionOn({ action }: Written, { state }: Driver): boolean {
  if (action.ref.resource.id !== apiServers.id) return false;
  const typeIn = (object: unknown) => valueAt(object, ['spec', 'encryption', 'type']) || 'identity';
  const type = typeIn(state.now.get(action.ref));
  return type !== 'identity' && type !== typeIn(state.original(action.ref));
}

/** The operators that have to finish encrypting, if the script has turned that on. */
export function encryptingOperators(driver: Driver, { writes }: Transcript): Operator[] {
  if (!writes.some((written) => turnsEncryptionOn(written, driver))) return [];
  return driver.operators.found.filter(({ encrypts }) => encrypts.length > 0);
}

/** An assertion that the operators go quiet would be the author's, and resolve what the script has left open. Nudges do not. */
export function expectationsOf(driver: Driver, transcript: Transcript, declared: string[] = []): ImpliedAssertion[] {
  const { operators, state } = driver;
  const healing = state.disturbed().flatMap((object): ImpliedAssertion | [] => {
    const { fault, isClosed } = state.damageIn(object) ?? {};
    // A pod has another name in the next run, and a Lease is never the same twice.
    if (!fault?.isOwed || isClosed || ['Pod', 'Lease'].includes(object.resource.kind)) return [];
    return { to: 'toHeal', object, by: fault.operator, fieldManagers: fault.managers ?? [] };
  });
  const disturbed = new Set([
    ...declared.flatMap((name) => operators.named(name) ?? []),
    ...transcript.touched.flatMap((ref) => operators.disturbedBy(ref, state.original(ref))),
  ]);
  return [
    ...healing,
    ...encryptingOperators(driver, transcript).map(
      ({ name }) => ({ to: 'toFinishEncrypting', operator: name }) as const,
    ),
    ...[...disturbed].flatMap(({ name, deployment }) =>
      deployment ? ({ to: 'provokeSyncs', operator: name } as const) : [],
    ),
  ];
}
