import { Stop } from '../base/verdict.js';
import { describeRef, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';

/** The server's word that a write landed. */
export interface Receipt {
  ref: Ref;
  uid: string;
  /** Absent for a deletion. */
  resourceVersion?: string | undefined;
  /** False if the server stored nothing new. */
  changed: boolean;
  /** The real object before the write, where it was read. */
  before?: KubeObject | undefined;
  /** The real object as a patch left it, with the server's defaults. */
  after?: KubeObject | undefined;
  /** What the server answered to a creation or a deletion. */
  reply?: object | undefined;
}

export function receiptFor(ref: Ref, { metadata }: KubeObject): Receipt {
  return { ref, uid: metadata.uid ?? '', resourceVersion: metadata.resourceVersion, changed: true };
}

/** The object to be disturbed is not there. */
export class Vanished extends Stop {
  constructor(ref: Ref) {
    super('inconclusive', `${describeRef(ref)} does not exist, so the disturbance could not land.`);
  }
}
