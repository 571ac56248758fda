import { deadlinesFor, resolveDuration } from '../../core/openshift/deadlines.js';
import { formatDuration } from '../../core/base/durations.js';
import { tagsOf } from '../../core/engine/definition.js';
import { loadCatalog } from '../run/catalog.js';
import type { Config } from '../run/config.js';
import type { Terminal } from '../run/terminal.js';

export async function list(config: Config, asJson: boolean, terminal: Terminal): Promise<number> {
  const deadlines = deadlinesFor('cluster', config.deadlines);
  const rows = (await loadCatalog(config.scenarios, true, { files: [], flags: {} })).map((definition) => {
    const { id, title, bugs, readOnly = false, irreversible, expected, limit } = definition;
    return {
      id,
      title,
      bugs,
      tags: tagsOf(definition),
      readOnly,
      irreversible: irreversible !== undefined,
      expectedSeconds: resolveDuration(expected, deadlines) / 1000,
      longestSeconds: resolveDuration(limit, deadlines) / 1000,
    };
  });
  if (asJson) terminal.say(JSON.stringify(rows, null, 2));
  for (const { id, title, bugs, tags, expectedSeconds, longestSeconds } of asJson ? [] : rows) {
    const facts = [
      bugs.length > 0 && `bugs ${bugs.join(', ')}`,
      tags.join(', '),
      `about ${formatDuration(expectedSeconds * 1000)}, ${formatDuration(longestSeconds * 1000)} at most`,
    ];
    terminal.say(`${id.padEnd(25)} ${title}\n${' '.repeat(26)}${facts.filter(Boolean).join('; ')}`);
  }
  return 0;
}
