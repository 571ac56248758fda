import { isObject, onsetOf, type ObjectEntry, type Symptom } from '../history/entries.js';
import { count } from '../base/text.js';
import type { Condition } from '../kube/types.js';
import { formatDuration } from '../base/durations.js';
import { isOperatorGroup } from '../openshift/known-resources.js';
import {
  unhealthyConditions,
  clusterOperators,
  degradedConditions,
  describeCondition,
  infrastructures,
  type WithConditions,
} from '../openshift/resources.js';
import { KNOWN_OPERATORS } from '../openshift/operators/overrides.js';
import { nodesOf } from '../openshift/revisions.js';
import { notCollected, type Check, type Problem } from './check.js';
import { ClusterConditions, isDefinite } from './cluster-conditions.js';
import { Flapping } from './flapping.js';
import { LoggedStatuses } from './logged-statuses.js';
import { awaitsLastPod, isInRollout, RolloutTracker } from './rollouts.js';

interface Episode {
  /** When the condition turned bad. */
  began: number;
  onset: number;
  isOver?: boolean;
}

/** A ClusterOperator's message has a line for each of the operator's conditions, which begins with its type. */
function isOnlyAbout(message: string, types: string[]): boolean {
  const lines = message.split('\n').filter((line) => line.trim() !== '');
  return lines.length > 0 && lines.every((line) => types.some((type) => line.startsWith(`${type}:`)));
}

/** A ClusterOperator hides trouble for two minutes, or ten, so the operator's own conditions are read as well. */
export const operatorsHealthy: Check<'operators-healthy'> = {
  id: 'operators-healthy',
  start(context) {
    const episodes = new Map<string, Map<string, Episode>>();
    const { degraded, nodeReady, singleNodeGrace, rolloutUnavailable, rolloutDegraded } = context.deadlines;
    const rollouts = new RolloutTracker(context);
    const allowed = context.allow.conditions ?? [];
    /** A dump may give a ClusterOperator before the node statuses that excuse it. */
    const found: (() => void)[] = [];
    /** What the scenario has caused in each operator, and expects for now. */
    const expected = new Map<string, Symptom[]>();
    /** The latest entry of each status, to be judged again when that changes. */
    const latest = new Map<string, { operator: string; entry: ObjectEntry }>();
    let rolledAt = -Infinity;
    let longest = 0;
    let baseline = -Infinity;
    const logged = new LoggedStatuses(context);
    const others = [new ClusterConditions(context), new Flapping(context), logged];
    /** The statuses that say one way or the other. */
    const definite = new Set<string>();
    let isHosted = false;

    const configs = () => context.operators.all.map((operator) => context.configOf(operator));
    const configuredBy = ({ resource, object }: ObjectEntry) =>
      context.operators.configuredBy(resource, object.metadata);
    const isSingleNode = () => configs().some((config) => nodesOf(config).length === 1);
    const isRolling = () => configs().some(isInRollout);

    function isAllowed(operator: string, { type, message = '' }: Condition): boolean {
      if (expected.get(operator)?.includes(type === 'Available' ? 'unavailable' : 'Degraded')) return true;
      return allowed.includes(type) || (type === 'Degraded' && isOnlyAbout(message, allowed));
    }

    /** With a node out of order, any operator may be Degraded, and one whose only pod was there may be unavailable. */
    function isNormalInNodeFault(operator: string, { type }: Condition, began: number): boolean {
      const isReplicated = context.operators.named(operator)?.staticPods === true;
      return context.ledger.isNodeDisturbedAt(began) && !(type === 'Available' && isReplicated);
    }

    function track(
      entry: ObjectEntry<WithConditions>,
      operator: string,
      subject: string,
      bad: Condition[],
      judge: (key: string, condition: Condition, episode: Episode) => void,
    ): void {
      if (!context.snapshot) latest.set(subject, { operator, entry });
      const conditions = entry.object.status?.conditions ?? [];
      if (conditions.some((each) => /(Available|Degraded)$/.test(each.type) && isDefinite(each))) definite.add(subject);
      const before = episodes.get(subject) ?? new Map<string, Episode>();
      const now = new Map<string, Episode>();
      for (const condition of entry.type === 'DELETED' ? [] : bad.filter((each) => !isAllowed(operator, each))) {
        const began = entry.initial
          ? (context.timeOf(condition.lastTransitionTime) ?? (context.snapshot ? Infinity : entry.t))
          : entry.t;
        const episode = before.get(condition.type) ?? { began, onset: onsetOf(entry) };
        now.set(condition.type, episode);
        judge(`${subject} ${condition.type}`, condition, episode);
      }
      for (const [type, episode] of before) {
        if (now.has(type) || entry.initial) continue;
        const { began } = episode;
        episode.isOver = true;
        context.cancel(`${subject} ${type}`);
        if (!context.ledger.isNodeDisturbedAt(began)) longest = Math.max(longest, entry.t - Math.max(began, baseline));
      }
      episodes.set(subject, now);
    }

    /** A symptom of a rollout is a warning, until it has lasted for `limit`. */
    function tolerate(key: string, episode: Episode, limit: number, problem: Omit<Problem, 'key'>, seen: string): void {
      const message = `${seen} during a rollout, which is tolerated for ${formatDuration(limit)}.`;
      context.fail({ ...problem, key, message, isWarning: true });
      if (episode.isOver) return;
      const tooLong = (elapsed: number) => ({
        ...problem,
        message: `${problem.message} A rollout excuses that for ${formatDuration(limit)}, and it has lasted ${formatDuration(elapsed)}.`,
        measured: formatDuration(elapsed),
        limit: formatDuration(limit),
      });
      context.failAfter(key, episode.began, limit, tooLong);
    }

    function observeClusterOperator(entry: ObjectEntry<WithConditions>): void {
      const { name } = entry.object.metadata;
      const subject = `ClusterOperator ${name}`;
      track(entry, name, subject, unhealthyConditions(entry.object), (key, condition, episode) => {
        const { began, onset } = episode;
        const since = Number.isFinite(began) ? ` since ${context.when(began)}` : '';
        const problem = {
          operator: name,
          object: subject,
          since: onset,
          began,
          message: `${subject} is ${describeCondition(condition)}${since}; expected Available and not Degraded.`,
        };
        const seen = `${subject} was ${describeCondition(condition)}${since}`;
        const unlessRolling = () => {
          if (!isRolling() && entry.t - rolledAt >= singleNodeGrace) return problem;
          tolerate(key, episode, singleNodeGrace, problem, seen);
          return undefined;
        };
        const unlessBlip = () => {
          if (rollouts.isAffected(name, began)) tolerate(key, episode, rolloutUnavailable, problem, seen);
          else if (expected.get(name)?.includes('unavailable') !== true) context.fail({ key, ...problem });
          // What came and went before a scenario's baseline is forgotten.
          if (episode.isOver) context.cancel(key);
          else context.keepWatching(began + rolloutUnavailable, name);
          return undefined;
        };
        // The news of the rollout that explains this may still be on its way, so both wait for the other watches.
        const judge = () => {
          if (isNormalInNodeFault(name, condition, began)) context.failAfter(key, began, nodeReady, () => problem);
          else if (isSingleNode()) context.failAfter(key, Math.min(began, entry.t), 0, unlessRolling);
          else if (condition.type === 'Available' && !entry.initial)
            context.failAfter(`${key} at ${began}`, began, 0, unlessBlip);
          else context.fail({ key, ...problem });
        };
        if (entry.initial) found.push(judge);
        else judge();
      });
    }

    function observeConfig(entry: ObjectEntry<WithConditions>): void {
      const { kind = entry.resource, metadata } = entry.object;
      const subject = `${kind} ${metadata.namespace ? `${metadata.namespace}/` : ''}${metadata.name}`;
      const operator = (configuredBy(entry) ?? context.operators.of(entry.object))?.name ?? kind.toLowerCase();
      if (!context.snapshot && isRolling()) rolledAt = entry.t;
      track(entry, operator, subject, degradedConditions(entry.object), (key, condition, episode) => {
        const { began, onset } = episode;
        const overdue = (elapsed: number) => {
          const limit = context.ledger.isNodeDisturbedAt(began) ? nodeReady : degraded;
          if (elapsed < limit) {
            context.failAfter(key, began, limit, overdue, operator);
            return undefined;
          }
          const seen = `${subject} has been ${describeCondition(condition)} for ${formatDuration(elapsed)}, since ${context.when(began)}`;
          const problem = {
            operator,
            object: subject,
            since: onset,
            began,
            message: `${seen}; expected it to clear within ${formatDuration(limit)}.`,
            measured: formatDuration(elapsed),
            limit: formatDuration(limit),
          };
          if (!awaitsLastPod(condition) || !rollouts.isRolling(operator, began)) return problem;
          tolerate(key, episode, rolloutDegraded, problem, `${seen},`);
          return undefined;
        };
        context.failAfter(key, began, degraded, overdue, operator);
      });
    }

    function observeStatus(entry: ObjectEntry): void {
      if (isObject(entry, clusterOperators)) observeClusterOperator(entry);
      else if (isObject(entry, infrastructures)) isHosted = entry.object.status?.controlPlaneTopology === 'External';
      else if (configuredBy(entry) || isOperatorGroup(entry.object.apiVersion)) observeConfig(entry);
    }

    /** An operator may turn Degraded before the scenario has had the time to say that it should. */
    function observeExpectation(t: number, operator: string, symptoms: Symptom[]): void {
      expected.set(operator, symptoms);
      for (const [subject, status] of latest) {
        if (status.operator !== operator) continue;
        if (symptoms.includes('Degraded')) context.withdraw(`${subject} Degraded`);
        if (symptoms.includes('unavailable')) context.withdraw(`${subject} Available`);
        observeStatus({ ...status.entry, t, initial: false });
      }
    }

    return {
      observe(entry) {
        for (const other of others) other.observe(entry);
        rollouts.observe(entry);
        if ('tick' in entry) for (const judge of found.splice(0)) judge();
        else if ('resource' in entry) observeStatus(entry);
        else if ('expects' in entry) observeExpectation(entry.t, entry.expects.operator, entry.expects.symptoms);
        else if ('phase' in entry && entry.phase === 'baseline') {
          baseline = entry.t;
          longest = 0;
        }
      },
      finish() {
        // A hosted control plane has none of these operators, and their ClusterOperators are written as healthy.
        if (isHosted) for (const { name } of KNOWN_OPERATORS) definite.delete(`ClusterOperator ${name}`);
        if (logged.doubt) return { verdict: 'inconclusive', message: logged.doubt };
        if (definite.size === 0) return notCollected('the ClusterOperators and operator conditions');
        const message = `No operator is Degraded or unavailable, in ${count(definite.size, 'status', 'statuses')}.`;
        return {
          verdict: 'passed',
          message,
          ...(!context.snapshot && {
            measured: `longest Degraded condition ${formatDuration(longest)}`,
            limit: formatDuration(degraded),
          }),
        };
      },
    };
  },
};
