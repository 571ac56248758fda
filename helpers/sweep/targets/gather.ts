import type { Client } from '../../kube/client.js';
import { deployments, pods } from '../../kube/resources.js';
import type { Deployment } from '../../kube/types.js';
import type { OperatorIndex } from '../../openshift/operators/operator-index.js';
import type { Operator } from '../../openshift/operators/operator.js';
import { isOperatorPod } from '../../openshift/pods.js';
import { announcedBy } from './announced.js';
import { isReport, type Clues } from './choose.js';
import { takeInventory } from './inventory.js';
import { Requests } from './requests.js';

export interface Sources {
  client: Client;
  operators: OperatorIndex;
  /** Only a lab has one. */
  auditLog: string | undefined;
  signal: AbortSignal;
}

/** Collects what there is to go by. It only reads. */
export async function gatherClues(
  { client, operators, auditLog, signal }: Sources,
  operator: Operator,
): Promise<Clues> {
  const inventory = await takeInventory(client, operator, signal);
  const inHome = (id: string) =>
    inventory
      .filter(({ ref }) => ref.resource.id === id && ref.namespace === operator.home)
      .map(({ object }) => object);
  const running: Deployment | undefined = inHome(deployments.id).find(
    ({ metadata }) => metadata.name === operator.deployment,
  );
  const ownPods = inHome(pods.id).filter((pod) => isOperatorPod(pod, operator));
  const account = running?.spec?.template.spec?.serviceAccountName ?? 'default';

  // A field manager's name is irregular, but whoever writes the operator's status is the operator.
  const reporters = inventory
    .filter(({ ref }) => isReport(ref, operator))
    .flatMap(({ object }) => object.metadata.managedFields ?? [])
    .filter(
      ({ subresource, manager = '' }) =>
        subresource === 'status' && !/^(oc|kubectl|lab|ocp-recovery)(-|$)/.test(manager),
    )
    .map(({ manager }) => manager);
  const isManager = (manager: string) => {
    const known = operators.managing(manager);
    return known ? known.name === operator.name : reporters.includes(manager);
  };
  return {
    operator,
    running,
    inventory,
    isManager,
    announced: await announcedBy(client, operator, ownPods, signal),
    requests: await Requests.of(`system:serviceaccount:${operator.home}:${account}`, auditLog),
  };
}
