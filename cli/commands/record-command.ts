import { Runner } from '../../core/engine/runner.js';
import { Run, type RunOptions } from '../run/run.js';
import type { Terminal } from '../run/terminal.js';
import { hostFor } from '../../helpers/worker/scenario.js';
import { defineRecording } from '../script/record.js';

const WELCOME =
  'In this shell, oc is logged in and each of its writes is recorded. Type "exit" for the verdict and the undo.';

/** The shell needs the terminal, so this scenario runs here, and not in one of Playwright's workers. */
export async function record(options: RunOptions, terminal: Terminal, signal: AbortSignal): Promise<number> {
  let isShellOpen = false;
  const definition = defineRecording(options.irreversible, (isOpen) => {
    isShellOpen = isOpen;
    if (isOpen) terminal.say(WELCOME);
  });
  const run = new Run(options, terminal, signal);
  let trouble: unknown;
  try {
    const coordinator = await run.open([definition]);
    const assignment = await coordinator.begin(definition.id);
    if (!('declined' in assignment)) {
      const host = hostFor(coordinator);
      const runner = new Runner(definition, assignment, {
        ...host,
        // Our lines would get in between the person and the prompt.
        progress: (progress) => isShellOpen || host.progress(progress),
      });
      await coordinator.end(await runner.outcome);
    }
  } catch (error) {
    trouble = error;
  }
  return run.close([definition], { leftOut: [] }, trouble);
}
