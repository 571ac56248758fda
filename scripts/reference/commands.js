// The generated sections of docs/commands.md.
import { examplesOf, fullNameOf, leafCommands } from '../../cli/commands/help.js';
import { createProgram } from '../../cli/commands/main.js';
import { code, fenced, paragraphs, sentence, table } from './markdown.js';

const nameOf = (command) => fullNameOf(command).replace(/^\S+ /, '');
const visibleOptions = (command) => command.options.filter(({ hidden }) => !hidden);
/** Markdown would take `<file>` for HTML, and a flag reads better as code. */
const prose = (text) => sentence(text).replace(/--[a-z-]+|\$[A-Z_]+/g, code);

function describeCommand(command) {
  const flags = visibleOptions(command)
    .map(({ long }) => code(long))
    .join(', ');
  return paragraphs(
    `### ${nameOf(command)}`,
    code(`${fullNameOf(command)} ${command.usage()}`),
    prose(command.description()),
    fenced('sh', examplesOf(command).join('\n')),
    flags && `Its [flags](#flags) are ${flags}.`,
  );
}

function describeFlag({ description, argChoices, envVar, mandatory }) {
  return [
    prose(description),
    argChoices && `One of ${argChoices.map(code).join(', ')}.`,
    envVar && `The default is ${code(`$${envVar}`)}.`,
    mandatory && 'It is required.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** A row for each flag, with the commands that take it. */
function flagRows(commands) {
  const rows = new Map();
  for (const command of commands) {
    for (const option of visibleOptions(command)) {
      const row = [code(option.flags), describeFlag(option)];
      rows.set(row.join(), [...(rows.get(row.join()) ?? row), nameOf(command)]);
    }
  }
  const all = [...rows.values()].map(([flag, meaning, ...names]) => [flag, names.join(', '), meaning]);
  return all.sort(([a], [b]) => a.localeCompare(b));
}

export function commandSections() {
  const commands = leafCommands(createProgram());
  return {
    commands: paragraphs(...commands.map(describeCommand)),
    flags: table(['Flag', 'Commands', 'Meaning'], flagRows(commands)),
  };
}
