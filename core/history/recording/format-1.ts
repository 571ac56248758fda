import { configMaps, describeObject, secrets } from '../../kube/resources.js';
import { deadlinesFor } from '../../openshift/deadlines.js';
import { PROBE } from '../../openshift/names.js';
import { type Entry, type Header, isObject, type Purpose } from '../entries.js';

/** What format 1 has in place of a write's purpose and outcome. */
type Entry1 =
  | Entry
  | { t: number; nudge: string }
  | { t: number; fault: { object: string; operator: string; what: string; state: 'made' | 'healed' | 'undone' } };

/** Returns the function that gives the entries of format 2 for each entry of a recording of format 1, in order. */
export function migrationFromFormat1({ deadlines }: Pick<Header, 'deadlines'>): (entry: Entry1) => Entry[] {
  const { heal } = deadlinesFor('cluster', deadlines);
  const nudged = new Set<string>();
  const disturbed = new Set<string>();
  /** A sweep recorded its own conclusions about these. */
  const swept = new Set<string>();
  const filledKeys = new Map<string, string[]>();
  const wrote = (t: number, object: string, purpose: Purpose) => ({
    t,
    wrote: { object, purpose, sentAt: t, uid: '' },
  });

  return (entry) => {
    const { t } = entry;
    if ('nudge' in entry) {
      nudged.add(entry.nudge);
      return [];
    }
    if ('fault' in entry) {
      const { object, operator, what, state } = entry.fault;
      swept.add(object);
      if (state === 'undone') return [wrote(t, object, 'undo')];
      const drift = {
        t,
        drift: {
          object,
          isMissing: false,
          fields: state === 'made' ? [{ path: what, was: 'not done', now: 'done' }] : [],
        },
      };
      return state === 'made'
        ? [drift, { t, heal: { object, operator, managers: [], orSaySo: true, within: heal } }]
        : [drift];
    }
    if ('write' in entry) {
      const object = describeObject(entry.write);
      const purpose = nudged.has(object) || entry.write.name === PROBE ? 'nudge' : 'fault';
      if (purpose === 'fault') disturbed.add(object);
      return [{ t, write: { ...entry.write, purpose } }, wrote(t, object, purpose)];
    }
    if (!isObject(entry, configMaps) && !isObject(entry, secrets)) return [entry];

    const { kind = '', metadata, data = {} } = entry.object;
    const object = describeObject({ ...metadata, kind });
    const isMissing = entry.type === 'DELETED';
    if (!disturbed.has(object)) {
      if (isMissing) filledKeys.delete(object);
      else
        filledKeys.set(
          object,
          Object.keys(data).filter((key) => data[key]),
        );
    }
    if (!disturbed.has(object) || swept.has(object)) return [entry];
    const lost = isMissing ? [] : (filledKeys.get(object) ?? []).filter((key) => !data[key]);
    const fields = lost.map((key) => ({ path: `data.${key}`, was: 'filled', now: 'empty' }));
    return [entry, { t, drift: { object, isMissing, fields } }];
  };
}
