import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../core/base/errors.js';
import { pause } from '../../core/base/pause.js';
import { Stop } from '../../core/base/verdict.js';
import type { LiveDriver } from '../../core/engine/live-driver.js';
import type { Gateway } from '../../core/gateway/gateway.js';
import { TRAP_GRACE } from '../../core/engine/stopping.js';
import { commandsIn, isSearch, namesKubeconfig, opensShell, parseCommand } from './commands.js';
import { BREACHES, Confinement, type Watcher } from './confinement.js';
import type { Report } from './prelude.js';
import { Shell, type Script } from './shell.js';
import type { Statement } from './statements.js';
import type { Trace, Turn } from './trace.js';

/** What a script asks of the run, by the commands that the prelude defines. An error stops the script. */
export type Answerer = (question: string, argument: string) => Promise<string | number | void>;

export interface RunningParts {
  script: Script;
  gateway: Gateway;
  trace: Trace;
  onOutput: (text: string) => void;
  answer: Answerer;
}

/** Why a command must not start, as the rest of a sentence. */
function whyRefused(text: string, statement: Statement | undefined): string | undefined {
  const command = parseCommand(text);
  const skeleton = statement?.skeleton ?? '';
  if (namesKubeconfig(text)) return BREACHES.kubeconfig;
  if (opensShell(command) && !/[|<]/.test(skeleton))
    return 'opens a shell that needs a person, and the lines after it would run on this machine. Give it its command, as in: oc debug node/NAME -- chroot /host COMMAND. Or take the steps in "ocp-recovery record".';
  if (command.program === 'trap' && command.args.includes('DEBUG'))
    return "sets a DEBUG trap, which is how ocp-recovery sees a script's commands.";
  if (/^\s*(eventually|consistently)\s[^;&|]*\|(?!\|)/.test(skeleton))
    return `would repeat only what comes before the pipe. Quote the whole, as in: eventually 'oc get pods | grep -q Running'`;
  return undefined;
}

/** A script's process, and all that ends it or its watching commands. */
export class RunningScript {
  /** The exit code. */
  readonly exited: Promise<number>;
  /** What made us stop it: a command that it must not run, or the error of one of our own commands. */
  stoppedBy: { turn: Turn | undefined; refusal: string } | { turn: Turn | undefined; error: unknown } | undefined;
  isStopped = false;
  private readonly shell: Shell;
  private readonly confinement: Confinement;
  private readonly ended = new AbortController();

  constructor(
    private readonly driver: Pick<LiveDriver, 'deadlines' | 'untilAccounted'>,
    private readonly parts: RunningParts,
  ) {
    const { script, gateway, trace } = parts;
    this.confinement = new Confinement(gateway, false, (refusal) => this.stop({ turn: trace.current, refusal }));
    this.confinement.onWatcher = (watcher) => void this.endWhenAccounted(watcher, false);
    this.shell = new Shell(script, this.confinement, gateway.folder, {
      // A report is no place for a home folder.
      onOutput: (text) => parts.onOutput(text.replaceAll(this.shell.path, basename(script.file))),
      onReport: (report) => this.observe(report).catch((error: unknown) => this.stop({ turn: trace.current, error })),
    });
    this.exited = this.shell.exited.finally(() => {
      this.ended.abort();
      this.confinement.check();
      this.noteExits();
      this.confinement.close();
    });
  }

  /** Sends SIGTERM, and kills the script if its `trap` has not ended in time. */
  stop(cause?: RunningScript['stoppedBy']): void {
    if (this.isStopped) return;
    this.isStopped = true;
    this.stoppedBy = cause;
    this.shell.stop();
    void this.killAfter(this.driver.deadlines.request);
  }

  /** Stops it for the runner, and resolves once it has ended. */
  async windDown(hurry: AbortSignal): Promise<void> {
    this.stop();
    if (hurry.aborted) void this.killAfter(TRAP_GRACE);
    else hurry.addEventListener('abort', () => void this.killAfter(TRAP_GRACE));
    await Promise.allSettled([this.exited]);
  }

  private async killAfter(ms: number): Promise<void> {
    await pause(ms, this.ended.signal);
    this.shell.kill();
  }

  private async observe(report: Report): Promise<void> {
    const { gateway, trace } = this.parts;
    gateway.catchUp();
    this.confinement.check();
    if (this.isStopped) return;
    await trace.observe(report);
    this.noteExits();
    if (report.kind === 'ask') void this.answer(report.text);
    if (report.kind !== 'command' || trace.ending) return;
    const refusal = whyRefused(report.text, trace.statementAt(report.lines[0]));
    if (refusal) this.stop({ turn: trace.current, refusal });
    if (/^(wait|fg)\b/.test(report.text))
      for (const watcher of this.confinement.watchers()) void this.endWhenAccounted(watcher, true);
  }

  private noteExits(): void {
    for (const exit of this.confinement.takeExits()) if (!this.isStopped) this.parts.trace.observeExit(exit);
  }

  private async answer(text: string): Promise<void> {
    const [id = '', question = '', ...words] = text.split(' ');
    const turn = this.parts.trace.current;
    try {
      const answer = await this.parts.answer(question, words.join(' '));
      if (!this.ended.signal.aborted)
        writeFileSync(join(this.parts.gateway.folder, `answer.${basename(id)}`), `${answer ?? 0}\n`);
    } catch (error) {
      this.stop(
        error instanceof Stop ? { turn, error } : { turn, refusal: `cannot be carried out: ${messageOf(error)}` },
      );
    }
  }

  /** A watch stands for the second terminal of a bug report, in which a person looks on until the cluster has recovered. */
  private async endWhenAccounted(watcher: Watcher, isAwaited: boolean): Promise<void> {
    const { driver, ended } = this;
    const skeleton = this.parts.trace.statementAt(watcher.line)?.skeleton ?? '';
    const isEndedByScript = /\btimeout\s/.test(skeleton) || /(?<![&>])&(?![&>])/.test(skeleton);
    if (isEndedByScript && !isAwaited) return;
    // One that feeds a grep is looking for something, which gets as long as a repair would.
    await pause(driver.deadlines[commandsIn(skeleton).some(isSearch) ? 'heal' : 'stillness'], ended.signal);
    if (!ended.signal.aborted) await driver.untilAccounted().catch(() => undefined);
    if (!ended.signal.aborted) this.confinement.endWatcher(watcher);
  }
}
