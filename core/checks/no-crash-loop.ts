import { isObject, type ObjectEntry } from '../history/entries.js';
import { formatDuration } from '../base/durations.js';
import { count, quote } from '../base/text.js';
import { pods } from '../kube/resources.js';
import type { Pod } from '../kube/types.js';
import type { Operator } from '../openshift/operators/operator.js';
import { containersOf, type ContainerStatus } from '../openshift/pods.js';
import { shortRunOf } from './between-back-offs.js';
import { notCollected, type Check } from './check.js';
import { RolloutTracker } from './rollouts.js';
import { SingleNodeOutages } from './single-node-outages.js';

/**
 * The kubelet says CrashLoopBackOff from the second exit in ten minutes, and an operator may exit twice on purpose: for
 * a new certificate, or on losing its lock. So a loop that begins under our eyes needs a third exit. Before that, the
 * back-off lasts 10 s.
 */
const LOOP = { restarts: 2, backOff: 30_000 };
/** Restarts that count as a loop even if we never catch the back-off between them. */
const RAPID = { restarts: 5, within: 10 * 60_000 };
/** These sidecar containers need the API server beside them, or their revision's recovery token, in order to start. */
const SIDECAR = /-(check-endpoints|cert-syncer|recovery-controller|cert-regeneration-controller)$/;
/** An outage of the API does not explain the exits of what serves it. */
const SERVES_API = /^(kube-apiserver|etcd)$/;
const LOST_LEASE = /leader ?election lost/i;
const FATAL = /^F\d{4} |^Error: |^panic: |^fatal error: /;

interface Seen {
  restartCount: number;
  /** When we saw it restart, lately. */
  restarts: number[];
  wasLooping: boolean;
  /** When it first exited, if that was during a node fault, or it is a sidecar and that was during a rollout. */
  excusedSince?: number | undefined;
  /** An outage of the API has ended it before, so a long back-off shows nothing. */
  hasLostApi?: boolean;
  exitCode?: number | undefined;
}

function lastWordsIn(text: string): string | undefined {
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  return lines.findLast((line) => FATAL.test(line)) ?? lines.at(-1);
}

export const noCrashLoop: Check<'no-crash-loop'> = {
  id: 'no-crash-loop',
  start(context) {
    const containers = new Map<string, Map<string, Seen>>();
    /** Per pod and container, for one whose status has no termination message. */
    const logged = new Map<string, Map<string, { last: string; fatal?: string | undefined }>>();
    const rollouts = new RolloutTracker(context);
    const outages = new SingleNodeOutages(context);
    const { rolloutRestarts } = context.deadlines;
    let inspected = 0;
    let most = 0;

    function observeContainer(
      entry: ObjectEntry<Pod>,
      operator: Operator,
      status: ContainerStatus,
      known: Map<string, Seen>,
    ): void {
      const { name: pod, namespace } = entry.object.metadata;
      const isBackingOff = status.state?.waiting?.reason === 'CrashLoopBackOff';
      const seen = known.get(status.name) ?? {
        restartCount: entry.initial ? status.restartCount : 0,
        restarts: [],
        wasLooping: false,
      };
      if (!known.has(status.name)) inspected++;
      known.set(status.name, seen);
      seen.wasLooping ||= isBackingOff && entry.initial === true;
      const news = entry.initial
        ? 0
        : Math.max(0, Math.min(status.restartCount - seen.restartCount || 0, RAPID.restarts));
      seen.restarts = [
        ...seen.restarts.filter((t) => t > entry.t - RAPID.within),
        ...Array<number>(news).fill(entry.t),
      ].slice(-RAPID.restarts);
      seen.restartCount = status.restartCount;
      const lastExit = status.state?.terminated ?? status.lastState?.terminated;
      seen.exitCode = lastExit?.exitCode;
      const exitedAt = SERVES_API.test(status.name) ? undefined : context.timeOf(lastExit?.finishedAt);
      if (exitedAt !== undefined && outages.wasSeenAt(exitedAt)) {
        seen.hasLostApi = true;
        seen.restarts = [];
      }
      most = Math.max(most, seen.restarts.length);

      const key = `${namespace}/${pod} ${status.name}`;
      const problemWith = (detail: string) => {
        const exit = status.lastState?.terminated ?? status.state?.terminated;
        const fromLog = logged.get(pod)?.get(status.name);
        const words = lastWordsIn(exit?.message ?? '') ?? fromLog?.fatal ?? fromLog?.last;
        return {
          operator: operator.name,
          object: `Pod ${namespace}/${pod}`,
          proof: words ? [words] : undefined,
          since: seen.wasLooping ? -Infinity : entry.t,
          message:
            `Container ${status.name} of pod ${namespace}/${pod} is crash-looping (${count(status.restartCount, 'restart')}${entry.initial ? '' : ` by ${context.when(entry.t)}`}${detail}); ` +
            `expected it to stay up. ${words ? `Its last words: ${quote(words, 400)}` : `It left no last words${exit ? `, and exit code ${exit.exitCode}` : ''}.`}\n` +
            `  see    oc logs --previous ${pod} -c ${status.name} -n ${namespace}`,
          measured: count(status.restartCount, 'restart'),
        };
      };
      const problem = () => problemWith('');
      const afterOutage = () => ({
        ...problem(),
        isWarning: true,
        message: `Container ${status.name} of pod ${namespace}/${pod} lost the API in a rollout of the only kube-apiserver, and the kubelet backs off (${count(status.restartCount, 'restart')}).`,
      });
      const hadLostLease = () =>
        exitedAt !== undefined && outages.isImpliedAt(exitedAt) && LOST_LEASE.test(lastExit?.message ?? '');
      const unlessRecovered = (now: number) => {
        const lasted = shortRunOf(entry.object, status, now, context);
        if (lasted === undefined || hadLostLease()) return undefined;
        return { ...problemWith(`, and a last run of ${formatDuration(lasted)}`), since: -Infinity };
      };
      const asFound = () => {
        if (!hadLostLease()) return problem();
        seen.wasLooping = false;
        seen.hasLostApi = true;
        return afterOutage();
      };
      if (entry.initial && context.judgesPast && !isBackingOff) return context.failAfter(key, 0, 0, unlessRecovered);
      const isLoop = seen.restarts.length >= (isBackingOff ? LOOP.restarts : RAPID.restarts);
      const hasExited = isBackingOff || news > 0;
      const isInNodeFault = hasExited && context.ledger.isNodeDisturbedAt(entry.t);
      const isInRollout = hasExited && SIDECAR.test(status.name) && rollouts.isAffected(operator.name, entry.t);
      if (!entry.initial && (isInNodeFault || isInRollout)) seen.excusedSince ??= entry.t;
      const { excusedSince = -Infinity } = seen;
      const isExcused = entry.t - excusedSince < rolloutRestarts && seen.restarts.length < RAPID.restarts;
      // A dump's logs may come after its pods, so the quote waits for the tick.
      if (seen.wasLooping) context.failAfter(key, 0, 0, asFound);
      else if (isBackingOff && seen.hasLostApi && seen.restarts.length === 0) {
        context.fail({ key, ...afterOutage() });
        context.failAfter(key, entry.t, outages.grace, problem);
      } else if (isExcused && isBackingOff) {
        const message = `Container ${status.name} of pod ${namespace}/${pod} exited ${count(status.restartCount + 1, 'time')} during a rollout, which is tolerated for ${formatDuration(rolloutRestarts)}.`;
        if (isLoop && !isInNodeFault) context.fail({ key, ...problem(), message, isWarning: true });
        context.failAfter(key, excusedSince, rolloutRestarts, problem);
      } else if (isLoop) context.fail({ key, ...problem() });
      else if (isBackingOff) context.failAfter(key, entry.t, LOOP.backOff, problem);
      else context.cancel(key);
    }

    /** A repair may end a container on purpose, as for a new certificate, and does so each time that we repeat it. */
    function forgetCleanExits(): void {
      for (const known of containers.values())
        for (const seen of known.values()) if (seen.exitCode === 0) seen.restarts = [];
    }

    return {
      observe(entry) {
        if ('repetition' in entry) forgetCleanExits();
        rollouts.observe(entry);
        outages.observe(entry);
        if ('log' in entry && entry.pod && entry.from && entry.log.trim()) {
          const ofPod = logged.get(entry.pod) ?? new Map<string, { last: string; fatal?: string }>();
          logged.set(
            entry.pod,
            ofPod.set(entry.from, {
              last: entry.log,
              fatal: FATAL.test(entry.log) ? entry.log : ofPod.get(entry.from)?.fatal,
            }),
          );
        }
        if (!isObject(entry, pods)) return;
        const { name, namespace } = entry.object.metadata;
        const operator = context.operators.of(entry.object);
        if (!operator) return;
        const known = containers.get(`${namespace}/${name}`) ?? new Map<string, Seen>();
        if (entry.type === 'DELETED') {
          for (const container of known.keys()) context.cancel(`${namespace}/${name} ${container}`);
          containers.delete(`${namespace}/${name}`);
          logged.delete(name);
          return;
        }
        containers.set(`${namespace}/${name}`, known);
        for (const status of containersOf(entry.object)) {
          if (!context.allow.restartsOf?.includes(status.name)) observeContainer(entry, operator, status, known);
        }
      },
      finish() {
        if (inspected === 0) return notCollected("the operators' container statuses");
        const message = `None of ${count(inspected, 'container')} is crash-looping.`;
        return {
          verdict: 'passed',
          message,
          ...(!context.snapshot && {
            measured: `at most ${count(most, 'restart')} of one`,
            limit: 'no third exit in a row',
          }),
        };
      },
    };
  },
};
