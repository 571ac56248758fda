import { basename, dirname } from 'node:path';
import { formatDuration } from '../../core/base/durations.js';
import { Stop } from '../../core/base/verdict.js';
import type { ScenarioOptions } from '../../core/engine/definition.js';
import type { Driver } from '../../core/engine/driver.js';
import type { LiveDriver } from '../../core/engine/live-driver.js';
import { openGateway } from '../../core/gateway/gateway.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import { encryptingOperators, expectationsOf } from './expectations.js';
import { lastLinesOf, ScriptOutput } from './output.js';
import { runShell, type Script } from './shell.js';
import { specOf } from './spec.js';
import { Transcript } from './transcript.js';
import { toolsFor } from '../../helpers/run-body.js';
import { EXPECTATIONS } from '../../helpers/subject.js';

export const HOW_TO_ALLOW = 'To go ahead, add: --irreversible';
/** In a dry run nothing happens, so a script that waits for something would wait for ever. */
const LONGEST_DRY_RUN = 30_000;
const COMMAND_NOT_FOUND = 127;

export interface About {
  id: string;
  options: ScenarioOptions;
  stopAfter?: Duration | undefined;
}

/** Runs a script whose writes are the server's dry runs. */
export async function planScript(driver: Driver, script: Script, stopAfter: Duration | undefined): Promise<void> {
  const refusals: string[] = [];
  const gateway = await openGateway(driver, { howToAllow: HOW_TO_ALLOW, onRefusal: (why) => refusals.push(why) });
  const wanted = stopAfter ? driver.ms(stopAfter) : Infinity;
  const timeout = AbortSignal.timeout(Math.min(wanted, LONGEST_DRY_RUN));
  const output = new ScriptOutput(driver.hidden);
  const stop = AbortSignal.any([driver.relay.stopped, timeout]);
  const code = await runShell(script, gateway, stop, (text) => output.add(text)).finally(() => gateway.close());
  driver.relay.stopped.throwIfAborted();
  if (refusals[0] !== undefined) return driver.decline('blocked', driver.hidden.scrub(refusals[0]));
  if (timeout.aborted && wanted > LONGEST_DRY_RUN)
    throw new Error(`the script was still running after ${formatDuration(LONGEST_DRY_RUN)}`);
  if (code) throw new Error(`exit code ${code}, after: ${output.finish().split('\n').at(-1)}`);
}

/** What follows a script's end, before the runner accounts for its faults. */
export async function judge(driver: LiveDriver, transcript: Transcript, { options }: About): Promise<void> {
  const { ledger } = driver.monitor.judge;
  await driver.caughtUp();
  // A script that names an operator and sends nothing may have gone past the API server, as with ssh.
  if (options.disturbs && !driver.hasFault && ledger.assertions.length === 0)
    driver.noteOpaque('The script', driver.monitor.judge.baseline);
  const { cluster } = toolsFor(driver);
  for (const { name } of encryptingOperators(driver, transcript))
    await cluster.operator(name)[EXPECTATIONS]().toFinishEncrypting();
}

export function attachSpec(driver: LiveDriver, transcript: Transcript, { id, options }: About): void {
  if (transcript.entries.length > 0)
    driver.attached.spec = specOf(id, options, transcript, expectationsOf(driver, transcript, options.disturbs));
}

export async function runScript(driver: LiveDriver, script: Script, about: About): Promise<void> {
  const { relay } = driver;
  const name = basename(script.file);
  const output = new ScriptOutput(driver.hidden);
  const transcript = new Transcript(driver);
  let refused: string | undefined;

  await driver.steps.run({ kind: 'action', title: `Run ${name}` }, async (step) => {
    output.mark(step);
    const gateway = await openGateway(driver, {
      howToAllow: HOW_TO_ALLOW,
      onRefusal: (why) => (refused ??= why),
      onWrite(action, receipt) {
        transcript.addWrite(action, receipt);
        output.mark(relay.latest?.step);
      },
      onPass(title, ref) {
        transcript.addPassed(title, ref);
        output.mark(relay.latest?.step);
      },
    });
    const timeout = about.stopAfter ? [AbortSignal.timeout(driver.ms(about.stopAfter))] : [];
    const stop = AbortSignal.any([relay.stopped, ...timeout]);
    // A report is no place for a home folder.
    const note = (text: string) => output.add(text.replaceAll(`${dirname(script.file)}/${name}`, name));
    const code = await runShell(script, gateway, stop, note).finally(() => gateway.close());
    const printed = output.finish();
    if (printed) driver.attached.evidence.push({ name: `Output of ${name}`, text: printed });
    if (!relay.stopped.aborted) await driver.caughtUp().catch(() => undefined);
    attachSpec(driver, transcript, about);
    relay.stopped.throwIfAborted();
    // `timeout` is held here, as AbortSignal.any() alone does not keep it alive.
    if (timeout[0]?.aborted) step.title += `, until it was stopped after ${about.stopAfter}`;

    const last = printed ? lastLinesOf(printed) : '';
    if (refused !== undefined)
      throw new Stop('inconclusive', `A step of ${name} was refused. ${output.scrub(refused)}`);
    if (output.notFound !== undefined || code === COMMAND_NOT_FOUND)
      throw new Stop(
        'inconclusive',
        `A command of ${name} was not found. ${output.scrub(output.notFound ?? '')}${last}`,
      );
    if (!code) return;
    if (driver.hasFault) throw new Stop('failed', `${name} exited with code ${code}.${last}`);
    throw new Stop('inconclusive', `${name} exited with code ${code}, before any write had landed.${last}`);
  });
  await judge(driver, transcript, about);
}
