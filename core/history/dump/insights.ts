import type { KubeObject } from '../../kube/types.js';

const CONFIG = 'config.openshift.io/v1';
const API_VERSIONS: Record<string, string | undefined> = {
  Node: 'v1',
  Pod: 'v1',
  Event: 'v1',
  MachineConfigPool: 'machineconfiguration.openshift.io/v1',
};

interface CompactEvent {
  namespace?: string;
  lastTimestamp?: string;
}

/** Insights cuts an Event down to five fields, without its name or count. */
function eventsIn(items: (CompactEvent | null)[]): KubeObject[] {
  return items.map((item, index) => ({
    ...item,
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: `insights-${index}`, namespace: item?.namespace },
  }));
}

/** A document of an Insights archive, with what that leaves out put back. Anything else is returned as it is. */
export function fromInsights(document: unknown, kind: string): unknown {
  if (typeof document !== 'object' || document === null) return document;
  if (kind !== 'Event')
    return 'metadata' in document ? { apiVersion: API_VERSIONS[kind] ?? CONFIG, kind, ...document } : document;
  const { items } = document as { items?: (CompactEvent | null)[] };
  if (!Array.isArray(items) || !items.some((item) => item?.namespace && 'lastTimestamp' in item)) return document;
  return { apiVersion: 'v1', kind: 'List', items: eventsIn(items) };
}
