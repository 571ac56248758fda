import { pause } from '../helpers/base/pause.js';
import { configMaps, deployments, leases, pods } from '../helpers/kube/resources.js';
import type { LabSettings } from './settings.js';
import type { LabApi } from './api/lab-api.js';
import { COMPONENTS, KUBE_APISERVER, type Component } from './api/names.js';
import { clusterOperators } from './api/resources.js';
import { isTrue } from './api/values.js';

/** In milliseconds. A real operator often cuts one more revision some seconds after all looks done. */
const STAND_INS = { calm: 200, limit: 120_000 };
const REAL = { calm: 20_000, limit: 1_200_000 };
const REPORT_EVERY = 15_000;

function unsettledOperator(cluster: LabApi, { name, config, operandNamespace }: Component): string | undefined {
  const status = cluster.get({ resource: config, name: 'cluster' })?.status ?? {};
  const { latestAvailableRevision: latest = 0, nodeStatuses = [], conditions = [] } = status;
  const trouble = conditions.filter((one) => one.status === 'True' && /(Degraded|Progressing)$/.test(one.type));
  if (trouble.length > 0) return trouble.map(({ type, message }) => `${name} ${type}: ${message}`).join('; ');
  if (latest === 0) return `${name} has no revision yet`;
  if (nodeStatuses.some((node) => node.currentRevision !== latest)) return `${name} is rolling out revision ${latest}`;
  const next = cluster.get({
    resource: configMaps,
    namespace: operandNamespace,
    name: `revision-status-${latest + 1}`,
  });
  if (next) return `${name} is building revision ${latest + 1}`;
  const summary = cluster.get({ resource: clusterOperators, name });
  const healthy = isTrue(summary, 'Available') && !isTrue(summary, 'Progressing') && !isTrue(summary, 'Degraded');
  return healthy ? undefined : `ClusterOperator ${name} is not healthy yet`;
}

function unsettledDeployment(cluster: LabApi): string | undefined {
  const late = cluster.list(deployments).find(({ spec, status }) => status?.availableReplicas !== spec?.replicas);
  return late && `Deployment ${late.metadata.name} is not available yet`;
}

function missingCrashLoop(cluster: LabApi): string | undefined {
  const shows = cluster
    .list(pods, KUBE_APISERVER.operandNamespace)
    .flatMap((pod) => pod.status?.containerStatuses ?? [])
    .some(({ restartCount, state }) => restartCount >= 3 && state?.waiting !== undefined);
  return shows ? undefined : 'kube-apiserver is still starting';
}

function unsettled(cluster: LabApi, { fault }: LabSettings): string | undefined {
  const operators = COMPONENTS.map((component) =>
    component === KUBE_APISERVER && fault === 'empty-signing-key'
      ? missingCrashLoop(cluster)
      : unsettledOperator(cluster, component),
  );
  return unsettledDeployment(cluster) ?? operators.find(Boolean);
}

/** Resolves once every operator has rolled out its latest revision, and its operand has been left alone for a while. */
export async function untilSettled(
  cluster: LabApi,
  settings: LabSettings,
  progress: (line: string) => void,
): Promise<void> {
  const real = COMPONENTS.filter(({ name }) => name in settings.operators);
  const { calm, limit } = real.length > 0 ? REAL : STAND_INS;
  const began = Date.now();
  let [stirred, reported] = [began, began];
  const done = new AbortController();
  cluster.subscribe((resource, { metadata }) => {
    if (resource !== leases && real.some((one) => one.operandNamespace === metadata.namespace)) stirred = Date.now();
  }, done.signal);
  try {
    for (; ; await pause(50, cluster.signal)) {
      cluster.signal.throwIfAborted();
      const reason = unsettled(cluster, settings);
      const now = Date.now();
      if (reason) stirred = now;
      else if (now - stirred >= calm) return;
      const why = reason ?? 'an operator may have more to do';
      if (now - began > limit) throw new Error(`The lab did not settle within ${limit / 60_000} minutes: ${why}`);
      if (now - reported < REPORT_EVERY) continue;
      reported = now;
      progress(`Waiting: ${why.replaceAll(/\s+/g, ' ').slice(0, 200)}`);
    }
  } finally {
    done.abort();
  }
}
