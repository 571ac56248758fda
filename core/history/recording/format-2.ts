import { OperatorIndex } from '../../openshift/operators/operator-index.js';
import { deadlinesFor } from '../../openshift/deadlines.js';
import { events } from '../../kube/resources.js';
import { announcedWrite, announcementIn } from '../announcements.js';
import { isObject, type Drift, type Entry, type Header } from '../entries.js';

/** A numbered copy belongs to a revision, and is not made again. */
const KEPT_OBJECT = /^(ConfigMap|Secret) (?!.*-\d+$)/;

/**
 * Returns the function that gives today's entries for each entry of a recording of format 2, in order. That format does
 * not say which writes were damage. Its version held two kinds of object to a repair: one that `toHeal()` named, and a
 * ConfigMap or Secret that was a scenario's only fault, had lost its values, and whose operator had said that it made it.
 */
export function migrationFromFormat2(header: Pick<Header, 'deadlines' | 'operators'>): (entry: Entry) => Entry[] {
  const { recreate } = deadlinesFor('cluster', header.deadlines);
  const operators = new OperatorIndex(header.operators);
  const created = new Set<string>();
  /** Our latest fault in each object. */
  const faults = new Map<string, { sentAt: number; hasDrift: boolean }>();
  const assumed = new Set<string>();

  function hear(message = ''): void {
    const write = announcedWrite(message);
    if (write?.verb === 'Created' && KEPT_OBJECT.test(write.object)) created.add(write.object);
  }

  function onlyLosses(drift: Drift): Drift {
    const isLost = (path: string, now: string) => path.startsWith('data.') && ['absent', 'empty'].includes(now);
    const lost = drift.fields.filter(({ path, now }) => isLost(path, now));
    return { ...drift, fields: lost.map((field) => ({ ...field, managers: undefined })) };
  }

  function migrateDrift(t: number, drift: Drift): Entry[] {
    const { object } = drift;
    const fault = faults.get(object);
    if (!fault || fault.hasDrift) return [{ t, drift: assumed.has(object) ? onlyLosses(drift) : drift }];
    fault.hasDrift = true;
    const landed = { t, landed: { kind: 'stimulus', object, sentAt: fault.sentAt } } as const;
    const operator = operators.allIn(/ (.*)\//.exec(object)?.[1])[0]?.name;
    const losses = onlyLosses(drift);
    if (!operator || !created.has(object) || faults.size > 1 || !(losses.isMissing || losses.fields.length > 0))
      return [{ t, drift: { ...drift, isOurs: true } }, landed];
    assumed.add(object);
    const heal = { object, operator, managers: [], orSaySo: true, within: 2 * recreate };
    return [{ t, drift: { ...drift, isOurs: true } }, landed, { t, heal }];
  }

  return (entry) => {
    const { t } = entry;
    if ('drift' in entry) return migrateDrift(t, entry.drift);
    if ('log' in entry && entry.log.includes('Created')) hear(announcementIn(entry.log)?.message);
    else if (isObject(entry, events)) hear(entry.object.message);
    else if ('heal' in entry) assumed.delete(entry.heal.object);
    else if ('wrote' in entry && entry.wrote.purpose === 'fault') {
      const { object, sentAt } = entry.wrote;
      faults.set(object, { sentAt, hasDrift: false });
      // A write to anything else may be the very reason why an object cannot heal.
      const excused = [...assumed].filter((other) => other !== object);
      assumed.clear();
      return [entry, ...excused.map((other) => ({ t, intended: { object: other, mustStay: false } }))];
    }
    return [entry];
  };
}
