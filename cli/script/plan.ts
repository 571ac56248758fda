// What `--dry-run` does with a script.
import { formatDuration } from '../../core/base/durations.js';
import { InputError } from '../../core/base/errors.js';
import { pause } from '../../core/base/pause.js';
import type { Driver } from '../../core/engine/driver.js';
import { HiddenValues } from '../../core/engine/hidden-values.js';
import { openGateway } from '../../core/gateway/gateway.js';
import { Scrubber } from '../../core/history/scrubber.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import { HOW_TO_ALLOW } from './expectations.js';
import { ScriptOutput } from './output.js';
import { PublishedText } from './published.js';
import { RunningScript } from './running-script.js';
import { syntaxErrorIn, type Script } from './shell.js';
import { statementsIn } from './statements.js';
import { Trace } from './trace.js';

/** In a dry run nothing happens, so a script that waits for something would wait for ever. */
const LONGEST_DRY_RUN = 30_000;

/** The script's commands with their line numbers, once bash has checked their syntax. Nothing is run. */
export function listCommands(script: Script): string[] {
  const hidden = new HiddenValues(new Scrubber());
  const statements = statementsIn(script.source);
  const published = new PublishedText(statements, hidden);
  const syntaxError = syntaxErrorIn(script);
  if (syntaxError) throw new InputError(`It has an error in ${hidden.scrub(syntaxError)}`);
  return statements.flatMap((statement) =>
    published
      .of(statement)
      .split('\n')
      .map((text, index) => `${String(index === 0 ? statement.line : '').padStart(4)}  ${text}`),
  );
}

/** For `--execute`: runs a script whose writes are the server's dry runs. */
export async function executeDryRun(driver: Driver, script: Script, stopAfter: Duration | undefined): Promise<void> {
  const { hidden, relay } = driver;
  hidden.hidesWrittenData = true;
  const refusals: string[] = [];
  const output = new ScriptOutput(hidden, false, () => undefined);
  const gateway = await openGateway(driver, {
    howToAllow: HOW_TO_ALLOW,
    onRefusal: (why) => refusals.push(why),
    onSecretData: () => (output.hasSeenSecret = true),
  });
  const running = new RunningScript(
    { deadlines: driver.deadlines, untilAccounted: () => Promise.resolve() },
    {
      script,
      gateway,
      trace: new Trace(statementsIn(script.source)),
      onOutput: (text) => output.add(text),
      answer: (question, argument) => {
        if (question === 'usage') throw new InputError(`its form is ${argument}`);
        if (question === 'skip') driver.decline('not-applicable', 'The script would skip itself.');
        if (question === 'skip') running.stop();
        return Promise.resolve();
      },
    },
  );
  const wanted = stopAfter ? driver.ms(stopAfter) : Infinity;
  const ended = new AbortController();
  const waited = pause(Math.min(wanted, LONGEST_DRY_RUN), AbortSignal.any([relay.stopped, ended.signal]));
  const exitCode = await Promise.race([running.exited, waited]);
  ended.abort();
  const { stoppedBy, isStopped } = running;
  await running.windDown(relay.stopped).finally(() => gateway.close());
  relay.stopped.throwIfAborted();
  if (stoppedBy && 'refusal' in stoppedBy)
    refusals.unshift(`Line ${stoppedBy.turn?.statement.line ?? 1} ${stoppedBy.refusal}`);
  if (refusals[0] !== undefined) return driver.decline('blocked', hidden.scrub(refusals[0]));
  if (exitCode === undefined && wanted > LONGEST_DRY_RUN)
    throw new Error(`the script was still running after ${formatDuration(LONGEST_DRY_RUN)}`);
  if (exitCode && !isStopped)
    throw new Error(`exit code ${exitCode}, after: ${output.withheld ?? output.finish().split('\n').at(-1)}`);
}
