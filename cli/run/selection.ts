import { existsSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../core/base/errors.js';
import type { Results } from '../../core/report/results.js';
import { tagsOf, type Definition, type Suite } from '../../core/engine/definition.js';
import type { ReachedCluster } from '../../core/engine/rehearsal/plan.js';
import { Rehearser } from '../../core/engine/rehearsal/rehearser.js';
import { configFilesIn } from './config.js';
import { BUILT_IN, isFolder, SCRIPT_FILE, SPEC_FILE } from './layout.js';

export interface Selection {
  chosen: Definition[];
  leftOut: Results['leftOut'];
}

/** What the command line asks for. Names select from any suite. */
export interface Wanted {
  names: string[];
  exclude: string[];
  suite?: Suite | 'all' | undefined;
  irreversible: boolean;
  allowNodeFaults?: boolean | undefined;
}

const normal = (name: number | string) =>
  String(name)
    .toLowerCase()
    .replace(/^(bz|bug)?[#-]?(?=\d+$)/, '');

/** A built-in spec may be named by its source or its numbered copy in dist/examples, though its compiled form runs. */
function declaredIn(all: Definition[], path: string): Definition[] {
  const real = existsSync(path) ? realpathSync(path) : undefined;
  const own = all.filter(({ file }) => file === real);
  const stemOf = (file: string) => basename(file).replace(SPEC_FILE, '').replace(/^\d+-/, '');
  return own.length > 0
    ? own
    : all.filter(({ file = '' }) => file.startsWith(BUILT_IN) && stemOf(file) === stemOf(path));
}

/** A generic scenario's id names all its tests. Until the cluster is known, the id of one of those names the scenario. */
function hasName({ id, bugs, generic, instanceFor }: Definition, name: string): boolean {
  if (instanceFor && name.startsWith(`${id}.`)) return true;
  return [id, generic?.scenario ?? id, ...bugs].map(normal).includes(normal(name));
}

export function isInSuite({ suite = 'bugs' }: Definition, wanted: Wanted['suite'] = 'bugs'): boolean {
  return wanted === 'all' || suite === wanted;
}

function named(all: Definition[], name: string, catalog: Definition[]): Definition[] {
  if (SCRIPT_FILE.test(name) && existsSync(name))
    return all.filter(({ script, file = '' }) => script && realpathSync(file) === realpathSync(name));
  const within = isFolder(name) ? all.filter(({ file }) => file?.startsWith(join(realpathSync(name), '/'))) : [];
  if (within.length > 0) return within;
  const found = SPEC_FILE.test(name) ? declaredIn(all, name) : all.filter((definition) => hasName(definition, name));
  if (found.length > 0) return found;
  const generic = catalog.find((definition) => definition.instanceFor && hasName(definition, name));
  if (generic) {
    const operators = all.flatMap((each) => (each.generic?.scenario === generic.id ? each.generic.profile.name : []));
    throw new InputError(
      `This cluster has no test "${name}". ${generic.id} suits: ${operators.join(', ') || 'no operator'}.`,
    );
  }
  const lack = SPEC_FILE.test(name) ? `There is no scenario in ${name}.` : `There is no scenario or bug "${name}".`;
  const choices = catalog.map(({ id, bugs }) => `  ${id}${bugs.length > 0 ? ` (${bugs.join(', ')})` : ''}`);
  const hasOwn = all.some(({ file }) => !file?.startsWith(BUILT_IN));
  const advice = hasOwn
    ? []
    : configFilesIn('.').map((file) => `For the scenarios that ${file} names, add: --config ${file}`);
  throw new InputError([`${lack} The choices are:`, ...choices, ...advice].join('\n'));
}

/**
 * Without their flags, irreversible scenarios and node faults are left out. One that the user named is kept, so that it is
 * reported as blocked. `catalog` is `all` as it was before the generic scenarios were replaced by their tests.
 */
export function select(all: Definition[], wanted: Wanted, catalog = all): Selection {
  const { names, exclude, suite, irreversible, allowNodeFaults } = wanted;
  // A job may exclude a test that only some of its clusters have.
  const isOfGeneric = (name: string) => catalog.some((each) => each.instanceFor && hasName(each, name));
  const excluded = exclude.flatMap((name) =>
    isOfGeneric(name) ? all.filter((each) => hasName(each, name)) : named(all, name, catalog),
  );
  const groups = names.map((name) => named(all, name, catalog));
  const outright = groups.filter((group) => group.every((each) => each.irreversible)).flat();
  const selection: Selection = { chosen: [], leftOut: [] };
  for (const definition of all.filter((each) =>
    names.length === 0 ? isInSuite(each, suite) : groups.flat().includes(each),
  )) {
    const { id } = definition;
    if (excluded.includes(definition)) selection.leftOut.push({ id, reason: 'It was excluded by --exclude.' });
    else if (definition.irreversible && !irreversible && !outright.includes(definition))
      selection.leftOut.push({ id, reason: 'It is irreversible. To run it, add: --irreversible' });
    else if (definition.nodeFaults && !allowNodeFaults && names.length === 0 && suite !== 'nodes')
      selection.leftOut.push({ id, reason: 'It disturbs a node. To run it, add: --allow-node-faults' });
    else selection.chosen.push(definition);
  }
  return selection;
}

/** The scenarios with any of the tags. Which operators a scenario disturbs depends on the cluster, so each is rehearsed. */
export async function selectByTag(
  { chosen, leftOut }: Selection,
  all: Definition[],
  tags: string[],
  cluster: ReachedCluster,
): Promise<Selection> {
  const rehearser = new Rehearser(cluster);
  const tagsById = new Map<string, string[]>();
  for (const definition of all.filter((each) => chosen.includes(each) || leftOut.some(({ id }) => id === each.id))) {
    // A mistake in a scenario is reported once it has been chosen. The suite `operators` names its operators itself.
    const rehearsing =
      definition.script || definition.suite === 'operators' ? undefined : rehearser.rehearse(definition);
    const plan = await rehearsing?.catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
    });
    tagsById.set(definition.id, tagsOf(definition, plan?.operators, { needsExec: plan?.needsExec }));
  }
  const wanted = tags.map((tag) => tag.replace(/^@/, ''));
  const known = new Set([...tagsById.values()].flat());
  const unknown = wanted.find((tag) => !known.has(tag));
  if (unknown !== undefined)
    throw new InputError(`No scenario has the tag "${unknown}". The tags are: ${[...known].sort().join(', ')}.`);
  const isTagged = ({ id }: { id: string }) => wanted.some((tag) => tagsById.get(id)?.includes(tag));
  return { chosen: chosen.filter(isTagged), leftOut: leftOut.filter(isTagged) };
}
