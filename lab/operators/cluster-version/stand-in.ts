import { messageOf } from '../../../helpers/base/errors.js';
import { pause } from '../../../helpers/base/pause.js';
import { configMaps, deployments } from '../../../helpers/kube/resources.js';
import type { ConfigMap } from '../../../helpers/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { CLUSTER_VERSION, COMPONENTS, NETWORK, OPENSHIFT_APISERVER, RELEASE } from '../../api/names.js';
import type { Deployed } from '../../api/names.js';
import { together } from '../../api/loop.js';
import { operatorConfigMaps, operatorDeployment } from '../../payload/stand-in-manifests.js';
import type { Program, ContainerRun } from '../../node/container.js';
import { sameData } from '../../library-go/apply.js';
import { lead } from '../../library-go/leader.js';
import type { FaultName } from '../../options.js';

/** The real one sleeps for 2 to 4 min between passes, and no deletion wakes it. */
const SLEEP = 3000;

async function restoreDeployment(cluster: LabApi, deployed: Deployed): Promise<void> {
  const existing = cluster.get({ resource: deployments, namespace: deployed.namespace, name: deployed.deployment });
  if (!existing) await cluster.create(deployments, operatorDeployment(deployed));
  else if (existing.spec?.replicas !== 1) await cluster.patch(deployments, existing, { spec: { replicas: 1 } });
}

/** One without data is created and then left to whoever fills it. */
async function restoreConfigMap(cluster: LabApi, wanted: ConfigMap): Promise<void> {
  const existing = cluster.get({ resource: configMaps, ...wanted.metadata });
  if (!existing) await cluster.create(configMaps, wanted);
  else if (wanted.data && !sameData(existing, wanted))
    await cluster.replace(configMaps, { ...existing, data: wanted.data });
}

export function clusterVersionOperator(cluster: LabApi, fault: FaultName | undefined): Program {
  const managed = fault === 'operator-stays-scaled-down' ? COMPONENTS : [...COMPONENTS, NETWORK];
  const forgotten = fault === 'operator-config-not-restored' ? `${OPENSHIFT_APISERVER.deployment}-config` : undefined;
  const configs = COMPONENTS.flatMap(operatorConfigMaps).filter(({ metadata }) => metadata.name !== forgotten);
  const passes = async ({ log, signal }: ContainerRun) => {
    for (await pause(SLEEP, signal); !signal.aborted; await pause(SLEEP, signal)) {
      if (!cluster.current) continue;
      log.klog('I', 'sync_worker.go:990', `Running sync for ${RELEASE} in state Reconciling`);
      await together([
        ...managed.map((deployed) => restoreDeployment(cluster, deployed)),
        ...configs.map((wanted) => restoreConfigMap(cluster, wanted)),
      ]).catch((error) => log.klog('E', 'task.go:128', `error running apply: ${messageOf(error)}`));
    }
  };
  return (run) => lead(cluster, CLUSTER_VERSION, run, () => passes(run));
}
