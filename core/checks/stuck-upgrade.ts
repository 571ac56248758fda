import { formatDuration } from '../base/durations.js';
import { isObject, type Entry } from '../history/entries.js';
import { clusterVersionOperator } from '../openshift/operators/overrides.js';
import {
  clusterOperators,
  clusterVersions,
  conditionOf,
  describeCondition,
  type ClusterVersion,
  type WithConditions,
} from '../openshift/resources.js';
import type { CheckContext } from './check.js';
import { likelyCauseFirst } from './likely-cause.js';
import { LONGEST_BUSY } from './release-changes.js';

interface ClusterOperator extends WithConditions {
  status?: WithConditions['status'] & { versions?: { name?: string; version?: string }[] };
}

const versionOf = ({ status }: ClusterOperator) => status?.versions?.find(({ name }) => name === 'operator')?.version;
const isProgressing = (object: WithConditions) => conditionOf(object, 'Progressing')?.status === 'True';
const MOST_NAMED = 5;

/** An upgrade that does not end, or an operator that stays Progressing. Neither has to turn Degraded. */
export class StuckUpgrade {
  private readonly operators = new Map<string, ClusterOperator>();

  constructor(private readonly context: CheckContext) {}

  observe(entry: Entry): void {
    if (!this.context.judgesPast) return;
    if (isObject(entry, clusterVersions)) this.observeRelease(entry.object);
    else if (isObject(entry, clusterOperators)) this.observeOperator(entry.object);
  }

  private observeOperator(operator: ClusterOperator): void {
    const { context } = this;
    const { name } = operator.metadata;
    this.operators.set(name, operator);
    const object = `ClusterOperator ${name}`;
    const progressing = conditionOf(operator, 'Progressing');
    const began = context.timeOf(progressing?.lastTransitionTime);
    if (progressing?.status !== 'True' || began === undefined) return context.cancel(object);
    context.failAfter(object, began, LONGEST_BUSY, (elapsed) => ({
      operator: name,
      object,
      since: began,
      isWarning: true,
      message: `${object} has been Progressing for ${formatDuration(elapsed)}, with ${describeCondition(progressing)}`,
    }));
  }

  private observeRelease(release: ClusterVersion): void {
    const { context } = this;
    const object = `ClusterVersion ${release.metadata.name}`;
    const [latest, ...earlier] = release.status?.history ?? [];
    const began = context.timeOf(latest?.startedTime);
    if (latest?.state !== 'Partial' || earlier.length === 0 || began === undefined) return context.cancel(object);
    context.failAfter(object, began, LONGEST_BUSY, (elapsed) => {
      const behind = this.operatorsBehind(latest.version);
      const named = behind.slice(0, MOST_NAMED).join(', ') + (behind.length > MOST_NAMED ? ' and more' : '');
      const progressing = conditionOf(release, 'Progressing');
      return {
        operator: behind[0] ?? clusterVersionOperator.name,
        object,
        since: began,
        message:
          `The upgrade to ${latest.version} has not finished in ${formatDuration(elapsed)}; expected it to within ${formatDuration(LONGEST_BUSY)}.` +
          (named && ` Not yet on that version: ${named}.`) +
          (progressing ? ` ${object} is ${describeCondition(progressing)}` : ''),
        measured: formatDuration(elapsed),
        limit: formatDuration(LONGEST_BUSY),
      };
    });
  }

  /** The operators that are Progressing come first, since the others wait for their turn. */
  private operatorsBehind(version: string | undefined): string[] {
    const behind = [...this.operators.values()].filter((each) => (versionOf(each) ?? version) !== version);
    return likelyCauseFirst(behind.map((each) => ({ operator: each.metadata.name, isActive: isProgressing(each) })))
      .sort((a, b) => Number(b.isActive) - Number(a.isActive))
      .map(({ operator }) => operator);
  }
}
