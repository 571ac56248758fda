import { Stop } from '../../base/verdict.js';
import { describeRef, type Ref } from '../../kube/resources.js';
import type { FaultKind } from '../kind.js';

/** Takes back, in the middle of a scenario, all that the scenario has done to these objects. */
export interface UndoFault {
  verb: 'undo';
  refs: Ref[];
  /** Milliseconds that the cluster may take over its part, such as refilling a token. */
  deadline: number;
}

export const undoing: FaultKind<UndoFault> = {
  describe: ({ refs }) => ({ title: `Undo what was done to ${refs.map(describeRef).join(', ')}` }),

  prepare({ refs, deadline }, context) {
    const untouched = refs.find((ref) => !context.hasDisturbed(ref));
    if (untouched)
      throw new Stop('inconclusive', `The scenario has done nothing to ${describeRef(untouched)} to undo.`);
    return Promise.resolve({
      async apply() {
        const undone = await context.undo(refs, { deadline });
        const failed = undone.find(({ outcome }) => outcome === 'failed');
        if (failed) throw new Stop('inconclusive', failed.note);
        return {
          undone,
          command: undone.flatMap(({ command }) => command ?? []).join('; ') || undefined,
          observed: undone.map(({ note }) => note).join('; ') || 'the cluster had reconciled it already',
        };
      },
    });
  },
};
