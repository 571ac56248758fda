import { groupBy } from '../base/group-by.js';
import { count } from '../base/text.js';
import { splitSamplerName } from './backends.js';

/** `backend` is origin's name for it, such as "kube-api-new-connections". */
export interface Downtime {
  backend: string;
  seconds: number;
}

/** Times are milliseconds since the history began. `error` is that of the first request that failed. */
export interface Outage {
  backend: string;
  from: number;
  to: number;
  error: string;
}

/** What a result says of availability. A backend that was not measured is in none of these. */
export interface DowntimeFigures {
  downtime?: Downtime[] | undefined;
  outages?: Outage[] | undefined;
  slowestRequest?: { backend: string; ms: number } | undefined;
}

/** Each backend once, with the longer downtime of its new and its reused connections. */
export function worstOfConnections(downtime: Downtime[]): Downtime[] {
  return [...groupBy(downtime, ({ backend }) => splitSamplerName(backend).backend)].map(([backend, both]) => ({
    backend,
    seconds: Math.max(...both.map(({ seconds }) => seconds)),
  }));
}

/** "92 s on kube-api and cache-kube-api, 0 s on 6 other backends" */
export function describeDowntime(downtime: Downtime[]): string {
  const listed = (items: string[]) => new Intl.ListFormat('en').format(items);
  const longestFirst = worstOfConnections(downtime).sort((a, b) => b.seconds - a.seconds);
  const groups = [...groupBy(longestFirst, ({ seconds }) => String(seconds))];
  const parts = groups.map(([seconds, alike]) => {
    const names = alike.map(({ backend }) => backend);
    if (seconds !== '0' || names.length <= 2) return `${seconds} s on ${listed(names)}`;
    return `0 s on ${count(names.length, groups.length > 1 ? 'other backend' : 'backend')}`;
  });
  return parts.join(', ');
}
