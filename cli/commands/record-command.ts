import { Run, type RunOptions } from '../run/run.js';
import type { Terminal } from '../run/terminal.js';
import { runRounds } from '../../helpers/worker/rounds.js';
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
    await runRounds(coordinator, definition, {
      // Our lines would get in between the person and the prompt.
      progress: (progress) => isShellOpen || void coordinator.progress(progress),
    });
  } catch (error) {
    trouble = error;
  }
  return run.close([definition], { leftOut: [] }, trouble);
}
