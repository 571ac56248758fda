import { describePlatform } from '../../openshift/identify.js';
import type { Results } from '../results.js';
import { knownFacts, labNotice, tally, utc } from '../wording.js';
import type { Comparison } from './comparison.js';

export const SIDES = [
  ['before', 'Before'],
  ['after', 'After'],
] as const;

/** What tells one run from the other. */
export function buildFacts(results: Results): [name: string, value: string][] {
  const { name, version, platform, topology, builds } = results.cluster;
  return knownFacts([
    ['Payload', version],
    ['Build', builds?.join('; ')],
    ['Cluster', `${name} (${describePlatform(platform)}, ${topology})`],
    ['Ran', utc(results.startedAt)],
    ['Suite', `ocp-recovery ${results.suiteVersion}, ${results.pace} pace`],
    ['Scenarios', results.scenarios.length > 1 ? tally(results) : undefined],
  ]);
}

export function noticesOf({ before, after, cautions, slowdowns }: Comparison): [name: string, value: string][] {
  const labs = new Set([before, after].flatMap(({ cluster }) => labNotice(cluster) ?? []));
  return [
    ...slowdowns.map((slowdown): [string, string] => ['Slowed', slowdown]),
    ...cautions.map((caution): [string, string] => ['Caution', caution]),
    ...[...labs].map((notice): [string, string] => ['Lab', notice]),
  ];
}
