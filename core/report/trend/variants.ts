import { groupBy } from '../../base/group-by.js';
import { UNKNOWN_CLUSTER } from '../../openshift/identify.js';
import type { ClusterSummary } from '../results.js';
import { percentile } from '../slowdown.js';
import { dayOf, type PastRun } from './runs.js';

const DAY = 24 * 3_600_000;
const WEEK = 7 * DAY;
/** So many runs in a row, or days with a run, are no chance. */
export const LASTING = 3;

/** The runs that can be compared with each other: those of one job on one kind of cluster. */
export interface Variant {
  /** "4.20 AWS", or with a job "4.20 AWS, nightly-fips". */
  name: string;
  /** "4.20 AWS", "4.20 AWS SingleReplica" or "4.20 lab". */
  kind: string;
  job: string | undefined;
  /** The oldest first. */
  runs: PastRun[];
  /** The first of its last three days with a run. Undefined if it has run on fewer days. */
  recentSince: string | undefined;
  /** What has not run since this time, in epoch ms, has been given up: three of its usual intervals, or a week at least. */
  givenUpBefore: number;
}

function kindOf({ version, platform, topology, lab, realOperators = [] }: ClusterSummary): string {
  const release = /^\d+\.\d+/.exec(version)?.[0] ?? version;
  const real = realOperators.length > 0 ? [`with ${realOperators.join(', ')}`] : [];
  const words = [release, lab ? 'lab' : platform, ...(topology === 'HighlyAvailable' ? [] : [topology]), ...real];
  return [...new Set(words)].join(' ');
}

const isReached = ({ cluster }: PastRun) => cluster.version !== UNKNOWN_CLUSTER.version;

/** A run that never reached its cluster knows nothing of it, so it goes with the run of its job before it. */
function withKinds(runsOfJob: PastRun[]): { run: PastRun; kind: string }[] {
  const kinds = new Set(runsOfJob.filter(isReached).map(({ cluster }) => kindOf(cluster)));
  const isOneJob = runsOfJob[0]?.job !== undefined || kinds.size === 1;
  let [latest] = kinds;
  return runsOfJob.map((run) => {
    if (isReached(run) || !isOneJob) latest = kindOf(run.cluster);
    return { run, kind: latest ?? kindOf(run.cluster) };
  });
}

/** A job that has begun to give its name keeps its history, if it is the only job on that kind of cluster. */
function byJob(runsOfKind: PastRun[]): PastRun[][] {
  const sinceNamed = runsOfKind.slice(
    Math.max(
      0,
      runsOfKind.findIndex(({ job }) => job !== undefined),
    ),
  );
  const isOneJob = new Set(sinceNamed.map(({ job }) => job)).size === 1;
  return isOneJob ? [runsOfKind] : [...groupBy(runsOfKind, ({ job = '' }) => job).values()];
}

function toVariant(kind: string, runs: PastRun[], newest: number): Variant {
  const job = runs.at(-1)?.job;
  const days = [...new Set(runs.map(dayOf))];
  const intervals = days.slice(1).map((day, index) => Date.parse(day) - Date.parse(days[index] ?? day));
  const usualInterval = intervals.length > 0 ? percentile(intervals, 0.5) : WEEK;
  return {
    name: job === undefined ? kind : `${kind}, ${job}`,
    kind,
    job,
    runs,
    recentSince: days.at(-LASTING),
    givenUpBefore: newest - Math.max(WEEK, LASTING * usualInterval),
  };
}

/** When the latest run began. A lab run that someone made once does not show that the jobs on clusters were given up. */
function newestStart(runs: PastRun[]): number {
  const labDays = new Set(runs.filter(({ cluster }) => cluster.lab).map(dayOf));
  const newest = runs.findLast(({ cluster }) => !cluster.lab || labDays.size >= LASTING) ?? runs.at(-1);
  return Date.parse(newest?.startedAt ?? '');
}

/** `runs` are in the order of time. */
export function groupIntoVariants(runs: PastRun[]): Variant[] {
  const newest = newestStart(runs);
  const placed = [...groupBy(runs, ({ job = '' }) => job).values()].flatMap(withKinds);
  placed.sort((a, b) => a.run.startedAt.localeCompare(b.run.startedAt));
  return [...groupBy(placed, ({ kind }) => kind)]
    .flatMap(([kind, own]) => byJob(own.map(({ run }) => run)).map((ofJob) => toVariant(kind, ofJob, newest)))
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}

export function isGivenUp({ givenUpBefore }: Variant, latest: PastRun | undefined): boolean {
  return latest !== undefined && Date.parse(latest.startedAt) < givenUpBefore;
}
