import { resource, type Resource } from '../../core/kube/resources.js';
import { MANAGED_CONFIG, USER_CONFIG } from '../api/names.js';
import type { OperatorResource } from '../api/resources.js';

/** A Deployment of one pod, whose label `app`, container and service account bear its name. */
export interface Deployed {
  /** The name of the operator's ClusterOperator. */
  name: string;
  namespace: string;
  deployment: string;
  /** The name of its leader Lease, if that is not library-go's `DEPLOYMENT-lock`. */
  lock?: string;
}

/** An operator with a resource of its own, and an operand. */
export interface Component extends Deployed {
  operandNamespace: string;
  config: Resource<OperatorResource>;
}

export function defineComponent(name: string, operandNamespace: string, kind: string): Component {
  const config = resource<OperatorResource>('operator.openshift.io/v1', kind);
  return { name, operandNamespace, config, namespace: `${operandNamespace}-operator`, deployment: `${name}-operator` };
}

/** An operator signs in as its ServiceAccount. */
export function userOf({ namespace, deployment }: Deployed): string {
  return `system:serviceaccount:${namespace}:${deployment}`;
}

/** The name of the real program, which is also its field manager. */
export function programOf({ deployment }: Deployed): string {
  return deployment.startsWith('cluster-') ? deployment : `cluster-${deployment}`;
}

/** As the real ClusterOperators list them, shared namespaces included. */
export function relatedObjects({ namespace, operandNamespace, config }: Component): object[] {
  const names = [USER_CONFIG, MANAGED_CONFIG, operandNamespace, namespace];
  return [
    { group: 'operator.openshift.io', resource: config.plural, name: 'cluster' },
    ...names.map((name) => ({ group: '', resource: 'namespaces', name })),
    { group: '', resource: 'nodes', name: '' },
  ];
}
