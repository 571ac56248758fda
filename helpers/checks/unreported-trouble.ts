import { formatDuration } from '../base/durations.js';
import { isObject, type Entry, type ObjectEntry } from '../history/entries.js';
import { nodes } from '../kube/resources.js';
import type { Condition } from '../kube/types.js';
import { clusterVersionOperator } from '../openshift/operators/overrides.js';
import {
  clusterOperators,
  clusterVersions,
  conditionOf,
  describeCondition,
  type WithConditions,
} from '../openshift/resources.js';
import type { CheckContext, Problem } from './check.js';
import { ReleaseChanges } from './release-changes.js';

const isDefinite = (condition: Condition | undefined) => condition?.status === 'True' || condition?.status === 'False';

/** What is wrong with a cluster as we find it, though no operator says so: silence, the release, and the nodes. */
export class UnreportedTrouble {
  private readonly releases: ReleaseChanges;

  constructor(private readonly context: CheckContext) {
    this.releases = new ReleaseChanges(context);
  }

  observe(entry: Entry): void {
    this.releases.observe(entry);
    if (!this.context.judgesPast || !('resource' in entry) || entry.type === 'DELETED') return;
    if (isObject(entry, clusterOperators)) this.observeOperator(entry);
    else if (isObject(entry, clusterVersions)) this.observeRelease(entry.object);
    else if (isObject(entry, nodes)) this.observeNode(entry.object);
  }

  private observeOperator({ object, initial }: ObjectEntry<WithConditions>): void {
    const { context } = this;
    const { name, creationTimestamp } = object.metadata;
    const subject = `ClusterOperator ${name}`;
    const available = conditionOf(object, 'Available');
    if (isDefinite(available) || !initial) return;
    const about = { operator: name, object: subject, since: -Infinity };
    if (isDefinite(conditionOf(object, 'Degraded'))) {
      if (available)
        this.report(object, available, { ...about, isWarning: true }, 'has not known whether it is available');
      return;
    }
    const created = context.timeOf(creationTimestamp);
    // The ClusterVersion may be yet to come.
    context.failAfter(`${subject} silent`, 0, 0, (now) => {
      // An upgrade creates the ClusterOperator of a new operator long before it starts that operator.
      const isNew = created !== undefined && this.releases.isUpgradingSince(created);
      const age =
        created !== undefined && now > created ? ` in the ${formatDuration(now - created)} since it was created` : '';
      const remark = isNew ? 'it is new in the upgrade that is under way' : 'expected Available and not Degraded';
      return { ...about, isWarning: isNew, message: `${subject} has never reported its status${age}; ${remark}.` };
    });
  }

  private observeRelease(release: WithConditions): void {
    const about = { operator: clusterVersionOperator.name, since: -Infinity };
    const [available, failing] = [conditionOf(release, 'Available'), conditionOf(release, 'Failing')];
    if (available?.status === 'False')
      this.report(release, available, about, 'has been waiting for the install to finish');
    // It mostly repeats what an operator says, and an ordinary upgrade sets it for a while.
    if (failing?.status === 'True') this.report(release, failing, { ...about, isWarning: true }, 'has been Failing');
  }

  /** An upgrade restarts each node, and a cluster can do without one. */
  private observeNode(node: WithConditions): void {
    const ready = conditionOf(node, 'Ready');
    if (ready && ready.status !== 'True')
      this.report(node, ready, { since: -Infinity, isWarning: true }, 'has been NotReady');
  }

  private report(
    { kind, metadata }: WithConditions,
    condition: Condition,
    about: Omit<Problem, 'key' | 'message'>,
    remark: string,
  ): void {
    const object = `${kind} ${metadata.name}`;
    const began = this.context.timeOf(condition.lastTransitionTime);
    const since = began === undefined ? '' : ` since ${this.context.when(began)}`;
    const message = `${object} ${remark}${since}, with ${describeCondition(condition)}`;
    this.context.fail({ key: `${object} ${condition.type} as found`, object, message, ...about });
  }
}
