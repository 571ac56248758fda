import { isDeepStrictEqual } from 'node:util';
import { plain } from '../../base/text.js';
import { VERDICTS, worstOf } from '../../base/verdict.js';
import { InputError } from '../../base/errors.js';
import { overall, unstarted, worstFirst, type Outcome } from '../outcome.js';
import type { ClusterSummary, Part, Results, ScenarioResult } from '../results.js';

export interface MergeInput {
  dir: string;
  results: Results;
}

export interface Combined {
  results: Results;
  /** For each scenario's id, the folder that its result came from. */
  origins: Map<string, string>;
}

const distinct = <T>(values: T[]): T[] => [...new Set(values)];
const selectionOf = ({ results }: MergeInput) => results.selection ?? results.shard;

function refuseMismatch(first: MergeInput, other: MergeInput): void {
  const kind = (run: MergeInput) => (selectionOf(run) ? `one of ${selectionOf(run)?.total} shards` : 'not a shard');
  const ids = (run: MergeInput) =>
    (selectionOf(run)?.of ?? [])
      .map(({ id }) => id)
      .sort()
      .join(', ');
  const refuse = (cause: string): never => {
    throw new InputError(plain(`${cause}. Merge only the shards of one run.`));
  };
  if (kind(first) !== kind(other)) refuse(`${first.dir} is ${kind(first)}, but ${other.dir} is ${kind(other)}`);
  if (ids(first) !== ids(other)) {
    refuse(`${first.dir} and ${other.dir} are shards of different selections: [${ids(first)}] and [${ids(other)}]`);
  }
}

/** An earlier merge is taken apart again, which drops what it made up for its missing shards. */
function partsIn({ parts, shard, job, cluster, verdict, reason, scenarios }: Results): Part[] {
  return parts ?? [{ shard: shard?.index, job, cluster, verdict, reason, scenarios: scenarios.map(({ id }) => id) }];
}

function clusterOf(clusters: ClusterSummary[]): ClusterSummary {
  const all = (key: 'name' | 'version' | 'platform' | 'topology') =>
    distinct(clusters.map((one) => one[key])).join(', ');
  const union = (key: 'standIns' | 'realOperators' | 'builds') => distinct(clusters.flatMap((one) => one[key] ?? []));
  const [id, ...otherIds] = distinct(clusters.map((one) => one.id));
  const lab = clusters.some((one) => one.lab);
  return {
    ...clusters[0],
    name: all('name'),
    version: all('version'),
    platform: all('platform'),
    topology: all('topology'),
    id: otherIds.length === 0 ? id : undefined,
    lab,
    ...(union('builds').length > 0 && { builds: union('builds') }),
    ...(lab ? { standIns: union('standIns'), realOperators: union('realOperators') } : {}),
  };
}

function outcomeOf(scenarios: ScenarioResult[], interrupted: boolean, parts: Part[], absence: string): Outcome {
  let { verdict, reason } = overall(scenarios, interrupted);
  // A run can fall short outside its scenarios, as when its setup failed and it held none.
  const [worst] = worstFirst(parts);
  const isWorse = worst && worst.verdict !== 'passed' && VERDICTS.indexOf(worst.verdict) < VERDICTS.indexOf(verdict);
  if (isWorse) ({ verdict, reason } = worst);
  if (!absence) return { verdict, reason };
  if (!reason.includes(absence)) reason = verdict === 'failed' ? `${reason} ${absence}` : `${absence} ${reason}`;
  return { verdict: worstOf([verdict, 'inconclusive']), reason };
}

/** What the runs have in common but for `--shard`, if that is all. */
function invocationOf(runs: MergeInput[]): Results['invocation'] {
  const all = runs.map(({ results: { invocation } }) => {
    const filters = invocation?.filters.filter((word, index, words) => ![word, words[index - 1]].includes('--shard'));
    return invocation && { ...invocation, filters: filters ?? [] };
  });
  return all.every((each) => isDeepStrictEqual(each, all[0])) ? all[0] : undefined;
}

/** Several runs as one, with every scenario once. */
export function combine(runs: MergeInput[]): Combined {
  const [first] = runs;
  if (!first) throw new InputError('Name at least one output folder.');
  const selection = selectionOf(first);
  if (runs.length === 1 && !selection) {
    return { results: first.results, origins: new Map(first.results.scenarios.map(({ id }) => [id, first.dir])) };
  }
  for (const run of runs) refuseMismatch(first, run);

  const sources = runs
    .flatMap(({ dir, results }) => partsIn(results).map((part) => ({ dir, results, part })))
    .sort((a, b) => (a.part.shard ?? 0) - (b.part.shard ?? 0));
  const candidates = sources.flatMap(({ dir, results, part }) =>
    results.scenarios
      .filter(({ id }) => part.scenarios.includes(id))
      .map((scenario) => ({ dir, part, scenario, verdict: scenario.verdict })),
  );
  const winners = distinct(candidates.map(({ scenario }) => scenario.id)).flatMap((id) => {
    const same = worstFirst(candidates.filter(({ scenario }) => scenario.id === id));
    // A failed cleanup must not be hidden by another run's worse verdict.
    const { cleanup, cleanupNotes } = same.find(({ scenario }) => scenario.cleanup === 'failed')?.scenario ?? {};
    const failedCleanup = cleanup && cleanupNotes ? { cleanup, cleanupNotes } : {};
    return same.slice(0, 1).map((winner) => ({ ...winner, scenario: { ...winner.scenario, ...failedCleanup } }));
  });
  const parts = sources
    .map(({ part }) => ({
      ...part,
      scenarios: winners.filter((one) => one.part === part).map((one) => one.scenario.id),
    }))
    .filter((part, index, all) => {
      const repeated = all
        .slice(0, index)
        .some(({ shard, verdict }) => shard === part.shard && verdict === part.verdict);
      return part.scenarios.length > 0 || !repeated;
    });

  const indexes = Array.from({ length: selection?.total ?? 0 }, (_, index) => index + 1);
  const missing = indexes.filter((index) => !parts.some(({ shard }) => shard === index));
  const [noun, verb] = missing.length > 1 ? ['Shards', 'are'] : ['Shard', 'is'];
  const absence = missing.length > 0 ? `${noun} ${missing.join(', ')} of ${selection?.total} ${verb} missing.` : '';
  const byId = new Map<string, ScenarioResult>();
  for (const name of selection?.of ?? []) {
    byId.set(name.id, unstarted(name, 'inconclusive', `No shard reported it. ${absence}`.trim()));
  }
  for (const { scenario } of winners) byId.set(scenario.id, scenario);
  const scenarios = [...byId.values()];

  const all = runs.map(({ results }) => results);
  const interrupted = all.some((results) => results.interrupted);
  const leftOut = new Map(all.flatMap((results) => results.leftOut).map((one) => [one.id, one]));
  const times = (key: 'startedAt' | 'finishedAt') => all.map((results) => Date.parse(results[key]));
  const results: Results = {
    ...first.results,
    ...outcomeOf(scenarios, interrupted, parts, absence),
    cluster: clusterOf(parts.map(({ cluster }) => cluster)),
    suiteVersion: distinct(all.flatMap(({ suiteVersion }) => suiteVersion.split(', '))).join(', '),
    pace: distinct(all.flatMap(({ pace }) => pace.split(', '))).join(', '),
    startedAt: new Date(Math.min(...times('startedAt'))).toISOString(),
    finishedAt: new Date(Math.max(...times('finishedAt'))).toISOString(),
    interrupted,
    scenarios,
    leftOut: [...leftOut.values()].filter(({ id }) => !byId.has(id)),
    job: distinct(parts.flatMap(({ job }) => job ?? [])).join(', ') || undefined,
    invocation: invocationOf(runs),
    shard: undefined,
    parts,
    selection: selection && { total: selection.total, of: selection.of },
  };
  return { results, origins: new Map(winners.map(({ scenario, dir }) => [scenario.id, dir])) };
}
