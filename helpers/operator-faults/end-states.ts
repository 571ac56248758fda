import { createHash } from 'node:crypto';
import { quote, count } from '../../core/base/text.js';
import { isPem } from '../../core/kube/key-material.js';
import { isAllocated, isRolloutMarker, TIME } from '../../core/engine/drift.js';
import { type EndState, type Values, GOOD } from '../../core/engine/object-values.js';

/** The states around one undisturbed run. */
export type BeforeAndAfter = [before: EndState, after: EndState];

/** A generated value that turns up in another field, as it is or as a digest. Each is "object\npath". */
interface Link {
  source: string;
  holder: string;
}

/** What undisturbed runs have shown, in a form that holds for any copy of their lab. */
export interface Reference {
  end: EndState;
  /** The objects that were there throughout, under one name. */
  kept: Set<string>;
  /** Fields that a run has changed, and those that got a new text in each of two. */
  varying: Set<string>;
  renewed: Set<string>;
  /** By kind and namespace, how many objects each run has added. NaN if they did not agree. */
  growth: Map<string, number>;
  links: Link[];
}

export interface Difference {
  object: string;
  text: string;
}

/** Objects of these kinds hold more than their fields, so one that is made anew is not the same. */
const STORES = /^(PersistentVolume(Claim)?|Namespace|CustomResourceDefinition) /;
const SHORTEST_GENERATED = 8;
const UID = 'metadata.uid';

const keyOf = (object: string, path: string) => `${object}\n${path}`;
const groupKeyOf = (object: string) => object.replace(/([ /])[^ /]*$/, '$1*');
const countIn = (state: EndState, group: string) =>
  [...state.keys()].filter((object) => groupKeyOf(object) === group).length;

/** A time moves on, and so does a count in an annotation or a status. */
function hasAdvanced(path: string, was = '', is = ''): boolean {
  if (TIME.test(was) && TIME.test(is)) return true;
  const isCount = /(^status|annotations)\./.test(path) && was.replace(/\d+/g, '0') === is.replace(/\d+/g, '0');
  return isCount && was.length < 64 && is.localeCompare(was, 'en', { numeric: true }) > 0;
}

export function changesIn(
  was: Values,
  is: Values,
): { path: string; was: string | undefined; is: string | undefined }[] {
  if (was === is) return [];
  return [...new Set([...was.keys(), ...is.keys()])]
    .map((path) => ({ path, was: was.get(path), is: is.get(path) }))
    .filter((each) => each.was !== each.is);
}

function changedFields([before, after]: BeforeAndAfter) {
  return [...after].flatMap(([object, is]) =>
    changesIn(before.get(object) ?? new Map<string, string>(), is).map((change) => ({ object, ...change })),
  );
}

/** Whether it has left anything but new UIDs. Only a second run can tell what is generated from what was set once. */
export function hasChanged(run: BeforeAndAfter): boolean {
  return changedFields(run).some(({ path }) => path !== UID);
}

/** The objects whose names are generated go by the name of their group. */
function valuesAt(state: EndState, key: string, kept: Set<string>): string[] {
  const [object = '', path = ''] = key.split('\n');
  const objects = kept.has(object)
    ? [object]
    : [...state.keys()].filter((each) => !kept.has(each) && groupKeyOf(each) === object);
  return objects.flatMap((each) => state.get(each)?.get(path) ?? []);
}

const formsOf = (value: string) => [
  value.trim(),
  createHash('sha256').update(value).digest('hex').slice(0, SHORTEST_GENERATED),
];

function holds(state: EndState, { source, holder }: Link, kept: Set<string>): boolean {
  const forms = valuesAt(state, source, kept).flatMap(formsOf);
  return valuesAt(state, holder, kept).some((text) => forms.some((form) => text.includes(form)));
}

function linksIn(run: BeforeAndAfter, kept: Set<string>): Link[] {
  const texts = changedFields(run).flatMap(({ object, path, is = '' }) => {
    const key = keyOf(kept.has(object) ? object : groupKeyOf(object), path);
    return is.trim().length >= SHORTEST_GENERATED && !TIME.test(is) ? { key, is } : [];
  });
  return texts
    .flatMap((source) => {
      const forms = formsOf(source.is);
      const holders = texts.filter(({ key, is }) => key !== source.key && forms.some((form) => is.includes(form)));
      return holders.map(({ key }) => ({ source: source.key, holder: key }));
    })
    .filter((link) => holds(run[0], link, kept));
}

/** A restart may change a field, such as a start time or a self-signed certificate, but must lose no secret. */
function changedByRestart(restart: BeforeAndAfter): string[] {
  const isSecret = (object: string, path: string, was = '') =>
    object.startsWith('Secret ') && path.startsWith('data.') && !isPem(was);
  return changedFields(restart).flatMap(({ object, path, was }) =>
    path === UID || isSecret(object, path, was) ? [] : keyOf(object, path),
  );
}

/** `runs` are the repairs, in order, and `restart` is a plain restart after them. */
export function referenceOf(runs: BeforeAndAfter[], restart: BeforeAndAfter): Reference {
  const last = runs.at(-1);
  const states = [...runs.flat(), restart[0]];
  const kept = new Set([...restart[0].keys()].filter((object) => states.every((state) => state.has(object))));
  const changes = runs.map(changedFields);
  const renewals = changes.map((fields) =>
    fields.flatMap(({ object, path, was, is }) =>
      is && !/^(status\.|metadata\.uid$)/.test(path) && !hasAdvanced(path, was, is) && !isAllocated(path)
        ? keyOf(object, path)
        : [],
    ),
  );
  const groups = new Set(states.flatMap((state) => [...state.keys()].map(groupKeyOf)));
  const growthOf = (group: string) => {
    const [first = 0, ...others] = runs.map(([before, after]) => countIn(after, group) - countIn(before, group));
    return others.every((each) => each === first) ? first : NaN;
  };
  return {
    end: restart[0],
    kept,
    varying: new Set([...changes.flat().map(({ object, path }) => keyOf(object, path)), ...changedByRestart(restart)]),
    renewed: new Set(renewals[1]?.filter((key) => renewals[0]?.includes(key))),
    growth: new Map([...groups].map((group) => [group, growthOf(group)])),
    links: last ? linksIn(last, kept) : [],
  };
}

/** For a restart after the repair. What others make of it, in objects that the operator has not `written`, may still be on its way. */
export function restartReferenceOf(repair: Reference, restart: BeforeAndAfter, written: string[]): Reference {
  const plain = referenceOf([], restart);
  const othersFields = [...repair.varying].filter((key) => !written.includes(key.split('\n')[0] ?? ''));
  return { ...plain, varying: new Set([...plain.varying, ...othersFields]) };
}

/** Other values may be secret. */
function show(path: string, value: string | undefined): string | undefined {
  if (!value) return value === undefined ? 'absent' : 'empty';
  const isPlain =
    /^(status|metadata\.(labels|finalizers))\b/.test(path) ||
    (!path.startsWith('data.') && /^(true|false|\d{1,5})$/.test(value));
  return isPlain ? quote(value, 80) : undefined;
}

function fieldDifferences({ end, varying, renewed }: Reference, object: string, was: Values, is: Values): Difference[] {
  const wanted = end.get(object);
  const changed = changesIn(was, is).flatMap(({ path, was: old, is: now }): Difference | [] => {
    const expected = wanted?.get(path);
    if (now === expected || isAllocated(path) || hasAdvanced(path, old, now) || (now === GOOD && old === undefined))
      return [];
    if (now === undefined && isRolloutMarker(path, old)) return [];
    // What a run generates comes out at much the same length, unlike a placeholder.
    if (varying.has(keyOf(object, path)) && 2 * (now?.length ?? 0) >= Math.min(old?.length ?? 0, expected?.length ?? 0))
      return [];
    if (path === UID)
      return STORES.test(object)
        ? { object, text: `${object} was deleted and made anew, with the loss of what it held` }
        : [];
    const [shown, other] = [show(path, now), show(path, expected)];
    const text = `${path} of ${object} ${shown ? `is ${shown}` : 'has another value'}${other ? `, and not ${other}` : ''}`;
    return { object, text };
  });
  const stale = [...(wanted ?? [])]
    .filter(([path]) => renewed.has(keyOf(object, path)) && is.get(path) === was.get(path))
    // A rollout's marker may have come and gone.
    .filter(([path, value]) => is.has(path) || !isRolloutMarker(path, value));
  return [
    ...changed,
    ...stale.map(([path]): Difference => ({
      object,
      text: `${path} of ${object} was not renewed`,
    })),
  ];
}

function countDifferences(
  { end, kept, growth }: Reference,
  [before, now]: BeforeAndAfter,
  mayStandStill: boolean,
): Difference[] {
  const missing = [...before.keys()].filter((object) => kept.has(object) && !now.has(object));
  const groups = new Set([...before.keys(), ...now.keys()].map(groupKeyOf));
  const others = [...groups].flatMap((group): Difference | [] => {
    const present = countIn(now, group) + missing.filter((object) => groupKeyOf(object) === group).length;
    const surplus = present - countIn(before, group) - (growth.get(group) ?? 0);
    if (!surplus || present === countIn(end, group) || (mayStandStill && present === countIn(before, group))) return [];
    if (surplus < 0) return { object: group, text: `${group} lacks ${count(-surplus, 'object')}` };
    const added = [...now.keys()].filter((object) => groupKeyOf(object) === group && !before.has(object));
    const which = added.length > surplus ? `${surplus} of ${added.join(', ')}` : added.join(', ');
    return { object: added[0] ?? group, text: `${which} ${surplus > 1 ? 'are' : 'is'} left over` };
  });
  return [...missing.map((object): Difference => ({ object, text: `${object} is missing` })), ...others];
}

/** How a disturbed run ends otherwise than the reference. An operator that has missed the events need not renew anything. */
export function differencesFrom(whole: Reference, run: BeforeAndAfter, hasMissedEvents = false): Difference[] {
  const reference = hasMissedEvents ? { ...whole, renewed: new Set<string>() } : whole;
  const [before, now] = run;
  const fields = [...now].flatMap(([object, is]) => {
    const was = before.get(object);
    return was ? fieldDifferences(reference, object, was, is) : [];
  });
  const direct = [...countDifferences(reference, run, hasMissedEvents), ...fields];
  if (direct.length > 0) return direct;
  const describe = (key: string) => key.split('\n').reverse().join(' of ');
  const hasDroppedMarker = (key: string) =>
    valuesAt(now, key, reference.kept).length === 0 &&
    isRolloutMarker(key.split('\n')[1] ?? '', valuesAt(before, key, reference.kept)[0]);
  return reference.links
    .filter(({ source, holder }) => !hasDroppedMarker(source) && !hasDroppedMarker(holder))
    .filter((link) => holds(before, link, reference.kept) && !holds(now, link, reference.kept))
    .map(({ source, holder }) => ({
      object: holder.split('\n')[0] ?? '',
      text: `${describe(holder)} no longer matches ${describe(source)}`,
    }));
}
