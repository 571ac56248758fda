import type { Check } from '../checks/check.js';
import type { Allowances } from '../history/entries.js';
import type { Duration } from '../openshift/deadlines.js';

import type { Driver } from './driver.js';

export interface ScenarioOptions {
  /** What is true of a cluster that passes. */
  title: string;
  /** Each id of the bug: Bugzilla numbers, Jira keys, errata. `run` selects by any of them. */
  bugs?: (number | string)[];
  /** Words by which `run --tag` selects it. The names of the operators that it disturbs are tags too. */
  tags?: string[];
  /** It writes nothing, so it needs no consent and runs on an unhealthy cluster too. */
  readOnly?: boolean;
  /** What stays changed for good. The scenario then needs `--irreversible`, and runs after the others. */
  irreversible?: string;
  /** It runs commands in a container or on a node, by `oc exec` or a debug pod. It then needs `--allow-exec`. */
  exec?: boolean;
  /** What it does to a cluster that has the bug. Outside a lab, it then runs only when its own id is named. */
  hazard?: string;
  /** Operators to hold to the standing checks, besides those whose objects it writes to. */
  disturbs?: string[];
  /** Symptoms that the disturbance causes on a healthy cluster. */
  allow?: Allowances;
  /** Checks of your own. They see the whole history, and the verdict rests on them. */
  checks?: Check[];
  /** How long it usually takes on a cluster. */
  expected?: Duration;
  /** After this long it ends as inconclusive. The default is the `scenario` deadline. */
  limit?: Duration;
}

export interface Definition extends ScenarioOptions {
  id: string;
  bugs: (number | string)[];
  expected: Duration;
  limit: Duration;
  /** Takes its steps. */
  perform(driver: Driver): Promise<void>;
  /** Its steps are those of a shell script, and are not known beforehand. Any may be irreversible, if that is allowed. */
  script?: {
    mayBeIrreversible: boolean;
    /** For a dry run: its commands as they may be shown. Throws if their syntax is wrong. */
    listCommands?: () => string[];
    /** Its rehearsal runs it, with its writes as the server's dry runs. */
    isExecuted?: boolean | undefined;
  };
  /** The spec file that declares it, or its script. */
  file?: string;
  /** Its stack leads to the line that declares it. */
  origin?: Error;
}

/** Its own tags, the names of its operators, and how far it changes the cluster. `seen` is what its steps have shown. */
export function tagsOf(
  { tags = [], disturbs = [], readOnly, irreversible, exec }: Definition,
  operators: string[] = [],
  seen: { needsExec?: boolean | undefined; isIrreversible?: boolean } = {},
): string[] {
  const lasting = [
    ...(irreversible || seen.isIrreversible ? ['irreversible'] : []),
    ...(exec || seen.needsExec ? ['exec'] : []),
  ];
  const reach = lasting.length > 0 ? lasting : [readOnly ? 'read-only' : 'reversible'];
  return [...new Set([...tags, ...disturbs, ...operators, ...reach])];
}

/** Scenarios run stage by stage, so that what a scenario leaves changed for good, or may break, spoils no other. */
export const STAGES = ['reversible', 'irreversible', 'hazard'] as const;

export function stageOf({ irreversible, hazard }: Definition): (typeof STAGES)[number] {
  if (hazard) return 'hazard';
  return irreversible ? 'irreversible' : 'reversible';
}
