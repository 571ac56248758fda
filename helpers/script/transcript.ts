import { isDeepStrictEqual } from 'node:util';
import type { Action } from '../disrupt/action.js';
import { hiddenForm } from '../disrupt/oc.js';
import type { Receipt } from '../disrupt/receipt.js';
import type { Driver } from '../engine/driver.js';
import type { Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';

export interface Written {
  action: Action;
  /** Its patch or object, with each value that a report hides replaced. */
  shown: unknown;
  /** The object before, where it was read. */
  before: KubeObject | undefined;
  /** How often in a row it was sent. */
  times: number;
}

/** A write that changed something, or the title of a request that no action stands for. */
export type TranscriptEntry = Written | { passed: string; ref: Ref | undefined };

/** What a shell has done through the gateway. */
export class Transcript {
  readonly entries: TranscriptEntry[] = [];

  constructor(private readonly driver: Driver) {}

  get writes(): Written[] {
    return this.entries.filter((entry) => 'action' in entry);
  }

  get touched(): Ref[] {
    return this.entries.flatMap((entry) => ('action' in entry ? entry.action.ref : (entry.ref ?? [])));
  }

  addWrite(action: Action, receipt: Receipt | undefined): void {
    const { hidden } = this.driver;
    const last = this.entries.at(-1);
    if (action.verb === 'patch' && last && 'action' in last && isDeepStrictEqual(last.action, action)) last.times++;
    else if (receipt?.changed)
      this.entries.push({
        action,
        shown: hiddenForm(hidden.scrubAction(action), hidden.scrubber),
        before: receipt.before,
        times: 1,
      });
  }

  addPassed(title: string, ref: Ref | undefined): void {
    this.entries.push({ passed: title, ref });
  }
}
