import type { Finding, Verdict } from '../base/verdict.js';
import type { CaseFields } from './grid/laws.js';
import type { Timeline } from './timeline/builder.js';

export const RESULTS_FORMAT = 1;

export interface ClusterSummary {
  /** The infrastructure name. Each of these is "unknown" when the cluster could not be asked. */
  name: string;
  version: string;
  platform: string;
  topology: string;
  lab: boolean;
  id?: string | undefined;
  /** In a lab: the parts that stand-ins played, and the operators that were the user's own builds. */
  standIns?: string[] | undefined;
  realOperators?: string[] | undefined;
  /** In a lab that the run started: its operator binaries and its fault. */
  builds?: string[] | undefined;
}

/** Something that a scenario did or awaited. Times are milliseconds since the scenario began. */
export interface Step {
  kind: 'action' | 'wait' | 'cleanup';
  title: string;
  outcome: 'done' | 'failed' | 'stopped';
  start: number;
  end: number;
  /** The `oc` equivalent, quoted for a POSIX shell. */
  command?: string | undefined;
  /** How this step departs from the bug report's own steps. */
  departure?: string | undefined;
  /** What was seen. */
  observed?: string | undefined;
  /** A time here is wall time. For a recovery it runs from the disturbance. */
  measured?: string | undefined;
  limit?: string | undefined;
  /** For how long its deadline stood still, which stretched `limit` by as much. */
  pausedMs?: number | undefined;
}

export interface ScenarioResult extends CaseFields {
  id: string;
  title: string;
  /** Bugzilla numbers, Jira keys (OCPBUGS-1) or errata (RHBA-2020:0062). */
  bugs: (number | string)[];
  /** Its own, and the names of the operators that it disturbs. */
  tags?: string[] | undefined;
  /** Under `--repeat`. The rest of this result is of the first round with the worst verdict. */
  rounds?: { verdict: Verdict; reason: string; durationMs: number; recording?: string | undefined }[] | undefined;
  verdict: Verdict;
  /** Its first line is the cause. */
  reason: string;
  /** `repaired`: we had to put back something that the cluster should have. */
  cleanup: 'clean' | 'repaired' | 'failed';
  /** What was put back or is left over. */
  cleanupNotes: string[];
  findings: Finding[];
  /** What was already wrong, or was wrong elsewhere. */
  warnings: string[];
  steps: Step[];
  /** How long each disturbed object took to come back, in wall time. `pausedMs` stretched the limit by as much. */
  recoveries: { object: string; ms: number; limitMs: number; pausedMs?: number | undefined }[];
  /** Conditions, Events and logs, gathered before cleanup. Redacted and bounded. */
  evidence: { name: string; text: string }[];
  /** Absent if it never started. */
  startedAt?: string | undefined;
  durationMs: number;
  timeline?: Timeline | undefined;
  /** Relative to the output folder. */
  recording?: string | undefined;
}

export type ScenarioName = Pick<ScenarioResult, 'id' | 'title' | 'bugs'>;

/** One of the runs that were merged. */
export interface Part {
  /** Its index, if it was a shard. */
  shard?: number | undefined;
  cluster: ClusterSummary;
  verdict: Verdict;
  reason: string;
  /** The ids of the scenarios whose result it supplied. */
  scenarios: string[];
}

/** The content of results.json. Every report is made from this alone. */
export interface Results {
  format: typeof RESULTS_FORMAT;
  verdict: Verdict;
  reason: string;
  cluster: ClusterSummary;
  suiteVersion: string;
  pace: string;
  startedAt: string;
  finishedAt: string;
  interrupted: boolean;
  scenarios: ScenarioResult[];
  /** Scenarios that were not asked for, with the reason. */
  leftOut: { id: string; reason: string }[];
  /** `of` lists the scenarios of all shards together. */
  shard?: { index: number; total: number; of: ScenarioName[] } | undefined;
  /** After a merge: what ran where. */
  parts?: Part[] | undefined;
  /** After a merge of shards: what all of them together were to run, so that a late shard can still be added. */
  selection?: { total: number; of: ScenarioName[] } | undefined;
}
