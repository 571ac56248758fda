import { shellWord } from '../base/shell.js';
import type { Results, ScenarioResult } from './results.js';

const commandOf = (words: string[]) => ['ocp-recovery', ...words].map(shellWord).join(' ');

export function commandToRepeat({ invocation }: Results): string | undefined {
  return invocation && commandOf([invocation.command, ...invocation.names, ...invocation.filters, ...invocation.flags]);
}

/** Undefined where no command would run this alone. */
export function commandToRepeatOne({ invocation }: Results, scenario: ScenarioResult): string | undefined {
  if (!invocation || invocation.command === 'record') return undefined;
  const { id, operator, disturbance } = scenario;
  if (operator && disturbance)
    return disturbance === 'none' ? undefined : commandOf(['sweep', operator, '--only', id, ...invocation.flags]);
  // A file that is named is run whole, and its scenarios are unknown without it.
  const namesFile = invocation.names.some((name) => /\.(spec\.\w+|sh)$/i.test(name));
  return namesFile ? undefined : commandOf(['run', id, ...invocation.flags]);
}
