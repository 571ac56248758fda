import { describePlatform } from '../../openshift/identify.js';
import { count } from '../../base/text.js';
import type { Overview } from '../../history/overview.js';
import { utc } from '../wording.js';

const given = <T>(items: (T | false | undefined | '')[]) => items.filter(Boolean) as T[];

function nodesOf({ nodes = 0, readyNodes = 0 }: Overview): string | undefined {
  if (nodes === 0) return undefined;
  return `${nodes}, ${readyNodes === nodes ? 'all Ready' : `${nodes - readyNodes} NotReady`}`;
}

/** What was read of one cluster. What the input does not say is left out. */
export function overviewFacts(overview: Overview): [name: string, value: string][] {
  const { layout, path, cluster, platform, topology, version, unfinished, time, timeIsGuessed, missing } = overview;
  const { clusterOperators = 0, logLines = 0 } = overview;
  const facts: [string, string | undefined][] = [
    ['Read', path && path !== layout ? `${layout}: ${path}` : layout],
    ['Cluster', given([cluster, platform && describePlatform(platform), topology]).join(', ')],
    ['Release', version && `${version}${unfinished ? `; the ${unfinished} has not finished` : ''}`],
    ['Time', time && `${utc(time)}${timeIsGuessed ? ', the latest time in it' : ''}`],
    ['Nodes', nodesOf(overview)],
    [
      'Holds',
      given([
        clusterOperators > 0 && count(clusterOperators, 'ClusterOperator'),
        logLines > 0 && count(logLines, 'log line'),
      ]).join(', '),
    ],
    ['Missing', missing?.join(', ')],
  ];
  return facts.flatMap(([name, value]) => (value ? [[name, value]] : []));
}

/** The files that were left out. */
export function omissionFacts({
  unreadable,
  skipped,
}: {
  unreadable: string[];
  skipped: string[];
}): [string, string][] {
  return [
    ...unreadable.map((message): [string, string] => ['Unreadable', message]),
    ...skipped.map((message): [string, string] => ['Skipped', message]),
  ];
}
