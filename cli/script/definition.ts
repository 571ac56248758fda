import { readFileSync, statSync } from 'node:fs';
import { basename, parse } from 'node:path';
import { decodeText } from '../../core/base/decode.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import type { Definition } from '../../core/engine/definition.js';
import type { Driver } from '../../core/engine/driver.js';
import { LiveDriver } from '../../core/engine/live-driver.js';
import { deadlinesFor, resolveDuration } from '../../core/openshift/deadlines.js';
import { define } from '../../helpers/worker/scenario.js';
import { headerOf } from './header.js';
import { planScript, runScript } from './run.js';
import type { Script } from './shell.js';

const MOST_BYTES = 1 << 20;
const OTHER_CREDENTIALS = /\bKUBECONFIG=|\b(unset|-u) KUBECONFIG\b|\s--kubeconfig\b|\boc login\b/;

/** A script on the command line. */
export interface ScriptFile {
  file: string;
  /** What has no undo is allowed. */
  irreversible: boolean;
  isDryRun: boolean;
}

/** Such a line would send the writes straight to a cluster, even in a dry run, and nothing would undo them. */
function refuseOtherCredentials(source: string): void {
  for (const [index, line] of source.split('\n').entries()) {
    const [words] = line.trimStart().startsWith('#') ? [] : (OTHER_CREDENTIALS.exec(line) ?? []);
    if (words)
      throw new InputError(
        `Line ${index + 1} has "${words.trim()}", which would take its commands past the journal. Remove that: a script is logged in already, to the cluster that --kubeconfig names.`,
      );
  }
}

function read(file: string): Script {
  const stat = statSync(file);
  if (!stat.isFile() || stat.size > MOST_BYTES) throw new InputError('A script is a file of 1 MB at most.');
  const bytes = readFileSync(file);
  const source = decodeText(bytes).replace(/\r\n?/g, '\n');
  if (source.includes('\0')) throw new InputError('It is not text.');
  refuseOtherCredentials(source);
  return { file, source, isClean: source === bytes.toString() };
}

function definitionOf({ file, irreversible, isDryRun }: ScriptFile): Definition {
  const script = read(file);
  const { stopAfter, ...header } = headerOf(script.source);
  if (stopAfter) resolveDuration(stopAfter, deadlinesFor('cluster'));
  const id = parse(file).name;
  const options = { title: `the cluster recovers from the steps of ${basename(file)}`, ...header };
  // A script may do anything to this machine, so it runs once: for the plan, or else for the verdict.
  async function perform(driver: Driver): Promise<void> {
    if (driver instanceof LiveDriver) await runScript(driver, script, { id, options, stopAfter });
    else if (isDryRun) await planScript(driver, script, stopAfter);
  }
  return { ...define(id, options, perform), file, script: { mayBeIrreversible: irreversible } };
}

/** A shell script as a scenario. Its id is the file's name. */
export function defineScript(script: ScriptFile): Definition {
  try {
    return definitionOf(script);
  } catch (error) {
    throw new InputError(`Cannot run ${script.file}: ${messageOf(error)}`);
  }
}
