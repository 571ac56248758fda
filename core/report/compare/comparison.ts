import { count, firstLine } from '../../base/text.js';
import type { Verdict } from '../../base/verdict.js';
import { worstOfConnections } from '../../openshift/downtime.js';
import { overall } from '../outcome.js';
import type { Results, ScenarioResult } from '../results.js';
import { describeSlowdown, isSlowerThan, recoveryTimes, wholeOrParts } from '../slowdown.js';
import { whyNotReasserted } from './reasserted.js';

/** What became of one scenario, from the most important to the least. */
export const CHANGES = [
  'still failing',
  'newly failing',
  'not judged after',
  'fixed',
  'no failure',
  'not run again',
  'not run',
] as const;
export type ScenarioChange = (typeof CHANGES)[number];

export interface ScenarioPair {
  /** The later of the two, for its id, title and bugs. */
  named: ScenarioResult;
  before: ScenarioResult | undefined;
  after: ScenarioResult | undefined;
  change: ScenarioChange;
}

export interface Comparison {
  before: Results;
  after: Results;
  /** `passed` is "verified". */
  verdict: Extract<Verdict, 'passed' | 'failed' | 'inconclusive'>;
  reason: string;
  pairs: ScenarioPair[];
  /** What makes the two runs less than alike, or too much so. */
  cautions: string[];
  /** A sentence for each recovery or outage that takes much longer after. */
  slowdowns: string[];
}

export const COMPARISON_NAMES: Record<Comparison['verdict'], string> = {
  passed: 'Verified',
  failed: 'Fails after',
  inconclusive: 'Cannot tell',
};

const MOST_NAMED = 3;

/** A sweep's case is what it did to which object, whatever its id. */
function keyOf({ id, object, disturbance, repair }: ScenarioResult): string {
  return object && disturbance ? JSON.stringify([object, disturbance, repair]) : id;
}

function byKey({ scenarios }: Results): Map<string, ScenarioResult> {
  const keyed = new Map<string, ScenarioResult>();
  for (const scenario of scenarios) {
    let key = keyOf(scenario);
    while (keyed.has(key)) key += ' again';
    keyed.set(key, scenario);
  }
  return keyed;
}

/** Why a failure before is not shown to be fixed. */
export function whyUnfixed(before: ScenarioResult, after: ScenarioResult | undefined): string | undefined {
  if (!after) return 'The run after does not have it.';
  return after.verdict === 'passed'
    ? whyNotReasserted(before, after)
    : `It is ${after.verdict} after. ${firstLine(after.reason)}`;
}

function changeOf(before: ScenarioResult | undefined, after: ScenarioResult | undefined): ScenarioChange {
  if (after?.verdict === 'failed') return before?.verdict === 'failed' ? 'still failing' : 'newly failing';
  if (before?.verdict === 'failed') return whyUnfixed(before, after) ? 'not judged after' : 'fixed';
  if (after?.verdict === 'inconclusive' || after?.verdict === 'blocked') return 'not judged after';
  if (after?.verdict === 'passed') return 'no failure';
  return before?.verdict === 'passed' ? 'not run again' : 'not run';
}

/** Whether it has nothing to show beyond its two verdicts. */
export function hasNothingToShow({ change }: ScenarioPair): boolean {
  return change === 'no failure' || change === 'not run again' || change === 'not run';
}

function pairsOf(before: Results, after: Results): ScenarioPair[] {
  const [earlier, later] = [byKey(before), byKey(after)];
  const pairs = [...new Map([...earlier, ...later])].map(([key, named]) => {
    const [was, is] = [earlier.get(key), later.get(key)];
    return { named, before: was, after: is, change: changeOf(was, is) };
  });
  return pairs.sort((a, b) => CHANGES.indexOf(a.change) - CHANGES.indexOf(b.change));
}

function idsOf(pairs: ScenarioPair[]): string {
  const ids = pairs.slice(0, MOST_NAMED).map(({ named }) => named.id);
  return ids.join(', ') + (pairs.length > ids.length ? ` and ${pairs.length - ids.length} more` : '');
}

/** A run has judged nothing for sure if it was cut short, failed its cleanup or lacks a shard, whatever its scenarios say. */
function whyUnjudged(results: Results): string | undefined {
  const outcome = results.verdict === 'passed' ? overall(results.scenarios, results.interrupted) : results;
  return outcome.verdict === 'passed' ? undefined : firstLine(outcome.reason);
}

function outcomeOf(before: Results, after: Results, pairs: ScenarioPair[]): Pick<Comparison, 'verdict' | 'reason'> {
  const failing = pairs.filter((pair) => pair.after?.verdict === 'failed');
  const [worst] = failing;
  if (worst?.after) {
    const verb = failing.length > 1 ? 'fail' : 'fails';
    return { verdict: 'failed', reason: `${idsOf(failing)} ${verb} after. ${firstLine(worst.after.reason)}` };
  }
  const cannotTell = (reason: string) => ({ verdict: 'inconclusive', reason }) as const;
  const failed = pairs.filter((pair) => pair.before?.verdict === 'failed');
  if (failed.length === 0) {
    const why = whyUnjudged(before);
    return cannotTell(why ? `The run before was not judged. ${why}` : 'Nothing failed before, so no fix is shown.');
  }
  const open = failed.filter(({ change }) => change !== 'fixed');
  const [first] = open;
  if (first?.before)
    return cannotTell(`${idsOf(open)} failed before, and no fix is shown. ${whyUnfixed(first.before, first.after)}`);
  const why = whyUnjudged(after);
  if (why) return cannotTell(`The run after was not judged. ${why}`);
  return {
    verdict: 'passed',
    reason: `${idsOf(failed)} failed before, and ${failed.length > 1 ? 'pass' : 'passes'} after.`,
  };
}

function cautionsOf(before: Results, after: Results, pairs: ScenarioPair[]): string[] {
  const buildOf = ({ cluster }: Results) => JSON.stringify([cluster.version, cluster.builds, cluster.lab]);
  const fixed = pairs.filter(({ change }) => change === 'fixed');
  const fewerRounds = fixed.filter((pair) => (pair.after?.rounds?.length ?? 1) < (pair.before?.rounds?.length ?? 1));
  const cautions = [
    buildOf(before) === buildOf(after) && 'Both runs name the same version and build. Say in the bug what was changed.',
    before.cluster.lab !== after.cluster.lab && 'One run was in the lab, and the other on a cluster.',
    before.cluster.topology !== after.cluster.topology && 'The topologies differ.',
    before.pace !== after.pace && 'The runs had different paces, and so different limits.',
    Date.parse(before.startedAt) > Date.parse(after.startedAt) && 'The run given as "before" started later.',
    fewerRounds.length > 0 && `The run after had fewer rounds, in ${idsOf(fewerRounds)}.`,
  ];
  return cautions.filter((caution) => typeof caution === 'string');
}

function slowdownsOf({ named, before, after }: ScenarioPair): string[] {
  if (!before || !after) return [];
  const earlier = recoveryTimes(before);
  const slowed = [...recoveryTimes(after)].flatMap(([object, toMs]) => {
    const fromMs = earlier.get(object);
    return fromMs !== undefined && isSlowerThan([fromMs], toMs) ? { object, fromMs, toMs } : [];
  });
  return wholeOrParts(slowed).map(
    ({ object, fromMs, toMs }) => `${named.id}: ${describeSlowdown(object, fromMs, toMs)}`,
  );
}

/** A sentence for each backend that is down for much longer after. */
function longerOutagesOf({ named, before, after }: ScenarioPair): string[] {
  const earlier = worstOfConnections(before?.downtime ?? []);
  return worstOfConnections(after?.downtime ?? []).flatMap(({ backend, seconds }) => {
    const was = earlier.find((downtime) => downtime.backend === backend)?.seconds;
    if (was === undefined || !isSlowerThan([was * 1000], seconds * 1000)) return [];
    return `${named.id}: The downtime of ${backend} grew from ${was} s to ${seconds} s.`;
  });
}

/** Verified means that something failed before, that all of that was asserted again and held, and that the run after has passed. */
export function compare(before: Results, after: Results): Comparison {
  const pairs = pairsOf(before, after);
  const slowdowns = pairs.flatMap((pair) => [...slowdownsOf(pair), ...longerOutagesOf(pair)]);
  const remarks = { cautions: cautionsOf(before, after, pairs), slowdowns };
  return { before, after, pairs, ...outcomeOf(before, after, pairs), ...remarks };
}

/** "1 fixed, 6 with no failure". */
export function tallyOfChanges(pairs: ScenarioPair[]): string {
  return CHANGES.flatMap((change) => {
    const amount = pairs.filter((pair) => pair.change === change).length;
    if (amount === 0) return [];
    return change === 'no failure' ? `${count(amount, 'other')} with no failure` : `${amount} ${change}`;
  }).join(', ');
}
