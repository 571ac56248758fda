import { formatDuration } from '../../core/base/durations.js';
import { count } from '../../core/base/text.js';
import { operatorOf, tagsOf, type Definition } from '../../core/engine/definition.js';
import { deadlinesFor, resolveDuration } from '../../core/openshift/deadlines.js';
import { loadCatalog } from '../run/catalog.js';
import type { Config } from '../run/config.js';
import { isInSuite } from '../run/selection.js';
import type { Terminal } from '../run/terminal.js';
import type { Flags } from './options.js';

const ID_WIDTH = 25;

function rowOf(definition: Definition, config: Config) {
  const { id, title, bugs, suite = 'bugs', readOnly = false, irreversible, labOnly, expected, limit } = definition;
  const deadlines = deadlinesFor('cluster', config.deadlines);
  return {
    id,
    title,
    bugs,
    suite,
    operator: operatorOf(definition) ?? null,
    tags: tagsOf(definition),
    readOnly,
    irreversible: irreversible !== undefined,
    labOnly: labOnly !== undefined,
    expectedSeconds: resolveDuration(expected, deadlines) / 1000,
    longestSeconds: resolveDuration(limit, deadlines) / 1000,
  };
}

type Row = ReturnType<typeof rowOf>;

function describeRow({ id, title, bugs, tags, expectedSeconds, longestSeconds }: Row): string {
  const facts = [
    bugs.length > 0 && `bugs ${bugs.join(', ')}`,
    tags.join(', '),
    `about ${formatDuration(expectedSeconds * 1000)}, ${formatDuration(longestSeconds * 1000)} at most`,
  ];
  const indent = ' '.repeat(ID_WIDTH + 1);
  const head = id.length > ID_WIDTH ? `${id}\n${indent}` : id.padEnd(ID_WIDTH + 1);
  return `${head}${title}\n${indent}${facts.filter(Boolean).join('; ')}`;
}

function describeTotal(rows: Row[]): string {
  const reversible = rows.filter(({ irreversible }) => !irreversible);
  const time = formatDuration(reversible.reduce((sum, { expectedSeconds }) => sum + expectedSeconds * 1000, 0));
  return `${count(rows.length, 'scenario')}. The ${reversible.length} that need no --irreversible are expected to take ${time}.`;
}

export async function list(config: Config, flags: Flags, terminal: Terminal): Promise<number> {
  const catalog = (await loadCatalog(config.scenarios, true, { files: [], flags: {} })).filter((definition) =>
    isInSuite(definition, flags.suite),
  );
  const hasCluster = (flags.from ?? flags.kubeconfig ?? flags.context) !== undefined;
  const scenarios = hasCluster
    ? await (
        await import('./cluster-scenarios.js')
      ).scenariosForCluster(catalog, { ...flags, operators: config.operators })
    : catalog;
  const rows = scenarios.map((definition) => rowOf(definition, config));
  if (flags.json) {
    terminal.say(JSON.stringify(rows, null, 2));
    return 0;
  }
  for (const row of rows) terminal.say(describeRow(row));
  const generic = scenarios.filter(({ instanceFor }) => instanceFor).length;
  if (hasCluster) terminal.say(`\n${describeTotal(rows)}`);
  else if (generic > 0)
    terminal.say(
      `\n${generic} of these run once for each operator. To list those tests, add --from DUMP or --kubeconfig FILE.`,
    );
  return 0;
}
