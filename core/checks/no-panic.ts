import { count, quote } from '../base/text.js';
import { isObject, type LogEntry, type ObjectEntry } from '../history/entries.js';
import { isPanicLine, PANIC } from '../history/panics.js';
import { pods } from '../kube/resources.js';
import type { Pod } from '../kube/types.js';
import { logCommandOf } from '../openshift/operators/operator.js';
import { containersOf, isOperatorPod, type ContainerStatus } from '../openshift/pods.js';
import { notCollected, type Check } from './check.js';
import { ReleaseChanges } from './release-changes.js';

/** The kubelet keeps only a log's end, which a long stack fills. Go exits with 2 on a panic. */
const STACK = /^goroutine \d+ \[|^\t\S+\.go:\d+ \+0x/m;
/** As klog writes it with fields, whose quotes would clash with ours. */
const STRUCTURED = /^(Observed a panic)" .*?\bpanic="((?:[^"\\]|\\.)*)".*/;
/** Some healthy builds panic once while their controllers start, and never again. */
const START_UP = 15_000;
/** Before the history began, only recent panics count. In an install or an upgrade, only those that are repeated as well. */
const PAST = { within: 3_600_000, whileBusy: 3 };
/** The panic, and the first lines of its stack. */
const PROOF_LINES = 12;

interface Panics {
  first: LogEntry;
  times: number[];
  /** The log gives no time, so they may be of now. */
  isUndated?: boolean;
  proof: string[];
}

/** library-go logs a panic and carries on, so no restart and no condition shows one. */
export const noPanic: Check<'no-panic'> = {
  id: 'no-panic',
  start(context) {
    const panics = new Map<string, Panics>();
    /** When each container was started. */
    const starts = new Map<string, Set<string>>();
    const unread = new Map<string, string>();
    const releases = new ReleaseChanges(context);
    let now = 0;
    let baseline = Infinity;
    let lines = 0;

    function problemOf(container: string, { first, times, isUndated, proof }: Panics) {
      const [since = 0] = times;
      const operator = context.operators.in(first.namespace, first.pod);
      const startedAt = [...(starts.get(container) ?? [])]
        .flatMap((time) => context.timeOf(time) ?? [])
        .find((t) => since >= t && since - t <= START_UP);
      // A process that was up before we came has not panicked for being new, but for what we did.
      const isAtStartUp =
        startedAt !== undefined && times.length === 1 && (since < baseline || startedAt > baseline - 1000);
      const isSurvived = first.log.includes('Observed a panic');
      const last = times.reduce((a, b) => Math.max(a, b));
      const isPast = !isUndated && (context.snapshot || (context.judgesPast && last < 0));
      const isOver = isPast && (now - last > PAST.within || (releases.wasBusy(last) && times.length < PAST.whileBusy));
      const who = first.pod ? `Pod ${first.namespace}/${first.pod}` : 'The operator';
      const see = operator && logCommandOf(operator);
      const words = first.log.slice(Math.max(0, first.log.search(PANIC))).replace(STRUCTURED, '$1: $2');
      const when = isUndated
        ? ''
        : `, ${isAtStartUp && isSurvived ? 'while it started,' : 'the first'} at ${context.when(since)}`;
      return {
        operator: operator?.name,
        object: first.pod && `Pod ${first.namespace}/${first.pod}`,
        since,
        began: isUndated ? undefined : since,
        isWarning: (isAtStartUp && isSurvived) || isOver,
        message:
          `${who} logged ${count(times.length, 'panic')}${when}; ` +
          `expected none: ${quote(words)}${see ? `\n  see    ${see}` : ''}`,
        measured: count(times.length, 'panic'),
        limit: '0',
        proof,
      };
    }

    function observeLine(entry: LogEntry): void {
      lines++;
      const isPanic = isPanicLine(entry.log);
      if (!isPanic && panics.size === 0) return;
      const at = entry.at === undefined || Number.isNaN(entry.at) ? entry.t : entry.at;
      const container = `${entry.namespace}/${entry.pod} ${entry.from}`;
      // What came before the baseline is told apart, so that it cannot excuse what comes after.
      const key = `${container} ${at >= baseline}`;
      const known = panics.get(key);
      if (!isPanic) {
        const isOfStack = /^(\t|goroutine \d|[\w./-]+[.(])/.test(entry.log) && !/^[IWEF]\d{4} /.test(entry.log);
        if (known?.times.length === 1 && isOfStack && known.proof.length < PROOF_LINES) known.proof.push(entry.log);
        return;
      }
      const found = known ?? { first: entry, times: [], isUndated: Number.isNaN(entry.at), proof: [entry.log] };
      panics.set(key, found);
      found.times.push(at);
      // The stack, and in a dump the pod, may be yet to come.
      context.failAfter(key, Math.min(at, entry.t), 0, () => problemOf(container, found));
    }

    /** A pod's status quotes the end of the log of a container that has exited. */
    function observeExit(
      { t, object: pod }: ObjectEntry<Pod>,
      { name: from, state, lastState }: ContainerStatus,
    ): void {
      const { message = '', exitCode, finishedAt } = state?.terminated ?? lastState?.terminated ?? {};
      const at = context.timeOf(finishedAt);
      const operator = context.operators.of(pod);
      // In a scenario, an operand may rightly die of what we gave it.
      if (at === undefined || !operator || !(context.judgesPast || isOperatorPod(pod, operator))) return;
      const said = message.split('\n');
      const start = said.findIndex(isPanicLine);
      if (start === -1 && !(exitCode === 2 && STACK.test(message))) return;

      const { namespace, name } = pod.metadata;
      const container = `${namespace}/${name} ${from}`;
      const proof = said.slice(Math.max(0, start)).filter(Boolean).slice(0, PROOF_LINES);
      const log = said[start] ?? 'exit code 2, after a Go stack whose beginning is cut off';
      const found = { first: { t, log, namespace, pod: name }, times: [at], proof };
      const unlessLogged = () => {
        const logged = panics.get(`${container} ${at >= baseline}`)?.times ?? [];
        return logged.some((time) => time >= at - PAST.within) ? undefined : problemOf(container, found);
      };
      context.failAfter(`${container} exit`, Math.min(at, t), 0, unlessLogged);
    }

    return {
      observe(entry) {
        releases.observe(entry);
        if ('tick' in entry) now = entry.tick;
        else if ('log' in entry) observeLine(entry);
        else if ('phase' in entry && entry.phase === 'baseline') baseline = entry.t;
        else if ('logRead' in entry) {
          const { pod, whole, error = '' } = entry.logRead;
          if (whole) unread.delete(pod);
          else unread.set(pod, error);
        } else if (isObject(entry, pods)) {
          const { namespace, name } = entry.object.metadata;
          if (context.operators.allIn(namespace).length === 0) return;
          for (const status of containersOf(entry.object)) {
            const container = `${namespace}/${name} ${status.name}`;
            const times = [status.state?.running?.startedAt, status.lastState?.terminated?.startedAt];
            if (entry.type !== 'DELETED') observeExit(entry, status);
            const known = starts.get(container) ?? new Set<string>();
            for (const time of times) if (time) known.add(time);
            if (entry.type === 'DELETED' && panics.size === 0) starts.delete(container);
            else starts.set(container, known);
          }
        }
      },
      finish() {
        const [blind] = unread;
        if (blind)
          return { verdict: 'inconclusive', message: `The log of pod ${blind[0]} could not be read (${blind[1]}).` };
        if (lines === 0) return notCollected("the operators' logs");
        return {
          verdict: 'passed',
          message: `No panic in ${context.snapshot ? 'the logs' : count(lines, 'log line')}.`,
          measured: '0 panics',
          limit: '0',
        };
      },
    };
  },
};
