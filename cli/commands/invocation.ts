import { basename, isAbsolute, relative } from 'node:path';
import type { Command } from 'commander';
import type { Invocation } from '../../core/report/results.js';

/** Where it runs is for whoever repeats it to say. Above all, a pasted command must carry no consent. */
const NOT_REPEATED = ['kubeconfig', 'context', 'confirm', 'allow-managed', 'allow-node-faults', 'out', 'job'];
const SELECTING = ['suite', 'only', 'exclude', 'quick', 'tag', 'shard'];
const PATHS = ['config', 'operator', 'real', 'inputs'];

/** A report is published, and must not show where this machine keeps things. */
export function portable(value: string): string {
  const shorten = (path: string) =>
    relative('.', path).startsWith('..') ? basename(path) : relative('.', path) || '.';
  return value
    .split('=')
    .map((part) => (isAbsolute(part) ? shorten(part) : part))
    .join('=');
}

/** Gives the command's flags an `invocation`: what was typed, for the reports to repeat. */
export function recordInvocation(command: Command): Command {
  const invocation: Invocation = { command: command.name(), names: [], filters: [], flags: [] };
  for (const name of command.options.map((option) => option.name()).filter((each) => !NOT_REPEATED.includes(each))) {
    command.on(`option:${name}`, (value?: string | null) => {
      const words = SELECTING.includes(name) ? invocation.filters : invocation.flags;
      words.push(`--${name}`);
      if (typeof value === 'string') words.push(PATHS.includes(name) ? portable(value) : value);
    });
  }
  return command.hook('preAction', () => {
    command.setOptionValue('invocation', { ...invocation, names: command.args.map(portable) });
  });
}
