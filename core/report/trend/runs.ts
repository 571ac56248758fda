import { readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { InputError, messageOf } from '../../base/errors.js';
import { groupBy } from '../../base/group-by.js';
import { firstLine, plain } from '../../base/text.js';
import type { Verdict } from '../../base/verdict.js';
import type { Downtime } from '../../openshift/downtime.js';
import { OUTPUT } from '../output.js';
import { readResults } from '../read.js';
import type { ClusterSummary, Results, ScenarioResult } from '../results.js';
import { recoveryTimes } from '../slowdown.js';

/** As much of a scenario's result as a trend needs, so that thousands of runs fit in memory. */
export interface Sample {
  id: string;
  title: string;
  verdict: Verdict;
  reason: string;
  /** Whether some of its rounds passed and others failed. */
  isMixed: boolean;
  recoveries: Map<string, number>;
  downtime: Downtime[] | undefined;
}

/** What ran on one cluster. A merged results.json holds several. */
export interface PastRun {
  dir: string;
  /** The run's folder, from the one that was named on. */
  name: string;
  startedAt: string;
  finishedAt: string;
  cluster: ClusterSummary;
  job: string | undefined;
  shard: number | undefined;
  isMerged: boolean;
  samples: Sample[];
}

export interface SkippedPath {
  path: string;
  reason: string;
}

function sampleOf(scenario: ScenarioResult): Sample {
  const { id, title, verdict, reason, rounds = [], downtime } = scenario;
  const isMixed = verdict === 'failed' && rounds.some((round) => round.verdict === 'passed');
  return { id, title, verdict, reason: firstLine(reason), isMixed, recoveries: recoveryTimes(scenario), downtime };
}

function runsOf(results: Results, dir: string, name: string): PastRun[] {
  const { cluster, job, shard, parts, scenarios } = results;
  const [startedAt = '', finishedAt = ''] = [results.startedAt, results.finishedAt].map((time) =>
    new Date(time).toISOString(),
  );
  const run = { dir, name, startedAt, finishedAt, isMerged: parts !== undefined };
  if (!parts) return [{ ...run, cluster, job, shard: shard?.index, samples: scenarios.map(sampleOf) }];
  return parts.map((part) => {
    const ids = new Set(part.scenarios);
    const samples = scenarios.filter(({ id }) => ids.has(id)).map(sampleOf);
    return { ...run, cluster: part.cluster, job: part.job, shard: part.shard, samples };
  });
}

/** "2026-03-01", in UTC. */
export const dayOf = ({ startedAt }: PastRun): string => startedAt.slice(0, 10);

/** `kept` are runs of the same cluster that began no earlier, the newest first. */
function isCopy(run: PastRun, kept: PastRun[]): boolean {
  // A merge keeps no start time of its parts, only the span of them all.
  const latestStart = run.isMerged ? run.finishedAt : run.startedAt;
  const candidates = kept.slice(kept.findLastIndex(({ startedAt }) => startedAt > latestStart) + 1);
  return candidates.some((original) => {
    const verdicts = new Map(original.samples.map(({ id, verdict }) => [id, verdict]));
    return run.samples.every(({ id, verdict }) => verdicts.get(id) === verdict);
  });
}

/** A run counts once, though it was copied, or lies beside its merge. The oldest comes first. */
function distinct(runs: PastRun[]): PastRun[] {
  const newestFirst = runs.toSorted(
    (a, b) => b.startedAt.localeCompare(a.startedAt) || Number(a.isMerged) - Number(b.isMerged),
  );
  const byCluster = groupBy(newestFirst, ({ cluster, job, shard }) => JSON.stringify([cluster, job, shard]));
  const originals = [...byCluster.values()].flatMap((own) => {
    const kept: PastRun[] = [];
    for (const run of own) if (!isCopy(run, kept)) kept.push(run);
    return kept;
  });
  return originals.sort((a, b) => a.startedAt.localeCompare(b.startedAt) || a.name.localeCompare(b.name, 'en'));
}

/** Every results.json at any depth. What cannot be read is skipped and listed, since a night's upload can break off. */
export async function findRuns(roots: string[]): Promise<{ runs: PastRun[]; skipped: SkippedPath[] }> {
  const runs: PastRun[] = [];
  const skipped: SkippedPath[] = [];
  const visited = new Set<string>();

  const visit = async (dir: string, base: string): Promise<void> => {
    const name = relative(base, dir);
    const skip = (path: string, error: unknown) =>
      skipped.push({ path, reason: messageOf(error).replaceAll(join(base, path), 'It') });
    try {
      const real = await realpath(dir);
      if (visited.has(real)) return;
      visited.add(real);
      const entries = await readdir(dir, { withFileTypes: true });
      for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name, 'en'))) {
        const path = join(dir, entry.name);
        const target = entry.isSymbolicLink() ? await stat(path).catch(() => entry) : entry;
        if (target.isDirectory()) await visit(path, base);
        else if (entry.name === OUTPUT.results)
          await readResults(dir).then(
            (results) => runs.push(...runsOf(results, dir, name)),
            (error: unknown) => skip(join(name, entry.name), error),
          );
      }
    } catch (error) {
      skip(name, error);
    }
  };

  for (const root of roots) {
    const found = await stat(root).catch(() => undefined);
    if (!found?.isDirectory() && !(found && root.endsWith(OUTPUT.results)))
      throw new InputError(plain(`${root} is not a folder. Name the folders that hold the runs' results.`));
    const dir = resolve(found.isDirectory() ? root : dirname(root));
    await visit(dir, dirname(dir));
  }
  if (runs.length > 0) return { runs: distinct(runs), skipped };
  const causes = skipped.slice(0, 5).map(({ path, reason }) => `\n  ${path}: ${reason}`);
  throw new InputError(plain(`There is no readable ${OUTPUT.results} in ${roots.join(', ')}.${causes.join('')}`));
}
