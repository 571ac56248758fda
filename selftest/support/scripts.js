import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { configWith } from './cli.js';
import { ROOT } from './needs.js';
import { scratch } from './scratch.js';

/** For a lab whose operators have nothing to repair. A deadline that a slow machine could miss stays as it is. */
export const QUICK = configWith({
  deadlines: { preflightQuiet: '0s', quiet: '1s', stillness: '500ms', relapse: '1s' },
});

/** A user's project with these files in it. Returns their paths by name. */
export function project(files) {
  const folder = scratch({ ...files, 'node_modules/.keep': '' });
  symlinkSync(ROOT, join(folder, 'node_modules/ocp-recovery'));
  return Object.fromEntries(Object.keys(files).map((name) => [name, join(folder, name)]));
}

/** The paths of these scripts, by id. */
export function scripts(sources) {
  return Object.values(project(Object.fromEntries(Object.entries(sources).map(([id, text]) => [`${id}.sh`, text]))));
}

/** The paths of the specs that a run has saved, in a project that can run them. */
export function savedSpecs({ results }) {
  return Object.values(project(Object.fromEntries(results.scenarios.map(({ id, spec }) => [`${id}.spec.ts`, spec]))));
}

export const outputOf = ({ evidence }) => evidence.find(({ name }) => name.startsWith('Output of'))?.text ?? '';
export const titlesOf = ({ steps }) => steps.map(({ title }) => title);
