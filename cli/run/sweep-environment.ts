import type { LabImage } from '../../lab/index.js';
import { pause } from '../../core/base/pause.js';
import { type Assignment, type Progress, recordingOf } from '../../core/engine/assignment.js';
import { Runner, type RunOutcome } from '../../core/engine/runner.js';
import {
  faultProxySocketOf,
  type OperatorWrite,
  type FaultProxyCommand,
  type QueueState,
  callFaultProxy,
} from '../../core/engine/fault-protocol.js';
import { ApiError } from '../../core/kube/errors.js';
import { pathOf } from '../../core/kube/resources.js';
import type { Deadlines } from '../../core/openshift/deadlines.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { refuseForeignFiles } from '../../core/report/own-files.js';
import { type Generated, definitionOf } from '../sweep/calls.js';
import type { Case } from '../sweep/cases.js';
import { isFaultCase, type AnyCase } from '../sweep/operator-faults/fault-cases.js';
import { scopesFor } from '../sweep/plan.js';
import type { Environment } from '../sweep/worker.js';
import { ClusterLock } from './cluster-lock.js';
import type { SweepOptions } from './sweep-admission.js';
import { aboutCluster, type Target, targetAt } from './target.js';

export interface EnvironmentSettings {
  options: SweepOptions;
  operator: Operator;
  isKnown(sweepCase: AnyCase): boolean;
  progress(id: string, progress: Progress): void;
  /** Told what an operator behind a fault proxy has written in a case. */
  wrote(sweepCase: Case, writes: OperatorWrite[]): void;
  /** Told that the quiet period is shorter than its deadline says. */
  shortenedQuiet(ms: number): void;
  /** How often each scenario has run. A recording is named by it. */
  rounds: Map<string, number>;
}

interface HeldCluster {
  target: Target;
  lock: ClusterLock;
  /** The socket of the proxy before the operator, in a copy of a lab that runs it with --real. */
  socket?: string | undefined;
  showsQueues?: boolean;
}

/** A sync that hangs must not hold up the sweep, so this gives up after the deadline `heal`. */
async function awaitQueues(
  socket: string,
  { name }: Operator,
  { signal, deadlines }: Target,
): Promise<QueueState | undefined> {
  const limit = AbortSignal.any([signal, AbortSignal.timeout(deadlines.heal)]);
  const report = await callFaultProxy(socket, name, { do: 'await queues' }, limit).catch(() => undefined);
  return report?.queues;
}

/** What fails anyway is only given the time to show that it is fixed. */
function hurried(deadlines: Deadlines): Deadlines {
  return { ...deadlines, nudge: deadlines.relapse, heal: deadlines.stillness + deadlines.relapse, resync: 0 };
}

/** The quiet period is there for a number of syncs, and an operator whose queues we see is nudged that often in a third of the time. */
function withShortQuiet(deadlines: Deadlines): Deadlines {
  return { ...deadlines, quiet: Math.min(deadlines.quiet, 2 * deadlines.stillness) };
}

async function runOn(
  { target, lock, socket, showsQueues }: HeldCluster,
  settings: EnvironmentSettings,
  generated: Generated,
  sweepCase: AnyCase | undefined,
  state: { isFirst: boolean; isDisposable: boolean; deadline?: 'whole' | undefined },
): Promise<RunOutcome> {
  const { options, operator, rounds } = settings;
  const round = (rounds.get(generated.id) ?? 0) + 1;
  rounds.set(generated.id, round);
  refuseForeignFiles(options.out, [recordingOf(generated.id, round)]);
  // A last revision of static pods may come long after all looks settled.
  const deadlines = showsQueues && !operator.staticPods ? withShortQuiet(target.deadlines) : target.deadlines;
  if (deadlines !== target.deadlines) settings.shortenedQuiet(deadlines.quiet);
  const assignment: Assignment = {
    ...aboutCluster(target),
    deadlines: sweepCase && settings.isKnown(sweepCase) ? hurried(deadlines) : deadlines,
    out: options.out,
    ignoredOperators: options.ignoredOperators,
    mayExec: options.irreversible,
    expectedOperators: [operator.name],
    scopes: scopesFor(operator, sweepCase ? [sweepCase] : []),
    round,
    wasQuiet: !state.isFirst || target.lab !== undefined,
    // A lab's rollouts are not waited for, and a wait for the operator to settle must see it as it is.
    skipsPreflight: !state.isFirst && (target.cluster.lab || !sweepCase),
    isBrief: true,
    endsDeadlineEarly:
      state.isDisposable && sweepCase !== undefined && !isFaultCase(sweepCase) && state.deadline !== 'whole',
  };
  const tell = (command: FaultProxyCommand) =>
    socket && sweepCase && !isFaultCase(sweepCase)
      ? callFaultProxy(socket, operator.name, command).catch(() => undefined)
      : undefined;
  // Taking the last case's nudges back has woken the operator, and that sync would pass for a watch on this case's object.
  if (socket && showsQueues && sweepCase) await awaitQueues(socket, operator, target);
  await tell({ do: 'begin' });
  const runner = new Runner(definitionOf(generated), assignment, {
    stopped: lock.stopped,
    credentials: (refused) => target.client.connection.credentials(refused),
    mayWrite: () => lock.mayWrite(),
    // A lab that is about to be replaced needs no undo, which would wait in vain for an operator in trouble.
    cleanUp: async (verdict, check) => {
      const isSpent = lock.stopped.aborted || (sweepCase && verdict === 'failed' && check !== 'heals-or-says-so');
      const undone = state.isDisposable && isSpent ? [] : await lock.undo();
      // Only these verdicts have caught up with all of their own writes.
      if (verdict === 'passed' || (state.isDisposable && check === 'heals-or-says-so')) target.feeds.keep(undone);
      return undone;
    },
    feeds: target.feeds,
    progress: (progress) => settings.progress(generated.id, progress),
  });
  const outcome = await runner.outcome;
  const report = await tell({ do: 'report' });
  if (report && sweepCase && !isFaultCase(sweepCase)) settings.wrote(sweepCase, report.writes);
  return outcome;
}

/** The cluster that the run has reached. */
export function environmentOn(held: HeldCluster, settings: EnvironmentSettings): Environment {
  let isFirst = true;
  return {
    async run(generated, sweepCase) {
      held.lock.stopped.throwIfAborted();
      const outcome = await runOn(held, settings, generated, sweepCase, { isFirst, isDisposable: false });
      isFirst = false;
      return outcome;
    },
  };
}

/** Does the damage of all these cases at once, and returns those whose object the operator writes within the deadline `heal`. */
async function findRepaired({ target, socket }: HeldCluster, operator: Operator, cases: Case[]): Promise<Case[]> {
  const { client, deadlines, signal } = target;
  const began = performance.now();
  for (const { action } of cases) {
    const { ref } = action;
    const write =
      action.verb === 'patch'
        ? client.patch(ref, action.patch, action.subresource && { subresource: action.subresource })
        : client.delete(ref);
    // An earlier case may have dropped the field that this one changes.
    await write.catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
    });
  }
  await pause(deadlines.heal, signal);
  const question = { do: 'list objects', within: performance.now() - began } as const;
  const written = socket ? (await callFaultProxy(socket, operator.name, question, signal)).objects : [];
  return cases.filter(({ action }) => written?.some((ref) => pathOf(ref) === pathOf(action.ref)));
}

export interface LabCopy extends Required<Environment> {
  start(): Promise<unknown>;
  /** Which of these cases' objects the operator writes, given a whole deadline. It spoils the copy. */
  findRepaired(cases: Case[]): Promise<Case[]>;
}

/** A copy of a settled lab. Its successor starts when it is first needed. */
export function environmentFrom(image: LabImage, origin: Target, settings: EnvironmentSettings): LabCopy {
  let held: HeldCluster | undefined;
  async function open(): Promise<HeldCluster> {
    const { scrubber, signal } = origin;
    const target = await targetAt(await image.start({ signal }), settings.options, scrubber, signal);
    const socket = await faultProxySocketOf(target.client, settings.operator.name);
    const queues = socket ? await awaitQueues(socket, settings.operator, target) : undefined;
    return { target, lock: new ClusterLock(target), socket, showsQueues: queues === 'done' || queues === 'put off' };
  }
  async function replace(): Promise<void> {
    const spent = held;
    held = undefined;
    spent?.lock.abandon();
    if (!spent?.lock.stopped.aborted) await spent?.lock.leave();
    await spent?.target.close();
  }
  async function start(): Promise<HeldCluster> {
    origin.signal.throwIfAborted();
    if (held?.lock.stopped.aborted) await replace();
    return (held ??= await open());
  }
  return {
    start,
    replace,
    findRepaired: async (cases) => findRepaired(await start(), settings.operator, cases),
    run: async (generated, sweepCase, deadline) =>
      runOn(await start(), settings, generated, sweepCase, { isFirst: false, isDisposable: true, deadline }),
    async restartOperator() {
      const { socket, target } = await start();
      if (!socket) return false;
      await callFaultProxy(socket, settings.operator.name, { do: 'restart' }, origin.signal);
      await awaitQueues(socket, settings.operator, target);
      return true;
    },
  };
}
