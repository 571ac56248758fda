import { InputError } from '../base/errors.js';
import type { Results } from '../report/results.js';
import type { Definition } from '../scenario/api/definition.js';

export interface Selection {
  chosen: Definition[];
  leftOut: Results['leftOut'];
}

const normal = (name: number | string) =>
  String(name)
    .toLowerCase()
    .replace(/^(bz|bug)?[#-]?(?=\d+$)/, '');

function named(all: Definition[], name: string): Definition[] {
  const found = all.filter(({ id, bugs }) => [id, ...bugs].map(normal).includes(normal(name)));
  if (found.length > 0) return found;
  const choices = all.map(({ id, bugs }) => `  ${id}${bugs.length > 0 ? ` (${bugs.join(', ')})` : ''}`);
  throw new InputError([`There is no scenario or bug "${name}". The choices are:`, ...choices].join('\n'));
}

/** Without leave for what is irreversible, such a scenario is left out; unless a name means nothing else, and it is blocked later. */
export function select(all: Definition[], names: string[], exclude: string[], irreversible: boolean): Selection {
  const excluded = exclude.flatMap((name) => named(all, name));
  const groups = names.map((name) => named(all, name));
  const outright = groups.filter((group) => group.every((each) => each.irreversible)).flat();
  const selection: Selection = { chosen: [], leftOut: [] };
  for (const definition of all.filter((each) => names.length === 0 || groups.flat().includes(each))) {
    const { id } = definition;
    if (excluded.includes(definition)) selection.leftOut.push({ id, reason: 'It was excluded by --exclude.' });
    else if (definition.irreversible && !irreversible && !outright.includes(definition))
      selection.leftOut.push({ id, reason: 'It is irreversible. To run it, add: --irreversible' });
    else selection.chosen.push(definition);
  }
  return selection;
}
