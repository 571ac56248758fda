import { isObject, type Entry, type ObjectEntry } from '../history/entries.js';
import { deployments } from '../kube/resources.js';
import type { Condition, Deployment } from '../kube/types.js';
import { kubeApiServer } from '../openshift/operators/overrides.js';
import { conditionOf, type OperatorConfig } from '../openshift/resources.js';
import { nodesBehind } from '../openshift/revisions.js';
import type { CheckContext } from './check.js';

/** openshift-apiserver has no node statuses, and says only that its Deployment is progressing. */
export function isInRollout(config: OperatorConfig | undefined): boolean {
  return nodesBehind(config).length > 0 || conditionOf(config, 'APIServerDeploymentProgressing')?.status === 'True';
}

/** Up to 4.17 an update counts as over once its last pod exists, and this condition stands until that pod is available. */
export function awaitsLastPod({ type, status, reason }: Condition): boolean {
  return type === 'APIServerDeploymentDegraded' && status === 'True' && reason === 'UnavailablePod';
}

/** A pod that is merely missing is no rollout. */
function replacesPods({ metadata, status = {} }: Deployment): boolean {
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0 } = status;
  return observedGeneration > 0 && (observedGeneration < (metadata.generation ?? 0) || updatedReplicas < replicas);
}

/** Follows when each operator rolls its operand, since some symptoms are normal then, and only then. */
export class RolloutTracker {
  /** By operator: the objects that show a rollout now. */
  private readonly signs = new Map<string, Set<string>>();
  private readonly endedAt = new Map<string, number>();

  constructor(private readonly context: CheckContext) {}

  observe(entry: Entry): void {
    if (!('resource' in entry)) return;
    const { operators } = this.context;
    const { name, namespace } = entry.object.metadata;
    const configured = operators.configuredBy(entry.resource, entry.object.metadata);
    if (configured) {
      const config: OperatorConfig = entry.object;
      const isEnding = this.isRolling(configured.name, entry.t) && config.status?.conditions?.some(awaitsLastPod);
      this.note(configured.name, 'config', isInRollout(config) || Boolean(isEnding), entry);
    } else if (isObject(entry, deployments)) {
      const operator = operators.of(entry.object);
      const isOperand = operator && !(namespace === operator.home && name === operator.deployment);
      if (isOperand) this.note(operator.name, `${namespace}/${name}`, replacesPods(entry.object), entry);
    }
  }

  /** Whether the operator was rolling its operand at `t`, or has been since. An operator reports some seconds late. */
  isRolling(operator: string, t: number): boolean {
    const endedAt = this.endedAt.get(operator) ?? -Infinity;
    return Boolean(this.signs.get(operator)?.size) || t - endedAt <= this.context.deadlines.rolloutUnavailable;
  }

  /** Every operand feels a rollout of kube-apiserver too. */
  isAffected(operator: string, t: number): boolean {
    return this.isRolling(operator, t) || this.isRolling(kubeApiServer.name, t);
  }

  private note(operator: string, sign: string, isShown: boolean, entry: ObjectEntry): void {
    const signs = this.signs.get(operator) ?? new Set<string>();
    this.signs.set(operator, signs);
    if (isShown && entry.type !== 'DELETED') signs.add(sign);
    else if (signs.delete(sign)) this.endedAt.set(operator, entry.t);
  }
}
