import { z } from 'zod';
import { VERDICTS, type Finding } from '../base/verdict.js';
import { HEALINGS, LAW_NAMES, SEVERITIES } from './grid/laws.js';
import type { Timeline } from './timeline/builder.js';
import { MARKS, STATES } from './timeline/track.js';

export const RESULTS_FORMAT = 1;

const text = z.string();
const texts = z.array(text);
const ms = z.number();
const time = text.refine((value) => !Number.isNaN(Date.parse(value)), 'expected a date and time');
const verdict = z.enum(VERDICTS);
const total = z.int().min(1).max(10_000);

const cluster = z.object({
  /** The infrastructure name. Each of these is "unknown" when the cluster could not be asked. */
  name: text,
  version: text,
  platform: text,
  topology: text,
  lab: z.boolean(),
  id: text.optional(),
  /** In a lab: the parts that stand-ins played, and the operators that were the user's own builds. */
  standIns: texts.optional(),
  realOperators: texts.optional(),
  /** In a lab that the run started: its operator binaries and its fault. */
  builds: texts.optional(),
});

/** Something that a scenario did or awaited. Times are milliseconds since the scenario began. */
const step = z.object({
  kind: z.enum(['action', 'wait', 'cleanup']),
  title: text,
  outcome: z.enum(['done', 'failed', 'stopped']),
  start: ms,
  end: ms,
  /** The `oc` equivalent, quoted for a POSIX shell. */
  command: text.optional(),
  /** How this step departs from the bug report's own steps. */
  departure: text.optional(),
  /** What was seen. */
  observed: text.optional(),
  /** A time here is wall time. For a recovery it runs from the disturbance. */
  measured: text.optional(),
  limit: text.optional(),
  /** `measured` and `limit` in milliseconds, where they are times. */
  measuredMs: ms.optional(),
  limitMs: ms.optional(),
  /** What the author asserted in this step, in words that are the same in each run. `compare` pairs assertions by it. */
  assertion: text.optional(),
  /** For how long its deadline stood still, which stretched `limit` by as much. */
  pausedMs: ms.optional(),
  /** The step only makes an operator sync, and is no fault. */
  isNudge: z.boolean().optional(),
  /** The line of a script that it comes from. A write has the line of the command that sent it. */
  line: z.int().optional(),
  /** The step is a command of a script, and `command` is its text as typed, less the values that reports hide. */
  typed: z.boolean().optional(),
  /** The exit code of a typed command, the last time that it ran. */
  exitCode: z.int().optional(),
  /** What a typed command printed, trimmed. */
  output: text.optional(),
});

const finding: z.ZodType<Finding> = z.object({
  check: text,
  verdict,
  message: text,
  measured: text.optional(),
  limit: text.optional(),
  at: ms.optional(),
  proof: texts.optional(),
});

const timeline: z.ZodType<Timeline> = z.object({
  end: ms,
  phases: z.array(z.object({ phase: text, at: ms })),
  rows: z.array(
    z.object({
      section: text,
      label: text,
      subject: text.optional(),
      clusterOperator: text.optional(),
      spans: z.array(z.tuple([ms, ms, z.enum(STATES), text])),
      marks: z.partialRecord(z.enum(MARKS), z.array(z.tuple([ms, ms, z.number()]))),
    }),
  ),
});

const name = z.object({
  id: text.min(1),
  title: text,
  /** Bugzilla numbers, Jira keys (OCPBUGS-1) or errata (RHBA-2020:0062). */
  bugs: z.array(z.union([z.number(), text])),
});

/** What the result of a sweep's case has beyond that of a scenario. */
const caseFields = z.object({
  /** "Kind namespace/name", or "Kind name". */
  object: text.optional(),
  /** "none" is the operator left alone. After a colon comes the field that was disturbed. */
  disturbance: text.optional(),
  /** For a fault of the operator's own, what it was repairing: a disturbance, "recreate" or "install". */
  repair: text.optional(),
  /** The law that it broke. */
  law: z.enum(LAW_NAMES).optional(),
  operator: text.optional(),
  role: z.enum(['owned', 'input']).optional(),
  /** Why the object was chosen. */
  why: texts.optional(),
  /** How it kept the first law. */
  healing: z.enum(HEALINGS).optional(),
  /** Failures with the same words here are likely to have one cause. */
  cause: text.optional(),
  severity: z.enum(SEVERITIES).optional(),
  /** The reason that the config gives for this failure, which then fails no run. */
  knownFailure: text.optional(),
  /** The source of a scenario that repeats the failure. */
  spec: text.optional(),
  /** The steps of `record`, as a shell script. */
  script: text.optional(),
});

/** One fault of a scenario, and what came of it. A loop of writes to one object is one entry. */
const fault = z.object({
  kind: z.enum(['damage', 'stimulus', 'opaque', 'node']),
  /** "Kind namespace/name". For an opaque fault, what was run. */
  object: text,
  verb: z.enum(['create', 'patch', 'delete']).optional(),
  /** `set-up` is damage that the scenario itself held or took back. `open` means that nothing was seen to answer it. */
  outcome: z.enum(['resolved', 'set-up', 'open', 'failed']),
  /** How a damaged object ended. `relapsed` was repaired and went wrong again, and `different` has wrong values. */
  state: z.enum(['repaired', 'reported', 'missing', 'different', 'relapsed']).optional(),
  /** When we first nudged an operator while the damage was open. */
  nudgedAt: ms.optional(),
  /** What was seen, as a sentence. */
  shown: text,
  /** When it was sent, in milliseconds since the scenario began. */
  at: ms,
  /** How long it took to be resolved, in wall time. */
  ms: ms.optional(),
});

/** Where a scenario went wrong. */
const failure = z.object({
  /** The lines of the spec or script around `line`. The first of them has the number `firstLine`. */
  source: z.object({ file: text, line: z.int(), firstLine: z.int(), lines: texts }).optional(),
  /** The object that did not recover, as redacted YAML. `after` is absent if it was missing in the end. */
  object: z.object({ name: text, before: text.optional(), after: text.optional() }).optional(),
});

const scenario = z.object({
  ...name.shape,
  ...caseFields.shape,
  /** The scenario's own tags, and the names of the operators that it disturbs. */
  tags: texts.optional(),
  /** Set if the scenario is the test of this generic scenario for this operator. */
  generic: z.object({ scenario: text, operator: text }).optional(),
  /** Under `--repeat`. The rest of this result is of the first round with the worst verdict. */
  rounds: z.array(z.object({ verdict, reason: text, durationMs: ms, recording: text.optional() })).optional(),
  verdict,
  /** The first line is the cause. */
  reason: text,
  /** `partial`: something stays changed. `repaired`: we had to restore something that the cluster should have reconciled. */
  cleanup: z.enum(['clean', 'partial', 'repaired', 'failed']),
  /** What was restored or is left over. */
  cleanupNotes: texts,
  /** The `cleanupNotes` that name something which stays changed. */
  stays: texts.optional(),
  findings: z.array(finding),
  /** What was already wrong, or was wrong elsewhere. */
  warnings: texts,
  steps: z.array(step),
  /** How long each disturbed object took to come back, in wall time. `pausedMs` stretched the limit by as much. */
  recoveries: z.array(z.object({ object: text, ms, limitMs: ms, pausedMs: ms.optional() })),
  /** Absent in results of versions before 0.3.0, as are `recoveryMs` and `failure`. */
  faults: z.array(fault).optional(),
  /** Wall time from the first fault until all were resolved and the operators had settled. Only a pass has it. */
  recoveryMs: ms.optional(),
  /** The seconds for which each backend was down, under origin's names. One that could not be measured is left out. */
  downtime: z.array(z.object({ backend: text, seconds: z.number() })).optional(),
  /** When they were down, in milliseconds since the scenario began. */
  outages: z.array(z.object({ backend: text, from: ms, to: ms, error: text })).optional(),
  slowestRequest: z.object({ backend: text, ms }).optional(),
  failure: failure.optional(),
  /** Why the steps of a script have no `output`, as a sentence to show in its place. */
  outputWithheld: text.optional(),
  /** Conditions, Events and logs, gathered before cleanup. Redacted and bounded. */
  evidence: z.array(z.object({ name: text, text })),
  /** Absent if it never started. */
  startedAt: time.optional(),
  durationMs: ms,
  timeline: timeline.optional(),
  /** Relative to the output folder. */
  recording: text.optional(),
});

/** One of the runs that were merged. */
const part = z.object({
  /** The part's index, if it was a shard. */
  shard: total.optional(),
  job: text.optional(),
  cluster,
  verdict,
  reason: text,
  /** The ids of the scenarios whose result it supplied. */
  scenarios: texts,
});

/** What was typed, less the cluster, the consent and the output folder. */
const invocation = z.object({
  command: text,
  names: texts,
  /** The flags that select, and all others. */
  filters: texts,
  flags: texts,
});

/** The config's `junit`. */
const junit = z.object({ suite: text.optional(), jiraComponent: text.optional() });

/** The content of results.json. Every report is made from this alone. */
export const resultsSchema = z.object({
  format: z.literal(RESULTS_FORMAT),
  verdict,
  reason: text,
  cluster,
  suiteVersion: text,
  pace: text,
  startedAt: time,
  finishedAt: time,
  interrupted: z.boolean(),
  /** The CI job that made the run, from `--job` or JOB_NAME. */
  job: text.optional(),
  invocation: invocation.optional(),
  junit: junit.optional(),
  scenarios: z.array(scenario),
  /** Scenarios that were not asked for, with the reason. */
  leftOut: z.array(z.object({ id: text, reason: text })),
  /** `of` lists the scenarios of all shards together. */
  shard: z
    .object({ index: total, total, of: z.array(name) })
    .refine((shard) => shard.index <= shard.total, 'its index is above its total')
    .optional(),
  /** After a merge: what ran where. */
  parts: z.array(part).optional(),
  /** After a merge of shards: what all of them together were to run, so that a late shard can still be added. */
  selection: z.object({ total, of: z.array(name) }).optional(),
});

export type ClusterSummary = z.infer<typeof cluster>;
export type Step = z.infer<typeof step>;
export type FaultResult = z.infer<typeof fault>;
export type ScenarioName = z.infer<typeof name>;
export type CaseFields = z.infer<typeof caseFields>;
export type ScenarioResult = z.infer<typeof scenario>;
export type Invocation = z.infer<typeof invocation>;
export type JunitNames = z.infer<typeof junit>;
export type Part = z.infer<typeof part>;
export type Results = z.infer<typeof resultsSchema>;
