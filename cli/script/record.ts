import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../core/base/shell.js';
import { Stop } from '../../core/base/verdict.js';
import type { Definition } from '../../core/engine/definition.js';
import type { Driver } from '../../core/engine/driver.js';
import { LiveDriver } from '../../core/engine/live-driver.js';
import { openGateway, type Gateway } from '../../core/gateway/gateway.js';
import { define } from '../../helpers/worker/scenario.js';
import { Confinement } from './confinement.js';
import { attachSpec, awaitEncryption, HOW_TO_ALLOW, type About } from './expectations.js';
import { scriptOf } from './saved-script.js';
import { Transcript } from './transcript.js';

const TITLE = 'the cluster recovers from the recorded steps';

/** Resolves when the person has left the shell, or `stop` has ended it. Returns why it had to be ended, if it had to. */
async function runInteractiveShell(gateway: Gateway, stop: AbortSignal): Promise<string | undefined> {
  let breach: string | undefined;
  const confinement = new Confinement(gateway, true, (why) => {
    breach ??= why;
    end();
  });
  const { env } = confinement;
  const startup = join(gateway.folder, 'bashrc');
  // The user's profile may well name their own kubeconfig.
  const lines = [
    '[ -f ~/.bashrc ] && . ~/.bashrc',
    `export KUBECONFIG=${shellWord(gateway.env.KUBECONFIG)} PATH=${shellWord(confinement.wrapperFolder)}:$PATH`,
    `. ${shellWord(env.BASH_ENV ?? '')}`,
    'PS1="(recording) $PS1"',
  ];
  writeFileSync(startup, `${lines.join('\n')}\n`);
  const shell = spawn('bash', ['--rcfile', startup, '-i'], { env, stdio: 'inherit' });
  // An interactive shell ignores SIGTERM.
  const end = () => void shell.kill('SIGHUP');
  stop.addEventListener('abort', end);
  if (stop.aborted) end();
  await once(shell, 'exit').finally(() => {
    stop.removeEventListener('abort', end);
    confinement.close();
  });
  confinement.check();
  return breach;
}

async function recordShell(driver: LiveDriver, about: About, onShell: (isOpen: boolean) => void): Promise<void> {
  const { stopped } = driver.relay;
  driver.hidden.hidesWrittenData = true;
  const transcript = new Transcript(driver);
  await driver.steps.run({ kind: 'action', title: 'Record a shell' }, async () => {
    // The person sees a refusal or a failed command, and goes on. So neither counts against the verdict.
    const gateway = await openGateway(driver, {
      howToAllow: HOW_TO_ALLOW,
      onWrite: (action, receipt) => transcript.addWrite(action, receipt),
      onPass: (title, ref) => transcript.addPassed(title, ref),
    });
    onShell(true);
    const breach = await runInteractiveShell(gateway, stopped).finally(() => gateway.close());
    onShell(false);
    if (!stopped.aborted) await driver.caughtUp().catch(() => undefined);
    attachSpec(driver, transcript, about);
    if (transcript.entries.length > 0) driver.attached.script = scriptOf(TITLE, transcript);
    stopped.throwIfAborted();
    if (breach) throw new Stop('inconclusive', `The shell ${breach}`);
  });
  await awaitEncryption(driver, transcript);
}

/** An interactive shell as a scenario. Its id has the time in it, so that no recording replaces another. */
export function defineRecording(mayBeIrreversible: boolean, onShell: (isOpen: boolean) => void): Definition {
  const id = `recorded-${new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}`;
  const options = { title: TITLE };
  async function perform(driver: Driver): Promise<void> {
    if (driver instanceof LiveDriver) await recordShell(driver, { id, options }, onShell);
  }
  return { ...define(id, { ...options, limit: '12h' }, perform), script: { mayBeIrreversible } };
}
