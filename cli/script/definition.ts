import { readFileSync, statSync } from 'node:fs';
import { basename, parse } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { decodeText } from '../../core/base/decode.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import type { Definition } from '../../core/engine/definition.js';
import type { Driver } from '../../core/engine/driver.js';
import { LiveDriver } from '../../core/engine/live-driver.js';
import { deadlinesFor, resolveDuration } from '../../core/openshift/deadlines.js';
import { define } from '../../helpers/worker/scenario.js';
import { headerOf } from './header.js';
import { executeDryRun, listCommands } from './plan.js';
import { withoutPrompts } from './prompts.js';
import { runScript } from './run.js';
import { bashFor, type Script } from './shell.js';
import { statementsIn } from './statements.js';

const MOST_BYTES = 1 << 20;

/** What the command line says of all scripts. */
export interface ScriptFlags {
  /** What has no undo is allowed. */
  irreversible?: boolean | undefined;
  /** `--dry-run --execute`: the rehearsal runs the script. */
  execute?: boolean | undefined;
  publishOutput?: boolean | undefined;
}

/**
 * Text that was copied from a terminal has colour codes, and text from a web page has no-break spaces. A script
 * that has these only within quotes or here-documents means them, and is left alone.
 */
function withoutPasteMarks(text: string): string {
  const hasBare = (mark: string) => statementsIn(text).some(({ skeleton }) => skeleton.includes(mark));
  const uncoloured = hasBare('\u001b') ? stripVTControlCharacters(text) : text;
  return hasBare('\u00a0') ? uncoloured.replaceAll('\u00a0', ' ') : uncoloured;
}

function read(file: string): Script {
  const stat = statSync(file);
  if (!stat.isFile() || stat.size > MOST_BYTES) throw new InputError('A script is a file of 1 MB at most.');
  const bytes = readFileSync(file);
  const text = decodeText(bytes).replace(/\r\n?/g, '\n');
  if (text.includes('\0')) throw new InputError('It is not text.');
  const source = bashFor({ source: text }) ? withoutPrompts(withoutPasteMarks(text)) : text;
  if (/^# ?(oc|kubectl) /m.test(source) && statementsIn(source).length === 0)
    throw new InputError(
      `It holds only comments. If "#" is root's prompt, write "$" in its place, or make a script with: ocp-recovery draft ${basename(file)}`,
    );
  return { file, source, isClean: source === bytes.toString() };
}

function definitionOf(file: string, { irreversible = false, execute, publishOutput }: ScriptFlags): Definition {
  const script = read(file);
  const { stopAfter, ...header } = headerOf(script.source);
  if (stopAfter) resolveDuration(stopAfter, deadlinesFor('cluster'));
  const id = parse(file).name;
  const options = { title: `the cluster recovers from the steps of ${basename(file)}`, ...header };
  // A script may do anything to this machine, so it runs once: for the plan, or else for the verdict.
  async function perform(driver: Driver): Promise<void> {
    if (driver instanceof LiveDriver) await runScript(driver, script, { id, options, stopAfter, publishOutput });
    else if (execute) await executeDryRun(driver, script, stopAfter);
  }
  return {
    ...define(id, options, perform),
    file,
    script: {
      mayBeIrreversible: irreversible,
      listCommands: () => naming(file, () => listCommands(script)),
      isExecuted: execute,
    },
  };
}

function naming<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new InputError(`Cannot run ${file}: ${messageOf(error)}`);
  }
}

/** A shell script as a scenario. Its id is the file's name. */
export function defineScript(file: string, flags: ScriptFlags = {}): Definition {
  return naming(file, () => definitionOf(file, flags));
}
