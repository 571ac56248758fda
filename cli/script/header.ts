import { InputError } from '../../core/base/errors.js';
import type { ScenarioOptions } from '../../core/engine/definition.js';
import type { Duration } from '../../core/openshift/deadlines.js';

export interface ScriptHeader extends Partial<ScenarioOptions> {
  /** The script is stopped after this long, and that is no failure. */
  stopAfter?: Duration;
}

const listOf = (value: string) => value.split(/[\s,]+/).filter(Boolean);

/** Reads "# key: value" from the comments before the first command. Any other comment is just that. */
export function headerOf(source: string): ScriptHeader {
  const header: ScriptHeader = {};
  const allow = (key: keyof NonNullable<ScriptHeader['allow']>, values: string[]) =>
    (header.allow = { ...header.allow, [key]: [...(header.allow?.[key] ?? []), ...values] });
  for (const line of source.split('\n').map((each) => each.replace(/\s/g, ' ').trim())) {
    if (line !== '' && !line.startsWith('#')) break;
    const [, name = '', value = ''] = /^#+\s*([a-z][a-z _-]*?)\s*:\s*(\S.*)$/i.exec(line) ?? [];
    const key = name.toLowerCase().replace(/[ _]/g, '-');
    if (key === 'title' || key === 'irreversible') header[key] = value;
    else if (key === 'tags' || key === 'disturbs') header[key] = [...(header[key] ?? []), ...listOf(value)];
    else if (key === 'bugs' || key === 'bug')
      header.bugs = [...(header.bugs ?? []), ...listOf(value).map((bug) => (/^\d+$/.test(bug) ? Number(bug) : bug))];
    else if (key === 'exec' && /^(true|yes)$/i.test(value)) header.exec = true;
    else if (key === 'limit') header.limit = value as Duration;
    else if (key === 'max-downtime') header.maxDowntime = value as Duration;
    else if (key === 'stop-after') header.stopAfter = value as Duration;
    else if (key === 'allow-restarts') allow('restartsOf', listOf(value));
    else if (key === 'allow-conditions') allow('conditions', listOf(value));
    else if (key === 'allow-finding') allow('findings', [value]);
    else if (/^(allow|stop)-\w+$/.test(key) && name.includes('-'))
      throw new InputError(
        `There is no "${name}". There are: stop-after, allow-conditions, allow-restarts, allow-finding.`,
      );
  }
  return header;
}
