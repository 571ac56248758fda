import { describePlatform } from '../openshift/identify.js';
import { VERDICTS, type Verdict } from '../base/verdict.js';
import { count } from '../base/text.js';
import { formatDuration } from '../base/durations.js';
import { describeDowntime, type DowntimeFigures } from '../openshift/downtime.js';
import type { ClusterSummary, Results, ScenarioResult, Step } from './results.js';

/** The words that all reports share, so that none can say something else than the others. */
export const VERDICT_WORDS: Record<Verdict, { name: string; meaning: string }> = {
  passed: { name: 'Passed', meaning: 'The cluster behaved as a fixed one should.' },
  failed: { name: 'Failed', meaning: 'The cluster misbehaved.' },
  inconclusive: { name: 'Inconclusive', meaning: 'We could not see enough to judge. This is not a pass.' },
  blocked: { name: 'Blocked', meaning: 'Something was not started. This is not a pass.' },
  'not-applicable': { name: 'Not applicable', meaning: 'Nothing was judged. This is not a pass.' },
};

export const CLEANUP_WORDS: Record<ScenarioResult['cleanup'], string> = {
  clean: 'Clean: at most our own settings had to be taken back, and no damage was left to repair.',
  partial: 'Partial: all that has an undo was undone, but something stays changed.',
  repaired: 'Repaired: we had to restore something that the cluster should have reconciled.',
  failed: 'Failed: the cluster is not as we found it. Run "ocp-recovery restore".',
};

/** "2026-01-31 14:05:09 UTC". */
export function utc(time: string, laterMs = 0): string {
  const date = new Date(Date.parse(time) + laterMs);
  return Number.isNaN(date.getTime()) ? time : `${date.toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

export function elapsedMs({ startedAt, finishedAt }: Results): number {
  return Math.max(0, Date.parse(finishedAt) - Date.parse(startedAt) || 0);
}

/** "Blocked: the cluster is upgrading", whether or not the reason already starts that way. */
export function verdictAndReason({ verdict, reason }: ScenarioResult): string {
  const prefix = `${VERDICT_WORDS[verdict].name}: `;
  return reason.startsWith(prefix) ? reason : prefix + reason;
}

/** "1 failed, 6 passed". */
export function tally({ scenarios }: Results): string {
  return VERDICTS.map((verdict) => [scenarios.filter((one) => one.verdict === verdict).length, verdict] as const)
    .filter(([amount]) => amount > 0)
    .map(([amount, verdict]) => `${amount} ${VERDICT_WORDS[verdict].name.toLowerCase()}`)
    .join(', ');
}

export function describeCluster({ name, version, platform, topology }: ClusterSummary): string {
  return `${name} (${version}, ${describePlatform(platform)}, ${topology})`;
}

export const LAB_CAUTION = 'This ran against the lab, so it is no verdict on OpenShift itself.';

/** Which parts of a lab were stand-ins, and which were real. */
export function labParts({ standIns = [], realOperators = [] }: ClusterSummary): string {
  return [
    ...(standIns.length > 0 ? [`Stand-ins played: ${standIns.join(', ')}.`] : []),
    ...(realOperators.length > 0 ? [`Real operator builds: ${realOperators.join(', ')}.`] : []),
  ].join(' ');
}

export function labNotice(cluster: ClusterSummary): string | undefined {
  return cluster.lab ? `${LAB_CAUTION} ${labParts(cluster)}`.trim() : undefined;
}

/** Leaves out the facts that have no value. */
export function knownFacts(facts: [name: string, value: string | undefined][]): [name: string, value: string][] {
  return facts.flatMap(([name, value]) => (value ? [[name, value]] : []));
}

/** What a reader needs in order to repeat the run. */
export function factsOf(results: Results): [name: string, value: string][] {
  const { cluster, shard } = results;
  return knownFacts([
    ['Cluster', cluster.name],
    ['Version', cluster.version],
    ['Build', cluster.builds?.join('; ')],
    ['Platform', describePlatform(cluster.platform)],
    ['Topology', cluster.topology],
    ['Job', results.job],
    ['Started', utc(results.startedAt)],
    ['Took', formatDuration(elapsedMs(results))],
    ['Pace', results.pace],
    ['Suite', `ocp-recovery ${results.suiteVersion}`],
    ['Shard', shard && `${shard.index} of ${shard.total}`],
  ]);
}

/** After a merge: one line for each run, with its cluster and scenarios. */
export function partsOf({ parts = [], selection }: Results): [name: string, value: string][] {
  return parts.map(({ shard, cluster, scenarios }, index) => [
    shard === undefined ? `Run ${index + 1}` : `Shard ${shard} of ${selection?.total}`,
    `${describeCluster(cluster)} ran ${scenarios.join(', ') || 'nothing that is reported here'}`,
  ]);
}

/** After a merge: the cluster that this scenario ran on. */
export function ranOn({ parts = [] }: Results, { id }: ScenarioResult): string | undefined {
  const part = parts.find(({ scenarios }) => scenarios.includes(id));
  return part && `${describeCluster(part.cluster)}${part.shard === undefined ? '' : `, shard ${part.shard}`}`;
}

type Measure = Pick<Step, 'measured' | 'limit' | 'pausedMs'>;
type Recovery = ScenarioResult['recoveries'][number];

/** "2 min", or "2 min plus a pause of 97 s" if the deadline stood still. */
export function limitOf({ limit, pausedMs }: Measure): string | undefined {
  return limit && pausedMs ? `${limit} plus a pause of ${formatDuration(pausedMs)}` : limit;
}

/** "measured 7 rewrites; limit 2", or as much of that as is known. */
export function measurementOf(item: Measure): string {
  if (!item.limit) return item.measured ?? '';
  return [item.measured && `measured ${item.measured}`, `limit ${limitOf(item)}`].filter(Boolean).join('; ');
}

/** "Delete it (measured 2 s; limit 15 s)". */
export function withMeasurement(text: string, item: Measure): string {
  return measurementOf(item) ? `${text} (${measurementOf(item)})` : text;
}

export function limitOfRecovery({ limitMs, pausedMs }: Recovery): string {
  const limit = formatDuration(limitMs);
  return pausedMs ? `${formatDuration(limitMs + pausedMs)}: ${limitOf({ limit, pausedMs })}` : limit;
}

export function isLate({ ms, limitMs, pausedMs = 0 }: Recovery): boolean {
  return ms > limitMs + pausedMs;
}

/** From the first fault until the cluster had recovered and settled. Only a pass has recovered. */
export function recoveryTime({ verdict, recoveryMs }: ScenarioResult): string | undefined {
  return verdict === 'passed' && recoveryMs !== undefined ? formatDuration(recoveryMs) : undefined;
}

/** "92 s on kube-api, 0 s on 7 other backends". Undefined if no backend was measured. */
export function downtimeOf({ downtime }: DowntimeFigures): string | undefined {
  return downtime && describeDowntime(downtime);
}

/** "failed in 2 of 5 rounds (40%)", counting the rounds that have the scenario's verdict, which is the worst. */
export function rateOf({ verdict, rounds = [] }: ScenarioResult): string | undefined {
  if (rounds.length === 0) return undefined;
  const amount = rounds.filter((round) => round.verdict === verdict).length;
  const share = Math.round((100 * amount) / rounds.length);
  return `${VERDICT_WORDS[verdict].name.toLowerCase()} in ${amount} of ${count(rounds.length, 'round')} (${share}%)`;
}

/** The log lines that prove what failed. */
export function proofOf({ findings }: ScenarioResult): string[] {
  return [...new Set(findings.flatMap(({ verdict, proof = [] }) => (verdict === 'failed' ? proof : [])))];
}
