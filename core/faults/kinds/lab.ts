import type { Operator } from '../../openshift/operators/operator.js';
import type { FaultKind } from '../kind.js';

/** Something that a lab does to an operator that it runs, such as killing it. A lab is thrown away, so it needs no undo. */
export interface LabFault {
  verb: 'lab';
  disturbs: Operator;
  title: string;
  /** Sends the command to the lab's fault proxy. */
  send(): Promise<unknown>;
}

export const labFault: FaultKind<LabFault> = {
  describe: ({ title }) => ({ title }),
  historyEntry: ({ title }) => ({ labFault: title }),
  prepare: (fault) => Promise.resolve({ apply: () => fault.send().then(() => ({})) }),
};
