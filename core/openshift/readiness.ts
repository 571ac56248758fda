import type { Condition } from '../kube/types.js';
import { controllerManager, kubeApiServer, openshiftApiServer } from './operators/overrides.js';
import {
  unhealthyConditions,
  clusterOperators,
  clusterVersion,
  clusterVersions,
  conditionOf,
  describeCondition,
} from './resources.js';
import { latestRevision, nodesBehind } from './revisions.js';
import type { ClusterState } from './state.js';

/** Why a cluster may not be disturbed now. */
export interface Obstacle {
  what: string;
  /** Epoch ms, where known. An upgrade counts as -Infinity: there is no point in waiting for it. */
  since?: number;
}

const CORE = [kubeApiServer, controllerManager, openshiftApiServer];

export const READINESS_SCOPES = [clusterVersions, clusterOperators, ...CORE.map((each) => each.config.resource)].map(
  (resource) => ({ resource }),
);

const sinceOf = (condition: Condition) => Date.parse(condition.lastTransitionTime ?? '');

/**
 * No one signal will do. An upgrade can be unfinished with every operator healthy, or go to the same version string,
 * and a cluster can be Failing while its history says Completed.
 */
export function obstaclesIn(state: ClusterState, ignored: string[]): Obstacle[] {
  const found: Obstacle[] = [];
  const version = state.get(clusterVersion);
  const history = version?.status?.history ?? [];
  if (history[0]?.state === 'Partial' || conditionOf(version, 'Progressing')?.status === 'True') {
    const target = history[0]?.version ?? 'its release';
    // A change of overrides starts a pass over the release that is installed, which soon ends.
    const isPass = history[0]?.state === 'Completed' && history[0].version === version?.status?.desired?.version;
    if (history.length > 1 && !isPass) found.push({ what: `it is upgrading to ${target}`, since: -Infinity });
    else found.push({ what: `it is still installing ${target}` });
  }

  for (const operator of state.list({ resource: clusterOperators })) {
    const [unhealthy] = unhealthyConditions(operator);
    if (unhealthy && !ignored.includes(operator.metadata.name)) {
      found.push({
        what: `ClusterOperator ${operator.metadata.name} is ${describeCondition(unhealthy)}`,
        since: sinceOf(unhealthy),
      });
    }
  }

  const failing = conditionOf(version, 'Failing');
  const blamed = failing?.message?.split(/[\s,]+/) ?? [];
  const excused = /^ClusterOperator/.test(failing?.reason ?? '') && ignored.some((name) => blamed.includes(name));
  if (failing?.status === 'True' && !excused)
    found.push({ what: `ClusterVersion is ${describeCondition(failing)}`, since: sinceOf(failing) });

  for (const operator of CORE) {
    const config = state.get(operator.config);
    const mode = config?.spec?.managementState ?? 'Managed';
    if (!['Managed', 'Force', ''].includes(mode))
      found.push({ what: `the ${operator.name} operator is ${mode}`, since: -Infinity });
    if (nodesBehind(config).length > 0)
      found.push({ what: `${operator.name} is rolling out revision ${latestRevision(config)}` });
  }
  return found;
}
