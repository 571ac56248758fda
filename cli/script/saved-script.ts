import { shellWord } from '../../core/base/shell.js';
import { plain } from '../../core/base/text.js';
import { commandForHidden, commandToRepeat, oc } from '../../core/faults/oc.js';
import { pathOf } from '../../core/kube/resources.js';
import { notSaved, PLACEHOLDER, WHAT_IS_HIDDEN, type Transcript, type Written } from './transcript.js';

/** No object has this name, so it can be replaced in a command. */
const PICKED = '%pod%';

function commandOf({ shown, labels, times }: Written): string {
  const { ref } = shown;
  // A placeholder is always within the single quotes around some JSON.
  let command = commandForHidden(labels ? { ...shown, ref: { ...ref, name: PICKED } } : shown).replace(
    PLACEHOLDER,
    (_, name: string) => `'"$${name}"'`,
  );
  if (labels) {
    const selector = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
    const pods = { resource: ref.resource, namespace: ref.namespace };
    const pick = oc('get', pods, '-l', selector.join(), '-o', 'jsonpath={.items[0].metadata.name}');
    command = command.replace(PICKED, () => `"$(${pick})"`);
  }
  return times > 1 ? commandToRepeat([command], times, 0) : command;
}

/** The writes of a shell, as commands that can be run again. What was typed may hold secrets, or need an editor. */
export function scriptOf(title: string, transcript: Transcript): string {
  const stays = transcript.whatStays();
  const lines = [
    `# title: ${title}`,
    ...(stays ? [`# irreversible: ${plain(stays).replaceAll('\n', ' ')}`] : []),
    ...(transcript.needsExec() ? ['# exec: true'] : []),
    'set -e',
  ];
  const stop = (why: string) => `{ echo ${shellWord(why)}; exit 2; }`;
  for (const name of transcript.variables)
    lines.push(`[ -n "$${name}" ] || ${stop(`Set ${name} to ${WHAT_IS_HIDDEN}.`)}`);
  for (const entry of transcript.entries) if ('passed' in entry) lines.push(stop(notSaved(entry.passed)));

  const deleted = new Set<string>();
  for (const written of transcript.writes) {
    const { ref, verb } = written.action;
    // The person has waited for it to come back.
    if (deleted.delete(pathOf(ref)) && verb !== 'create') lines.push(`until ${oc('get', ref)}; do sleep 1; done`);
    if (verb === 'delete') deleted.add(pathOf(ref));
    lines.push(commandOf(written));
  }
  return `${lines.join('\n')}\n`;
}
