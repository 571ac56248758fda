import { isDeepStrictEqual } from 'node:util';
import { JSONParse, JSONStringify } from 'json-with-bigint';
import type { Action } from '../../core/faults/action.js';
import { kindOf } from '../../core/faults/fault.js';
import { isHiddenText } from '../../core/faults/harm.js';
import { hiddenForm } from '../../core/faults/oc.js';
import type { Receipt } from '../../core/faults/receipt.js';
import type { Driver } from '../../core/engine/driver.js';
import { describeRef, pods, type Ref } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';

/** Labels that differ from one rollout to the next. */
const PASSING_LABELS = /hash$|generation$|revision$|controller-uid$/;
/** The client's own copy of what it has applied. A report would hide it, and no step needs it. */
const LAST_APPLIED = 'last-applied-configuration';

/** What stands in a saved step for a value that reports hide. It names a variable of the environment. */
export const PLACEHOLDER = /\[(HIDDEN_VALUE_\d+)\]/g;
export const WHAT_IS_HIDDEN = "the value that reports hide, in base64 for a Secret's data";

export function variableIn(text: string): string | undefined {
  return [...text.matchAll(PLACEHOLDER)].find(([whole]) => whole === text)?.[1];
}

export function notSaved(title: string): string {
  return `${title} could not be saved. Add its oc command to the steps, and remove this line.`;
}

export interface Written {
  action: Action;
  /** The same, with a placeholder for each value that reports hide. */
  shown: Action;
  /** The object before, where it was read. */
  before: KubeObject | undefined;
  /** The object as a patch left it. */
  after: KubeObject | undefined;
  /** How to find a pod whose name its controller has made up, and which the next run will not have. */
  labels: Record<string, string> | undefined;
  /** How often in a row it was sent. */
  times: number;
}

/** A script's `heals` or `stays`. */
export interface Declared {
  matcher: 'toHeal' | 'toStay';
  ref: Ref;
}

/** A write that changed something, a declaration, or the title of a request that no action stands for. */
export type TranscriptEntry = Written | Declared | { passed: string; ref: Ref | undefined };

function labelsToPick({ resource }: Ref, pod: KubeObject | undefined): Written['labels'] {
  const { generateName, labels = {} } = (pod?.metadata ?? {}) as { generateName?: string; labels?: Written['labels'] };
  const lasting = Object.entries(labels).filter(([key]) => !PASSING_LABELS.test(key));
  return resource.id === pods.id && generateName && lasting.length > 0 ? Object.fromEntries(lasting) : undefined;
}

/** What a shell has done through the gateway. */
export class Transcript {
  readonly entries: TranscriptEntry[] = [];
  /** The shell variables that the placeholders name. */
  readonly variables: string[] = [];
  /** The script's own assertions by line, which no saved step stands for. */
  readonly assertions = new Map<number, string>();

  constructor(private readonly driver: Driver) {}

  get writes(): Written[] {
    return this.entries.filter((entry) => 'action' in entry);
  }

  get touched(): Ref[] {
    return this.entries.flatMap((entry) => ('action' in entry ? entry.action.ref : (entry.ref ?? [])));
  }

  /** A sentence on the writes that have no undo, if there are any. */
  whatStays(): string | undefined {
    const objects = this.writes.flatMap(({ action }) => (action.irreversible ? describeRef(action.ref) : []));
    return objects.length > 0 ? `What is done to ${[...new Set(objects)].join(', ')} stays.` : undefined;
  }

  /** Whether a step runs a command in a container or on a node, so that the saved steps need `--allow-exec` too. */
  needsExec(): boolean {
    return this.writes.some(({ action, before }) => kindOf(action).needsExec?.(action, before));
  }

  addWrite(action: Action, receipt: Receipt | undefined): void {
    const last = this.entries.at(-1);
    if (action.verb === 'patch' && last && 'action' in last && isDeepStrictEqual(last.action, action)) last.times++;
    else if (receipt?.changed) {
      const { before, after } = receipt;
      const labels = labelsToPick(action.ref, before);
      this.entries.push({ action, shown: this.shownFormOf(action), before, after, labels, times: 1 });
    }
  }

  addPassed(title: string, ref: Ref | undefined): void {
    this.entries.push({ passed: title, ref });
  }

  private shownFormOf(action: Action): Action {
    const { hidden } = this.driver;
    const shown = hiddenForm(hidden.scrubAction(action), hidden.scrubber);
    if (shown.verb === 'create') return { ...shown, object: this.withPlaceholders(shown.object) };
    if (shown.verb === 'delete') return shown;
    const { patch } = shown;
    const needed = Array.isArray(patch)
      ? (patch as { path: string }[]).filter(({ path }) => !path.endsWith(LAST_APPLIED))
      : patch;
    return { ...shown, patch: this.withPlaceholders(needed) };
  }

  private withPlaceholders<T extends object>(content: T): T {
    const json = JSONStringify(content, (key, value: unknown) => {
      if (key.endsWith(LAST_APPLIED)) return undefined;
      if (typeof value !== 'string' || !isHiddenText(value)) return value;
      this.variables.push(`HIDDEN_VALUE_${this.variables.length + 1}`);
      return `[${this.variables.at(-1)}]`;
    });
    return JSONParse(json) as T;
  }
}
