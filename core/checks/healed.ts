import type { Drift, DriftedField } from '../history/entries.js';

/**
 * What "healed" means. `regenerated` is as it was but for new texts, and nothing shows yet that those are generated: a
 * second repair has to give others again.
 */
export type Healing = 'healed' | 'regenerated' | 'drifted';

/** The fields for which these managers answer, and that are not as they should be. `earlier` is the last repair's drift. */
export function openFields({ fields }: Drift, earlier: DriftedField[], managers: string[]): DriftedField[] {
  const differsAgain = ({ path, now, mayBeGenerated }: DriftedField) =>
    mayBeGenerated && earlier.some((each) => each.path === path && each.now !== now);
  return fields.filter(
    (field) => (field.managers?.some((each) => managers.includes(each)) ?? true) && !differsAgain(field),
  );
}

export function healingOf(drift: Drift, earlier: DriftedField[], managers: string[]): Healing {
  if (drift.isMissing) return 'drifted';
  const open = openFields(drift, earlier, managers);
  if (open.length === 0) return 'healed';
  const isUntried = ({ path, mayBeGenerated }: DriftedField) =>
    mayBeGenerated && earlier.every((each) => each.path !== path);
  return open.every(isUntried) ? 'regenerated' : 'drifted';
}

const MOST_SHOWN = 3;

function describeField({ path, now, was }: DriftedField): string {
  const [isHidden, wasHidden] = [now, was].map((value) => value.startsWith('redacted:'));
  return `${path} ${isHidden ? 'has another value' : `is ${now}`}${wasHidden ? '' : ` (it was ${was})`}`;
}

export function describeDrift(drift: Drift, earlier: DriftedField[], managers: string[]): string {
  if (drift.isMissing) return 'it is missing';
  const open = openFields(drift, earlier, managers);
  const shown = open.slice(0, MOST_SHOWN).map(describeField);
  return (
    shown.join(', ') + (open.length > MOST_SHOWN ? `, and ${open.length - MOST_SHOWN} more` : '') || 'it is as it was'
  );
}

/** The keys of a ConfigMap or Secret that have lost their values. */
export function lostKeysIn({ fields }: Drift): string[] {
  return fields.flatMap(({ path, now }) =>
    path.startsWith('data.') && ['absent', 'empty'].includes(now) ? path.slice('data.'.length) : [],
  );
}
