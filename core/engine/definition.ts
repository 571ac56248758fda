import type { Check } from '../checks/check.js';
import type { Allowances } from '../history/entries.js';
import type { Duration } from '../openshift/deadlines.js';
import { KNOWN_OPERATORS } from '../openshift/operators/overrides.js';
import type { OperatorProfile } from '../openshift/operators/profile.js';
import type { Driver } from './driver.js';

export const SUITES = ['bugs', 'operators', 'nodes'] as const;
export type Suite = (typeof SUITES)[number];

export interface ScenarioOptions {
  /** What is true of a cluster that passes. It is required. */
  title: string;
  /** Each id of the bug: Bugzilla numbers, Jira keys, errata. `run` selects the scenario by any of them. */
  bugs?: (number | string)[];
  /** Words by which `run --tag` selects the scenario. The names of the operators that it disturbs are tags too. */
  tags?: string[];
  /** The suite by which `run --suite` selects the scenario, `'bugs'`, `'operators'` or `'nodes'`. The default is `'bugs'`. */
  suite?: Suite;
  /** Set it to `true` if the scenario writes nothing. It then needs neither `--confirm` nor a healthy cluster. */
  readOnly?: boolean;
  /** A sentence on what stays changed for good. The scenario then needs `--irreversible`, and runs after the others. */
  irreversible?: string | undefined;
  /** Set it to `true` if the scenario uses `oc exec` or a debug pod. It then needs `--allow-exec`. */
  exec?: boolean;
  /**
   * Set it to `true` if the scenario kills a container, or stops a static pod or a kubelet. It then needs
   * `--allow-node-faults`.
   */
  nodeFaults?: boolean;
  /**
   * A sentence on the harm to a cluster that has the bug. Outside a lab, the scenario then runs only if its id is
   * named.
   */
  hazard?: string;
  /** A sentence on why the scenario is too dangerous for a cluster. Outside a lab, it is then `not-applicable`. */
  labOnly?: string;
  /**
   * The names of further operators to judge, such as those that read what the scenario writes to `openshift-config`.
   */
  disturbs?: string[];
  /**
   * Symptoms that the scenario causes on a healthy cluster too: `restartsOf` lists containers that may restart,
   * `conditions` lists condition types that may stay True until recovery, and `findings` lists what a check may find,
   * each as in `'no-hot-loop Secret NAMESPACE/NAME'`.
   */
  allow?: Allowances;
  /** The downtime that each of the cluster's APIs and routes may have, as in `toStayAvailable({ atMost })`. */
  maxDowntime?: Duration;
  /** Checks of your own. They see the whole history, and the verdict rests on them. */
  checks?: Check[];
  /** How long the scenario usually takes on a cluster, for the estimate of the time left. The default is `'5m'`. */
  expected?: Duration;
  /** After this long the scenario ends as inconclusive. The default is `'scenario'`. */
  limit?: Duration;
}

export interface Definition extends ScenarioOptions {
  id: string;
  bugs: (number | string)[];
  expected: Duration;
  limit: Duration;
  /** Takes its steps. */
  perform(driver: Driver): Promise<void>;
  /**
   * Set if the scenario's steps are those of a shell script, and are not known beforehand. Any may be irreversible, if
   * that is allowed.
   */
  script?: {
    mayBeIrreversible: boolean;
    /** For a dry run: its commands as they may be shown. Throws if their syntax is wrong. */
    listCommands?: () => string[];
    /** The rehearsal runs the script, with its writes as the server's dry runs. */
    isExecuted?: boolean | undefined;
  };
  /** The scenario is one of a sweep's hundreds of cases, whose last step, `toGoQuiet()`, takes the place of the quiet period. */
  isSweepCase?: boolean;
  /** Set for a generic scenario, which does not run itself. This makes its test for one operator, if that gets one. */
  instanceFor?: (profile: OperatorProfile) => Definition | undefined;
  /** Set if the scenario is the test of this generic scenario for one operator. */
  generic?: { scenario: string; profile: OperatorProfile };
  /** The spec file that declares it, or its script. */
  file?: string | undefined;
  /** An error whose stack leads to the line that declares the scenario. */
  origin?: Error;
}

/** A scenario's own tags, the names of its operators, and how far it changes the cluster. `seen` is what its steps have shown. */
export function tagsOf(
  { tags = [], disturbs = [], readOnly, irreversible, exec, nodeFaults, labOnly }: Definition,
  operators: string[] = [],
  seen: { needsExec?: boolean | undefined; isIrreversible?: boolean } = {},
): string[] {
  const lasting = [
    ...(irreversible || seen.isIrreversible ? ['irreversible'] : []),
    ...(exec || seen.needsExec ? ['exec'] : []),
    ...(nodeFaults ? ['node-faults'] : []),
  ];
  const reach = lasting.length > 0 ? lasting : [readOnly ? 'read-only' : 'reversible'];
  return [...new Set([...tags, ...disturbs, ...operators, ...reach, ...(labOnly ? ['lab-only'] : [])])];
}

/** The operator that it is mainly about, as far as its options say. */
export function operatorOf({ disturbs = [], tags = [] }: Definition): string | undefined {
  return disturbs[0] ?? tags.find((tag) => KNOWN_OPERATORS.some(({ name }) => name === tag));
}

/** Scenarios run stage by stage, so that what a scenario leaves changed for good, or may break, spoils no other. */
const STAGES = ['reversible', 'irreversible', 'hazard'] as const;

export function stageOf({ irreversible, hazard }: Definition): (typeof STAGES)[number] {
  if (hazard) return 'hazard';
  return irreversible ? 'irreversible' : 'reversible';
}

export function inRunningOrder(definitions: Definition[]): Definition[] {
  return STAGES.flatMap((stage) => definitions.filter((definition) => stageOf(definition) === stage));
}
