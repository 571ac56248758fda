import type { Client } from '../../kube/client.js';
import { hasStatus } from '../../kube/errors.js';
import { deployments } from '../../kube/resources.js';
import type { Operator } from './operator.js';
import { clusterVersionOperator, KNOWN_OPERATORS } from './overrides.js';

/**
 * The names of the built-in operators that do not run in this cluster. A hosted cluster has their ClusterOperators and
 * configuration resources all the same, so only their Deployments tell.
 */
export async function absentOperators(client: Client, signal: AbortSignal | undefined): Promise<string[]> {
  const absent = [...KNOWN_OPERATORS, clusterVersionOperator].map(async ({ name, home, deployment }) => {
    try {
      return (await client.get({ resource: deployments, namespace: home, name: deployment }, { signal })) ? [] : [name];
    } catch (error) {
      if (hasStatus(error, 403)) return [name];
      throw error;
    }
  });
  return (await Promise.all(absent)).flat();
}

/** An operator that runs outside the cluster may still repair things in it, but has no pods for us to watch. */
export function withoutAbsentPods(operator: Operator, absent: string[] = []): Operator {
  return absent.includes(operator.name) ? { ...operator, deployment: undefined, lock: undefined } : operator;
}
