import { join } from 'node:path';
import { formatDuration } from '../base/durations.js';
import { count, firstLine, plain } from '../base/text.js';
import type { Verdict } from '../base/verdict.js';
import type { JudgedProblem } from '../checks/judge.js';
import type { Action } from '../disrupt/action.js';
import { commandFor, commandToRead } from '../disrupt/oc.js';
import { RecordingWriter } from '../history/recording/writer.js';
import type { Scrubber } from '../history/scrubber.js';
import type { Operator } from '../openshift/operators/operator.js';
import { describeCondition } from '../openshift/resources.js';
import { unstarted } from '../report/outcome.js';
import { refuseForeignFiles } from '../report/own-files.js';
import type { CaseFields, ScenarioResult, Step } from '../report/results.js';
import { TimelineBuilder } from '../report/timeline/builder.js';
import { summarizeCleanup } from '../engine/cleanup.js';
import { caseId, type Case } from './cases.js';
import { causeOf } from './causes.js';
import { lawOf } from './laws.js';
import { specFor } from './spec.js';
import type { Attempt } from './trial/attempt.js';
import type { Trial } from './trial/trial.js';
import { GARBAGE } from '../engine/values.js';

/** Our garbage is no secret, and a command is of no use without it. */
export function commandOf(action: Action, scrubber: Scrubber): string {
  const encoded = Buffer.from(GARBAGE).toString('base64');
  return [encoded, GARBAGE].reduce(
    (command, value) => command.replaceAll(scrubber.digest(value), value),
    commandFor(action, scrubber),
  );
}

export function titleOf({ title, target }: Case): string {
  return `${title} ${target.name}`;
}

/** The result of a case that has not run. */
export function unjudged(operator: Operator, each: Case, verdict: Verdict, reason: string): ScenarioResult {
  const { name: object, role, why } = each.target;
  const name = { id: each.id, title: titleOf(each), bugs: [] };
  return {
    ...unstarted(name, verdict, reason),
    tags: [operator.name],
    operator: operator.name,
    object,
    disturbance: each.name,
    role,
    why,
  };
}

/** Turns trials into results. */
export class CaseResults {
  constructor(
    private readonly operator: Operator,
    private readonly scrubber: Scrubber,
    private readonly out: string,
    private readonly healWithin: number,
  ) {}

  /** `trial` has either broken no law, or had this case alone. */
  of(attempt: Attempt, trial: Trial, isCleared = false): ScenarioResult {
    const { subject, outcome, startedAt, endedAt, note = '' } = attempt;
    const [problem] = isCleared ? [] : trial.problems;
    const ms = endedAt - startedAt;
    const ofCheck = trial.record.judge
      .problems()
      .filter(({ isWarning, object }) => isWarning && object === subject.target.name);
    const result: ScenarioResult = {
      ...unjudged(this.operator, subject, 'passed', ''),
      ...summarizeCleanup(
        attempt.undone.filter(
          (each) => each.outcome === 'failed' || (each.outcome === 'repaired' && outcome === 'unhealed'),
        ),
      ),
      warnings: [...attempt.warnings, ...ofCheck.map(({ message }) => firstLine(message))].map((text) =>
        this.clean(text),
      ),
      steps: this.stepsOf(attempt, problem !== undefined),
      recoveries: outcome === 'healed' ? [{ object: subject.target.name, ms, limitMs: this.healWithin }] : [],
      startedAt: trial.record.header.startedAt,
      durationMs: endedAt,
    };
    if (outcome === 'refused')
      return { ...result, verdict: 'not-applicable', reason: this.clean(`It could not be done. ${note}`) };
    if (problem) return this.failed(result, problem, trial, attempt);
    if (outcome === 'missing') return { ...result, verdict: 'inconclusive', reason: this.clean(note) };
    if (outcome === 'unhealed')
      return {
        ...result,
        verdict: 'inconclusive',
        reason: 'It did not heal, and the operator was Degraded only at the very end.',
      };
    const blind = trial.blindness();
    if (blind) return { ...result, verdict: 'inconclusive', reason: this.clean(blind) };
    return { ...result, ...this.passed(attempt, trial.attempts.length - 1) };
  }

  /** A pass holds only if the checks could see its quiet period. */
  afterQuiet(passed: ScenarioResult, quietPeriod: Trial): ScenarioResult {
    const blind = quietPeriod.blindness();
    if (!blind) return passed;
    const reason = this.clean(`Its quiet period could not be judged. ${blind}`);
    return { ...passed, verdict: 'inconclusive', reason, healing: undefined };
  }

  /** A law that the operator breaks when it is left alone. */
  standing(problem: JudgedProblem, trial: Trial, warning: string | undefined): ScenarioResult {
    const result = this.unblamed(problem, trial, 'none', `Leave the ${this.operator.name} operator alone`);
    return this.failed({ ...result, warnings: warning ? [this.clean(warning)] : [] }, problem, trial, undefined);
  }

  /** A law that only cases together have broken. */
  together(problem: JudgedProblem, trial: Trial): ScenarioResult {
    const title = `Several disturbances of the ${this.operator.name} operator together`;
    return {
      ...this.unblamed(problem, trial, 'together', title),
      reason: this.clean(`A law was broken in a batch, and by none of its cases alone. ${problem.message}`),
      steps: trial.attempts.flatMap((each) => (each.outcome === 'unstarted' ? [] : this.stepsOf(each, false))),
    };
  }

  private unblamed(problem: JudgedProblem, trial: Trial, disturbance: string, title: string): ScenarioResult {
    const { name, deployment, home } = this.operator;
    const object =
      problem.check === 'no-hot-loop' && problem.object ? problem.object : `Deployment ${home}/${deployment}`;
    const named = { id: caseId(this.operator, object, `${disturbance}-${problem.check}`), title, bugs: [] };
    return {
      ...unstarted(named, 'inconclusive', ''),
      tags: [name],
      operator: name,
      object,
      disturbance,
      startedAt: trial.record.header.startedAt,
    };
  }

  private passed(
    { outcome, startedAt, endedAt, nudges, wasBusy, complaint, subject }: Attempt,
    others: number,
  ): Pick<ScenarioResult, 'reason'> & CaseFields {
    if (complaint && outcome === 'said so')
      return { healing: 'said so', reason: this.clean(`The operator said so: ${describeCondition(complaint)}`) };
    if (outcome !== 'healed')
      return { healing: 'not needed', reason: 'It did not have to heal, and the other laws held.' };
    const isNudged = nudges.length > 0 && subject.target.role === 'owned';
    const healing = isNudged ? (wasBusy ? 'while busy' : 'after a nudge') : 'by itself';
    const company = others > 0 ? `, in a batch with ${count(others, 'other case')}` : '';
    return {
      healing,
      reason: `It healed ${healing} in ${formatDuration(endedAt - startedAt)}${company}, and the other laws held.`,
    };
  }

  private failed(
    result: ScenarioResult,
    problem: JudgedProblem,
    { record, evidence }: Trial,
    attempt: Attempt | undefined,
  ): ScenarioResult {
    const recording = `recordings/${result.id}.jsonl.gz`;
    refuseForeignFiles(this.out, [recording]);
    const writer = new RecordingWriter(join(this.out, recording), record.header);
    const timeline = new TimelineBuilder();
    timeline.observe(record.header);
    for (const entry of record.entries) {
      writer.observe(entry);
      timeline.observe(entry);
    }
    writer.close();
    const { check, measured, limit, proof, at } = problem;
    const reason = this.clean(problem.message);
    return {
      ...result,
      verdict: 'failed',
      reason,
      law: lawOf(check),
      cause: this.clean(causeOf(this.operator.name, problem, attempt?.subject)),
      findings: [{ check, verdict: 'failed', message: reason, measured, limit, proof, at }],
      spec: specFor(this.operator, result.id, `the operator keeps the laws after: ${result.title}`, check, attempt),
      evidence,
      durationMs: record.entries.at(-1)?.t ?? 0,
      timeline: timeline.finish(),
      recording,
    };
  }

  private stepsOf(
    { subject, startedAt: start, endedAt: end, nudges, nudgedAt, undone }: Attempt,
    hasFailed: boolean,
  ): Step[] {
    const action = (title: string, write: Action, at: number): Step => ({
      kind: 'action',
      title,
      outcome: 'done',
      start: at,
      end: at,
      command: commandOf(write, this.scrubber),
    });
    const disturbance = action(titleOf(subject), subject.action, start);
    if (!hasFailed) return [disturbance];
    const probes = (write: Action): Action[] =>
      write.verb === 'patch' && write.ref.resource.kind === 'ConfigMap'
        ? [
            {
              verb: 'create',
              ref: write.ref,
              object: { metadata: { namespace: write.ref.namespace, name: write.ref.name } },
            },
          ]
        : [write];
    const command = commandToRead(subject.target.ref);
    return [
      disturbance,
      ...nudges.flatMap(probes).map((write) => action('Nudge the operator', write, nudgedAt)),
      {
        kind: 'wait',
        title: 'Watch what the operator does',
        outcome: 'failed',
        start,
        end,
        command,
        measured: formatDuration(end - start),
      },
      ...undone.map(({ note, command: undo, outcome }): Step => ({
        kind: 'cleanup',
        title: note,
        command: undo,
        outcome: outcome === 'failed' ? 'failed' : 'done',
        start: end,
        end,
      })),
    ];
  }

  private clean(text: string): string {
    return plain(this.scrubber.scrub(text));
  }
}
