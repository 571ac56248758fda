import { unlessAborted } from '../base/pause.js';
import type { ClientWrite } from '../faults/client-write.js';
import type { Fault } from '../faults/fault.js';
import type { Definition } from './definition.js';
import type { Performer } from './performer.js';
import type { Relay } from './relay.js';
import { mayBeIrreversible } from './undeclared.js';

/** A relay that hands a program's writes to the scenario's performer. */
export function relayTo(
  performer: Performer,
  definition: Definition,
  run: Pick<Relay, 'client' | 'stopped' | 'isDryRun'>,
): Relay {
  const perform = (fault: Fault, clientWrite?: ClientWrite) =>
    unlessAborted(performer.relay(fault, clientWrite), run.stopped);
  return {
    ...run,
    mayBeIrreversible: mayBeIrreversible(definition),
    async prepare(action) {
      if (!run.isDryRun) await performer.admit(action);
    },
    send: async (action, clientWrite) => (await perform(action, clientWrite)).receipt,
    async letPass(fault) {
      await perform(fault);
    },
  };
}
