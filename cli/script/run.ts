import { basename } from 'node:path';
import { InputError } from '../../core/base/errors.js';
import { firstLine } from '../../core/base/text.js';
import { Stop } from '../../core/base/verdict.js';
import { summarizeAccounts } from '../../core/checks/ledger/wording.js';
import { closeAccounts } from '../../core/engine/closing.js';
import type { LiveDriver } from '../../core/engine/live-driver.js';
import { openGateway, type Gateway } from '../../core/gateway/gateway.js';
import { describeRef, locatorOf } from '../../core/kube/resources.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import { furtherScopesOf, scopesOf } from '../../core/openshift/operators/scopes.js';
import type { Step } from '../../core/report/results.js';
import { toolsFor } from '../../helpers/run-body.js';
import { EXPECTATIONS } from '../../helpers/subject.js';
import { commandsIn, isAssertion, isSearch } from './commands.js';
import { describeObjection, objectionTo, type Objection } from './ending.js';
import { attachSpec, awaitEncryption, HOW_TO_ALLOW, type About } from './expectations.js';
import { lastLinesOf, ScriptOutput } from './output.js';
import { Proofs } from './proof.js';
import { PublishedText } from './published.js';
import { suggestOperators } from './reacting.js';
import { RunningScript } from './running-script.js';
import { syntaxErrorIn, type Script } from './shell.js';
import { statementsIn, withDefinitions, type Statement } from './statements.js';
import { Trace, type Turn } from './trace.js';
import { Transcript } from './transcript.js';

const LONGEST_TITLE = 200;
const LINES_AROUND_FAILURE = 3;
/** A plain `oc delete` prints names alone, although the client reads the objects while it waits for them to go. */
const PLAIN_DELETION = /^\s*(oc|kubectl) delete(\s+(?!-[ov]|--(raw|output|v\b|loglevel))[\w./=,-]+)+\s*$/;
/** The gateway cannot see into a command in a container or on a node, which may print a Secret from its volume. */
const MAY_PRINT_SECRET = /secret|token|passw|kubeconfig|\.key\b|\b(print)?env\b/i;

export interface ScriptOptions extends About {
  stopAfter?: Duration | undefined;
  publishOutput?: boolean | undefined;
}

/** One run of a script: makes a step of each command, notes its assertions, and says what its ending means. */
class ScriptRun {
  private readonly name: string;
  private readonly statements: Statement[];
  private readonly published: PublishedText;
  private readonly output: ScriptOutput;
  private readonly transcript: Transcript;
  private readonly proofs: Proofs;
  private readonly trace: Trace;
  private readonly typedSteps = new Map<Step, Statement>();
  /** The assertions that a saved spec lacks. */
  private readonly unsaved = new Set<Statement>();
  private readonly writeLines: number[][] = [];
  private refused: Objection | undefined;

  constructor(
    private readonly driver: LiveDriver,
    private readonly script: Script,
    private readonly about: ScriptOptions,
  ) {
    const { hidden, steps, monitor } = driver;
    hidden.hidesWrittenData = true;
    this.name = basename(script.file);
    this.statements = statementsIn(script.source);
    this.published = new PublishedText(this.statements, hidden);
    hidden.publicText = this.statements.map((statement) => this.published.of(statement)).join('\n');
    // A line cannot be taken back from a CI log, and the Secret that it holds may pass the gateway only later.
    const mayHandleSecret = this.statements.some(
      ({ text }) => /secret|token|\bhelm\b/i.test(text) && !PLAIN_DELETION.test(text),
    );
    this.output = new ScriptOutput(hidden, about.publishOutput === true, (lines) =>
      steps.print(lines, this.output.withheld !== undefined || (mayHandleSecret && !about.publishOutput)),
    );
    this.transcript = new Transcript(driver);
    this.proofs = new Proofs(driver);
    this.trace = new Trace(this.statements, {
      now: () => monitor.history.now(),
      begin: (statement) => this.begin(statement),
      onTurn: (turn) => this.output.mark(turn?.step),
      onFinish: (step) => steps.finish(step),
      onHeld: (turn, wasFalse) => this.noteHeld(turn, wasFalse),
      onRemote: ({ step }) => this.noteRemote(step),
    });
  }

  /** Resolves with why it has not passed, if its commands say so. */
  private async perform(step: Step): Promise<Stop | undefined> {
    const { driver, script, about, trace, output } = this;
    await this.watchWhatItNames();
    const gateway = await this.openGateway();
    const running = new RunningScript(driver, {
      script,
      gateway,
      trace,
      onOutput: (text) => output.add(text),
      answer: (question, argument) => this.answer(question, argument),
    });
    let wasCutOff = false;
    const cutOff = () => {
      wasCutOff = !running.isStopped;
      running.stop();
    };
    const timer = about.stopAfter && setTimeout(cutOff, driver.ms(about.stopAfter));
    const { stopping } = driver.monitor;
    stopping.windDown = (hurry) => running.windDown(hurry);
    if (stopping.signal.aborted) running.stop();
    const exitCode = await running.exited.finally(() => {
      clearTimeout(timer);
      stopping.windDown = undefined;
      return gateway.close();
    });
    trace.close(running.isStopped ? undefined : exitCode);
    if (!stopping.signal.aborted) await driver.caughtUp().catch(() => undefined);
    const printed = this.publish();
    stopping.signal.throwIfAborted();
    if (wasCutOff) step.title += `, until it was stopped after ${about.stopAfter}`;

    const { stoppedBy } = running;
    if (stoppedBy && 'error' in stoppedBy) {
      const { error, turn } = stoppedBy;
      if (turn && error instanceof Stop && error.verdict === 'failed') turn.step.outcome = 'failed';
      if (turn?.step.outcome === 'failed') this.attachSource(turn.statement);
      throw error;
    }
    const { statements, writeLines } = this;
    const hasRead = ({ serial, statement }: Turn) =>
      this.proofs.readsOf(serial, statement.text.includes('$')).length > 0;
    const objection: Objection | undefined = stoppedBy
      ? { verdict: 'inconclusive', turn: stoppedBy.turn, what: stoppedBy.refusal }
      : (this.refused ?? objectionTo({ trace, statements, exitCode, wasCutOff, writeLines, hasRead }));
    if (!objection) return undefined;
    const { verdict, turn } = objection;
    if (turn) this.attachSource(turn.statement);
    if (turn && verdict === 'failed') turn.step.outcome = 'failed';
    const cause = describeObjection(this.name, objection, (statement) => this.published.of(statement));
    return new Stop(
      verdict,
      cause + lastLinesOf(turn?.step.output ?? (trace.ending === 'exit' || !turn ? printed : '')),
    );
  }

  async run(): Promise<void> {
    const { driver, name, about } = this;
    const syntaxError = syntaxErrorIn(this.script);
    if (syntaxError)
      throw new Stop('inconclusive', `${name} was not started. It has an error in ${this.output.scrub(syntaxError)}`);
    let doubt: Stop | undefined;
    await driver.steps.run({ kind: 'action', title: `Run ${name}` }, async (step) => {
      doubt = await this.perform(step);
      if (doubt && (doubt.verdict === 'failed' || this.trace.ending !== 'last line' || !driver.hasFault)) throw doubt;
    });
    if (doubt) {
      // A command that failed forbids a pass, but the faults that did land may yet show a failure.
      await closeAccounts(driver).catch((error: unknown) => {
        if (!(error instanceof Stop && error.verdict === 'inconclusive')) throw error;
      });
      throw doubt;
    }
    // A script that names an operator and sends nothing may have gone past the API server.
    const { judge } = driver.monitor;
    if (about.options.disturbs && !driver.hasFault && judge.ledger.assertions.length === 0)
      driver.noteOpaque('The script', judge.baseline);
    await awaitEncryption(driver, this.transcript);
    if (driver.hasFault && judge.involved.size === 0) await this.suggestOperator();
  }

  /** Nothing names an operator. If that leaves every fault unanswered, the reason says which one may have reacted. */
  private async suggestOperator(): Promise<void> {
    const { driver } = this;
    const { judge, header } = driver.monitor;
    const { accounts } = judge.ledger;
    const isUnanswered = () =>
      accounts.every((account) => account.fault.kind === 'stimulus' && account.standing().outcome === 'open');
    if (!isUnanswered()) return;
    await closeAccounts(driver);
    const firstWriteAt = Date.parse(header.startedAt) + (accounts[0]?.fault.sentAt ?? 0);
    const hints = isUnanswered() ? await suggestOperators(driver, firstWriteAt) : [];
    if (hints.length === 0) return;
    const reason = summarizeAccounts('No operator is known to read what the script wrote.', accounts);
    throw new Stop('inconclusive', [reason, ...hints].join('\n  hint   '));
  }

  /** Only the history can tell whether an assertion was true all along, so what it may read is watched from the start. */
  private async watchWhatItNames(): Promise<void> {
    const { operators, monitor } = this.driver;
    const asserts = ({ skeleton }: Statement) =>
      /\b(until|while)\s/.test(skeleton) ||
      commandsIn(skeleton).some((command) => isAssertion(command) || isSearch(command));
    if (!this.statements.some(asserts)) return;
    const named = new Set(this.script.source.match(/[a-z][a-z0-9-]+/g)?.flatMap((word) => operators.allIn(word)));
    const scopes = [...named].flatMap((operator) => [...scopesOf(operator), ...furtherScopesOf(operator)]);
    await monitor.unlessStopped(monitor.recorder.watchIfAllowed(scopes));
  }

  private openGateway(): Promise<Gateway> {
    const { trace, transcript, proofs, output } = this;
    return openGateway(this.driver, {
      howToAllow: HOW_TO_ALLOW,
      onRefusal: (why) => {
        this.refused ??= { verdict: 'inconclusive', turn: trace.current, what: `was refused. ${output.scrub(why)}` };
      },
      onWrite: (action, receipt) => {
        transcript.addWrite(action, receipt);
        this.noteWrite(receipt?.changed === true);
      },
      onPass: (title, ref) => {
        transcript.addPassed(title, ref);
        this.noteWrite(true);
        output.hasSeenSecret ||= MAY_PRINT_SECRET.test(trace.current?.statement.text ?? this.script.source);
      },
      onRead: (url, objects) => proofs.noteRead(url, objects, trace.current?.serial ?? 0),
      onSecretData: () => {
        const isHarmless = !trace.ending && !trace.hasJobs && PLAIN_DELETION.test(trace.current?.statement.text ?? '');
        output.hasSeenSecret ||= !isHarmless;
        this.driver.hidden.mayWriteSecretParts ||= !isHarmless;
      },
    });
  }

  private begin(statement: Statement): Step {
    const start = this.driver.monitor.history.now();
    const step: Step = {
      kind: 'action',
      title: this.titleOf(statement),
      typed: true,
      line: statement.line,
      outcome: 'stopped',
      start,
      end: start,
    };
    this.typedSteps.set(step, statement);
    this.driver.steps.begin(step);
    return step;
  }

  private titleOf(statement: Statement): string {
    return `Line ${statement.line}: ${this.shownLine(statement)}`;
  }

  private shownLine(statement: Statement): string {
    const text = this.published
      .of(statement)
      .trim()
      .replace(/\s*\\\n\s*/g, ' ');
    const shown = firstLine(text).slice(0, LONGEST_TITLE);
    return shown === text ? shown : `${shown} …`;
  }

  private noteWrite(hasLanded: boolean): void {
    const { current, ending } = this.trace;
    const step = this.driver.executor.latest?.step;
    if (step && !ending) step.line ??= current?.statement.line;
    if (!hasLanded) return;
    this.writeLines.push(current?.lines ?? []);
    this.proofs.noteWrite(current?.serial ?? 0);
  }

  private noteRemote({ title }: Step): void {
    this.driver.noteOpaque(title);
    this.transcript.addPassed(title, undefined);
    this.writeLines.push(this.trace.current?.lines ?? []);
    this.proofs.noteWrite(this.trace.current?.serial ?? 0);
  }

  private async noteHeld({ statement, serial }: Turn, wasFalse: boolean): Promise<void> {
    const { driver, proofs } = this;
    // The engine has noted these itself.
    if (/^\s*(heals|stays)\s/.test(statement.skeleton)) return;
    const reads = proofs.readsOf(serial, !/\b(oc|kubectl|curl) /.test(statement.text));
    const proof = await proofs.of(withDefinitions(this.statements, statement), reads, wasFalse);
    if (proof.shows === 'nothing' && reads.length === 0 && !driver.hasFault) return;
    const about = reads.flatMap(({ scope, objects }) =>
      [...objects].map(([name, { kind = '' }]) =>
        describeRef({ ...scope, name, resource: { ...scope.resource, kind } }),
      ),
    );
    const title = this.shownLine(statement);
    driver.noteAssertion({ title, line: `${this.name}:${statement.line}`, proof, about: about.slice(0, 50) });
    this.unsaved.add(statement);
  }

  private async answer(question: string, argument: string): Promise<number | void> {
    const { driver, trace, output } = this;
    if (question === 'seconds') return Math.ceil(driver.ms(argument as Duration) / 1000);
    if (question === 'usage') throw new InputError(`its form is ${argument}`);
    if (question === 'skip')
      throw new Stop(
        'not-applicable',
        (!output.withheld && output.scrub(argument)) ||
          `Line ${trace.current?.statement.line} of ${this.name} skipped it.`,
      );
    const ref = await this.proofs.objectNamedIn(trace.current?.serial ?? 0);
    const to = question === 'heals' ? 'toHeal' : 'toStay';
    this.transcript.entries.push({ matcher: to, ref });
    await driver.caughtUp();
    await toolsFor(driver).cluster.object(locatorOf(ref))[EXPECTATIONS]()[to]();
  }

  /** Fills in the text and output of the steps, now that all hidden values are known. Returns the whole output. */
  private publish(): string {
    const { driver, output, transcript, trace } = this;
    const printed = output.finish();
    for (const [step, statement] of this.typedSteps) {
      const command = this.published.of(statement).trim();
      Object.assign(step, { title: this.titleOf(statement), command, assertion: command });
    }
    if (printed) driver.attached.evidence.push({ name: `Output of ${this.name}`, text: printed });
    driver.attached.outputWithheld = output.withheld;
    // An assertion that failed, or that was never reached, is missing from the saved spec as well.
    for (const statement of this.statements)
      if (
        commandsIn(statement.skeleton).some(
          (command) => isAssertion(command) && !/^(heals|stays)$/.test(command.program),
        )
      )
        this.unsaved.add(statement);
    for (const { turn } of trace.failures) this.unsaved.add(turn.statement);
    if (trace.ending === 'exit' && trace.lastCheck) this.unsaved.add(trace.lastCheck.statement);
    for (const statement of this.unsaved) transcript.assertions.set(statement.line, this.shownLine(statement));
    attachSpec(driver, transcript, this.about);
    return printed;
  }

  private attachSource({ line }: Statement): void {
    const firstShown = Math.max(1, line - LINES_AROUND_FAILURE);
    const lines = Array.from({ length: line + LINES_AROUND_FAILURE - firstShown + 1 }, (_, index) => {
      const statement = this.statements.find(
        (each) => each.line <= firstShown + index && firstShown + index <= each.lastLine,
      );
      return (statement && this.published.of(statement).split('\n')[firstShown + index - statement.line]) ?? '';
    });
    while (lines.at(-1) === '') lines.pop();
    this.driver.attached.source = { file: this.name, line, firstLine: firstShown, lines };
  }
}

export function runScript(driver: LiveDriver, script: Script, about: ScriptOptions): Promise<void> {
  return new ScriptRun(driver, script, about).run();
}
