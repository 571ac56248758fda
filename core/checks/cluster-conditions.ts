import { formatDuration } from '../base/durations.js';
import { isObject, type Entry, type ObjectEntry } from '../history/entries.js';
import { nodes } from '../kube/resources.js';
import type { Condition } from '../kube/types.js';
import { clusterVersionOperator, HOSTED_CONTROL_PLANES } from '../openshift/operators/overrides.js';
import {
  clusterOperators,
  clusterVersions,
  conditionOf,
  describeCondition,
  machineConfigPools,
  unhealthyConditions,
  type WithConditions,
} from '../openshift/resources.js';
import { isControlPlane, isNodeReady } from '../openshift/nodes.js';
import type { CheckContext, Problem } from './check.js';
import { ReleaseChanges } from './release-changes.js';

const HOUR = 3_600_000;
/** A node restarts in each upgrade, which takes bare metal up to half an hour. */
const NODE_RESTART = HOUR / 2;

export const isDefinite = (condition: Condition | undefined) =>
  condition?.status === 'True' || condition?.status === 'False';

/** What a condition means, and whose problem that is. */
interface Meaning {
  remark: string;
  operator?: string;
  /** The condition is a warning until it has lasted this long. */
  limit: number;
  /** Asked at the limit. If true, it stays a warning. */
  isExcused?: (now: number) => boolean;
}

/**
 * What is wrong with a cluster although no operator reports Degraded: a silent operator, the release, nodes and their
 * pools, and hosted control planes. A scenario is not held to these, since its preflight has seen to them.
 */
export class ClusterConditions {
  private readonly releases: ReleaseChanges;
  private readonly isNodeReady = new Map<string, boolean>();

  constructor(private readonly context: CheckContext) {
    this.releases = new ReleaseChanges(context);
  }

  observe(entry: Entry): void {
    this.releases.observe(entry);
    if (!this.context.judgesPast || !('resource' in entry)) return;
    if (entry.object.apiVersion?.startsWith('hypershift.openshift.io/')) this.observeHosted(entry);
    else if (isObject(entry, clusterOperators)) this.observeOperator(entry);
    else if (isObject(entry, clusterVersions)) this.observeRelease(entry);
    else if (isObject(entry, nodes)) this.observeNode(entry);
    else if (isObject(entry, machineConfigPools)) this.observePool(entry);
  }

  private observeOperator(entry: ObjectEntry<WithConditions>): void {
    const { object, initial } = entry;
    const operator = object.metadata.name;
    this.judge(entry, 'Upgradeable', ({ status, reason = '' }) => status === 'False' && reason.includes('Degraded'), {
      remark: 'has blocked upgrades',
      operator,
      limit: Infinity,
    });
    if (!initial || isDefinite(conditionOf(object, 'Available'))) return;
    if (!isDefinite(conditionOf(object, 'Degraded'))) return this.judgeSilence(object);
    const remark = 'has not known whether it is available';
    this.judge(entry, 'Available', () => true, { remark, operator, limit: Infinity });
  }

  private judgeSilence({ metadata }: WithConditions): void {
    const object = `ClusterOperator ${metadata.name}`;
    const created = this.context.timeOf(metadata.creationTimestamp);
    // The ClusterVersion may be yet to come.
    this.context.failAfter(`${object} silent`, 0, 0, (now) => {
      // An upgrade creates the ClusterOperator of a new operator long before it starts that operator.
      const isNew = created !== undefined && this.releases.isUpgradingSince(created);
      const age =
        created !== undefined && now > created ? ` in the ${formatDuration(now - created)} since it was created` : '';
      const remark = isNew ? 'it is new in the upgrade that is under way' : 'expected Available and not Degraded';
      const message = `${object} has never reported its status${age}; ${remark}.`;
      return { operator: metadata.name, object, since: -Infinity, isWarning: isNew, message };
    });
  }

  private observeRelease(entry: ObjectEntry<WithConditions>): void {
    const operator = clusterVersionOperator.name;
    const is = (wanted: string) => (condition: Condition) => condition.status === wanted;
    const remark = 'has been waiting for the install to finish';
    this.judge(entry, 'Available', is('False'), { remark, operator, limit: 0 });
    // It mostly repeats what an operator says, and an ordinary upgrade sets it for a while.
    this.judge(entry, 'Failing', is('True'), {
      remark: 'has been Failing',
      operator,
      limit: 2 * HOUR,
      isExcused: (now) => this.releases.wasBusy(now),
    });
    this.judge(entry, 'ReleaseAccepted', is('False'), {
      remark: 'has refused the release that was asked for',
      operator,
      limit: Infinity,
    });
  }

  /** A cluster can do without a worker. A dead control-plane node, or no node at all, leaves its conditions stale. */
  private observeNode(entry: ObjectEntry<WithConditions>): void {
    const { name } = entry.object.metadata;
    if (entry.type === 'DELETED') this.isNodeReady.delete(name);
    else this.isNodeReady.set(name, isNodeReady(entry.object));
    const isMember = isControlPlane(entry.object);
    this.judge(entry, 'Ready', ({ status }) => status !== 'True', {
      remark: `${isMember ? 'of the control plane ' : ''}has been NotReady`,
      limit: NODE_RESTART,
      isExcused: () => !isMember && !this.areAllNodesDown(),
    });
  }

  /** One node by itself may be all that was collected. */
  private areAllNodesDown(): boolean {
    return this.isNodeReady.size > 1 && ![...this.isNodeReady.values()].includes(true);
  }

  private observePool(entry: ObjectEntry<WithConditions>): void {
    // The pool's own Degraded condition has no message.
    for (const type of ['NodeDegraded', 'RenderDegraded', 'Degraded']) {
      const isShown = ({ status }: Condition) =>
        status === 'True' &&
        (type !== 'Degraded' ||
          ['NodeDegraded', 'RenderDegraded'].every((cause) => conditionOf(entry.object, cause)?.status !== 'True'));
      this.judge(entry, type, isShown, { remark: 'has been Degraded', operator: 'machine-config', limit: HOUR });
    }
  }

  private observeHosted(entry: ObjectEntry<WithConditions>): void {
    const unhealthy = unhealthyConditions(entry.object);
    for (const type of ['Available', 'Degraded']) {
      this.judge(entry, type, (condition) => unhealthy.includes(condition), {
        remark: 'has been unhealthy',
        operator: HOSTED_CONTROL_PLANES,
        limit: type === 'Available' ? 0 : this.context.deadlines.degraded,
      });
    }
  }

  private judge(
    entry: ObjectEntry<WithConditions>,
    type: string,
    isBad: (condition: Condition) => boolean,
    { remark, operator, limit, isExcused }: Meaning,
  ): void {
    const { context } = this;
    const { kind, metadata } = entry.object;
    const object = `${kind} ${metadata.namespace ? `${metadata.namespace}/` : ''}${metadata.name}`;
    const key = `${object} ${type} as found`;
    const condition = entry.type === 'DELETED' ? undefined : conditionOf(entry.object, type);
    if (!condition || !isBad(condition)) return context.cancel(key);

    const began = context.timeOf(condition.lastTransitionTime);
    const since = began === undefined ? '' : ` since ${context.when(began)}`;
    const problem: Omit<Problem, 'key'> = {
      operator,
      object,
      since: -Infinity,
      // The ClusterVersion only sums up the rest, however early it began to.
      began: operator === clusterVersionOperator.name ? undefined : began,
      message: `${object} ${remark}${since}, with ${describeCondition(condition)}`,
    };
    context.fail({ key, ...problem, isWarning: limit > 0 });
    if (began !== undefined && limit > 0 && limit < Infinity)
      context.failAfter(key, began, limit, (elapsed) => (isExcused?.(began + elapsed) ? undefined : problem));
  }
}
