import { deployments } from '../../../core/kube/resources.js';
import type { Condition, Deployment } from '../../../core/kube/types.js';
import { imageOf } from '../../api/names.js';
import { condition } from '../../api/values.js';
import { clusterOperatorController } from '../../library-go/cluster-operator.js';
import type { Controller, SyncContext } from '../../library-go/controller.js';
import { ENCRYPTION_CONFIG, encryptionController } from '../../library-go/encryption.js';
import { logLevelController } from '../../library-go/log-level.js';
import { accountManifest, componentManifests } from '../../library-go/manifests.js';
import { operatorProgram } from '../../library-go/operator.js';
import { pruneController } from '../../library-go/pruning.js';
import { optionalSecret, requiredConfigMap, revisionController } from '../../library-go/revisions.js';
import type { StandIn } from '../../library-go/stand-in.js';
import { applyPlaceholder } from '../../library-go/static-pod.js';
import { OPENSHIFT_APISERVER } from './component.js';

const { name: NAME, operandNamespace: OPERAND } = OPENSHIFT_APISERVER;
const SERVER = { resource: deployments, namespace: OPERAND, name: 'apiserver' };
const SUBJECT = `${SERVER.name}.${OPERAND}`;

/** The generation of the operator's resource goes into the pods, so that any change of its spec replaces them. */
export const GENERATION = 'operator.openshift.io/dep-desired.generation';

function manifest(revision: string, generation: string, replicas: number): Deployment {
  const matchLabels = { app: `${NAME}-a`, apiserver: 'true' };
  const labels = { ...matchLabels, revision };
  const containers = [NAME, `${NAME}-check-endpoints`].map((name) => ({ name, image: imageOf(name) }));
  return {
    metadata: { namespace: OPERAND, name: SERVER.name, labels: { ...labels, app: NAME } },
    spec: {
      replicas,
      revisionHistoryLimit: 2,
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
      selector: { matchLabels },
      template: {
        metadata: { labels, annotations: { [GENERATION]: generation } },
        spec: { serviceAccountName: `${NAME}-sa`, containers },
      },
    },
  };
}

async function applyDeployment(
  { cluster, status, events }: SyncContext,
  generation: string,
  replicas: number,
): Promise<Deployment> {
  const revision = String(status.latestRevision);
  const wanted = manifest(revision, generation, replicas);
  const existing = cluster.get(SERVER);
  const { labels, annotations } = existing?.spec?.template.metadata ?? {};
  const isCurrent = labels?.revision === revision && annotations?.[GENERATION] === generation;
  if (isCurrent && existing?.spec?.replicas === replicas) return existing;
  const applied = await (existing ? cluster.patch(deployments, existing, wanted) : cluster.create(deployments, wanted));
  const [verb, why] = existing ? ['Updated', 'it changed'] : ['Created', 'it was missing'];
  events.record(`Deployment${verb}`, `${verb} Deployment.apps/${SERVER.name} -n ${OPERAND} because ${why}`);
  return applied;
}

/** Degraded while a pod is being replaced, and on a single node unavailable too, as on a real cluster. */
function conditionsOf({ metadata, status = {} }: Deployment, replicas: number): Condition[] {
  const { availableReplicas: available = 0, updatedReplicas: updated = 0, observedGeneration } = status;
  const rolling = observedGeneration !== metadata.generation || updated < replicas || available < replicas;
  const of = (type: string, bad: boolean, reason: string, message: string) =>
    bad
      ? condition(`APIServerDeployment${type}`, type !== 'Available', reason, message)
      : condition(`APIServerDeployment${type}`, type === 'Available', 'AsExpected');
  const missing = `${Math.max(1, replicas - available)} of ${replicas} requested instances are unavailable for ${SUBJECT}`;
  const progress = `deployment/${SUBJECT}: ${updated}/${replicas} pods have been updated to the latest generation`;
  return [
    of('Available', available === 0, 'NoPod', `no ${SUBJECT} pods available on any node.`),
    // A real pod lingers while it stops, so one is missing all through a rollout.
    of('Degraded', available < replicas || updated < replicas, 'UnavailablePod', missing),
    of('Progressing', rolling, 'PodsUpdating', progress),
  ];
}

function workloadController(replicas: number): Controller {
  return {
    name: 'APIServerWorkload',
    async sync(context) {
      await applyPlaceholder(context, 'audit', 'policy.yaml');
      if (context.status.latestRevision === 0) return;
      const observedGeneration = context.status.generation;
      // The real operator, too, reports a generation before its Deployment follows.
      await context.status.update({ observedGeneration });
      const deployment = await applyDeployment(context, String(observedGeneration), replicas);
      await context.status.setConditions(...conditionsOf(deployment, replicas));
    },
  };
}

function controllers(nodes: string[]): Controller[] {
  return [
    workloadController(nodes.length),
    revisionController([requiredConfigMap('audit'), optionalSecret(ENCRYPTION_CONFIG)]),
    encryptionController({ resources: [{ Group: 'route.openshift.io', Resource: 'routes' }], replicas: nodes.length }),
    pruneController(),
    logLevelController(),
    // The real operator hides a missing pod for 30 min, except on a single node.
    clusterOperatorController(nodes.length > 1 ? { APIServerDeploymentDegraded: 300_000 } : {}),
  ];
}

/** The real operator has such a policy in its releases after 4.20. Nothing in the lab enforces it. */
const DEFAULT_DENY = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata: { namespace: OPENSHIFT_APISERVER.namespace, name: 'default-deny' },
  spec: { podSelector: {}, policyTypes: ['Ingress', 'Egress'] },
};

export const openShiftApiServerStandIn: StandIn = {
  deployed: OPENSHIFT_APISERVER,
  component: OPENSHIFT_APISERVER,
  manifests: [...componentManifests(OPENSHIFT_APISERVER), DEFAULT_DENY],
  operandObjects: [accountManifest(OPERAND, `${NAME}-sa`)],
  program: (setup) => operatorProgram(OPENSHIFT_APISERVER, setup, () => controllers(setup.nodes)),
};
