import { deployments } from '../../../helpers/kube/resources.js';
import type { Condition, Deployment } from '../../../helpers/kube/types.js';
import { imageOf, OPENSHIFT_APISERVER } from '../../api/names.js';
import { condition } from '../../api/values.js';
import type { Program } from '../../node/container.js';
import { clusterOperatorController } from '../../library-go/cluster-operator.js';
import { ENCRYPTION_CONFIG, encryptionController, stallUnderDebug } from '../../library-go/encryption.js';
import { logLevelController } from '../../library-go/log-level.js';
import type { SyncContext, Controller } from '../../library-go/operator.js';
import { pruneController } from '../../library-go/pruning.js';
import { optionalSecret, requiredConfigMap, revisionController } from '../../library-go/revisions.js';
import { applyPlaceholder } from '../../library-go/static-pod.js';
import type { LabSettings } from '../../settings.js';

const { name: NAME, operandNamespace: OPERAND } = OPENSHIFT_APISERVER;
const SERVER = { resource: deployments, namespace: OPERAND, name: 'apiserver' };
const SUBJECT = `${SERVER.name}.${OPERAND}`;

function manifest(revision: string, replicas: number): Deployment {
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
      template: { metadata: { labels }, spec: { serviceAccountName: `${NAME}-sa`, containers } },
    },
  };
}

async function applyDeployment({ cluster, status, events }: SyncContext, replicas: number): Promise<Deployment> {
  const revision = String(status.latestRevision);
  const wanted = manifest(revision, replicas);
  const existing = cluster.get(SERVER);
  if (existing?.metadata.labels?.revision === revision && existing.spec?.replicas === replicas) return existing;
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
  const missing = `${replicas - available} of ${replicas} requested instances are unavailable for ${SUBJECT}`;
  const progress = `deployment/${SUBJECT}: ${updated}/${replicas} pods have been updated to the latest generation`;
  return [
    of('Available', available === 0, 'NoPod', `no ${SUBJECT} pods available on any node.`),
    of('Degraded', available < replicas, 'UnavailablePod', missing),
    of('Progressing', rolling, 'PodsUpdating', progress),
  ];
}

function workloadController(replicas: number): Controller {
  return {
    name: 'APIServerWorkload',
    async sync(context) {
      await applyPlaceholder(context, 'audit', 'policy.yaml');
      if (context.status.latestRevision === 0) return;
      await context.status.setConditions(...conditionsOf(await applyDeployment(context, replicas), replicas));
    },
  };
}

export function openShiftApiServerControllers({ fault, nodes }: LabSettings): Controller[] {
  const stalled = fault === 'encryption-debug-stall-openshift' ? stallUnderDebug() : undefined;
  return [
    workloadController(nodes.length),
    revisionController([requiredConfigMap('audit'), optionalSecret(ENCRYPTION_CONFIG)], { stalled }),
    encryptionController({ resources: [{ Group: 'route.openshift.io', Resource: 'routes' }], replicas: nodes.length }),
    pruneController(),
    logLevelController(),
    clusterOperatorController(),
  ];
}

/** Only the first pod works. Later ones die before they can touch the Lease or the ClusterOperator. */
export function unauthorizedAfterFirstPod(program: Program): Program {
  let first: string | undefined;
  return (run) => {
    first ??= run.pod.metadata.uid;
    if (run.pod.metadata.uid === first) return program(run);
    run.log.klog('F', 'cmd.go:182', 'unable to load configmap based request-header-client-ca-file: Unauthorized');
    return Promise.reject(new Error(''));
  };
}
