import type { FaultKind } from '../kind.js';

/** Something that a lab does to an operator that it runs, such as killing it. A lab is thrown away, so it needs no undo. */
export interface LabFault {
  verb: 'lab';
  ref?: undefined;
  irreversible?: undefined;
  title: string;
  /** Sends the command to the lab's fault proxy. */
  send(): Promise<unknown>;
}

export const labFault: FaultKind<LabFault> = {
  describe: ({ title }) => ({ title }),
  prepare: (fault) => Promise.resolve({ apply: () => fault.send().then(() => ({})) }),
};
