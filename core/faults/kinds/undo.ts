import { describeRef, type Ref } from '../../kube/resources.js';
import type { FaultKind } from '../kind.js';

/** Takes back, in the middle of a scenario, all that the scenario has done to these objects. */
export interface UndoFault {
  verb: 'undo';
  ref?: undefined;
  irreversible?: undefined;
  refs: Ref[];
  /** Milliseconds that the cluster may take over its part, such as refilling a token. */
  deadline: number;
}

export const undoing: FaultKind<UndoFault> = {
  describe: ({ refs }) => ({ title: `Undo what was done to ${refs.map(describeRef).join(', ')}` }),
  prepare: ({ refs, deadline }, context) =>
    Promise.resolve({ apply: async () => ({ undone: await context.undo(refs, { deadline }) }) }),
};
