import { valueAt } from '../../core/base/tree.js';
import type { ScenarioOptions } from '../../core/engine/definition.js';
import type { Driver } from '../../core/engine/driver.js';
import type { LiveDriver } from '../../core/engine/live-driver.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { apiServers } from '../../core/openshift/resources.js';
import { toolsFor } from '../../helpers/run-body.js';
import { EXPECTATIONS } from '../../helpers/subject.js';
import { specOf, type ImpliedAssertion } from './spec.js';
import type { Transcript, Written } from './transcript.js';

export const HOW_TO_ALLOW = 'To go ahead, add: --irreversible';

/** What a saved spec says of itself. */
export interface About {
  id: string;
  options: ScenarioOptions;
}

function turnsEncryptionOn({ action }: Written, { state }: Driver): boolean {
  if (action.ref.resource.id !== apiServers.id) return false;
  const typeIn = (object: unknown) => valueAt(object, ['spec', 'encryption', 'type']) || 'identity';
  const type = typeIn(state.now.get(action.ref));
  return type !== 'identity' && type !== typeIn(state.original(action.ref));
}

/** The operators that have to finish encrypting, if the script has turned that on. */
function encryptingOperators(driver: Driver, { writes }: Transcript): Operator[] {
  if (!writes.some((written) => turnsEncryptionOn(written, driver))) return [];
  return driver.operators.found.filter(({ encrypts }) => encrypts.length > 0);
}

/** An assertion that the operators go quiet would be the author's, and resolve what the script has left open. Nudges do not. */
function expectationsOf(driver: Driver, transcript: Transcript, declared: string[] = []): ImpliedAssertion[] {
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

export async function awaitEncryption(driver: LiveDriver, transcript: Transcript): Promise<void> {
  await driver.caughtUp();
  const { cluster } = toolsFor(driver);
  for (const { name } of encryptingOperators(driver, transcript))
    await cluster.operator(name)[EXPECTATIONS]().toFinishEncrypting();
}

export function attachSpec(driver: LiveDriver, transcript: Transcript, { id, options }: About): void {
  if (transcript.entries.length > 0)
    driver.attached.spec = specOf(id, options, transcript, expectationsOf(driver, transcript, options.disturbs));
}
