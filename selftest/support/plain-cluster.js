import { join } from 'node:path';
import { Client } from '../../dist/core/kube/client.js';
import { configMaps, nodes, pods, secrets } from '../../dist/core/kube/resources.js';
import { LabApi, TIMINGS } from '../../dist/lab/api/lab-api.js';
import { locateBinaries } from '../../dist/lab/binaries/locate.js';
import { startBareControlPlane } from '../../dist/lab/control-plane/bare.js';
import { ControllerManager } from '../../dist/lab/control-plane/controller-manager.js';
import { ADMIN, connectionFor, kubeconfigFor } from '../../dist/lab/control-plane/credentials.js';
import { Sandbox } from '../../dist/lab/host/sandbox.js';
import { idle } from '../../dist/lab/node/container.js';
import { Kubelet } from '../../dist/lab/node/kubelet.js';
import { createLogServer } from '../../dist/lab/node/log-server.js';
import { serveServiceNetwork } from '../../dist/lab/node/service-network.js';
import { nodeManifest } from '../../dist/lab/seed.js';
import { scratch, scratchFile } from './scratch.js';
import { readAuditLog } from './test-lab.js';

const NODE = 'master-0';

/** The lab's control plane and one node, with nothing of OpenShift or of a lab in it. It is shaped like a `testLab`. */
export async function plainCluster(programs) {
  const sandbox = new Sandbox();
  const binaries = await locateBinaries();
  const auditLog = join(scratch(), 'audit.log');
  const plane = await startBareControlPlane(sandbox, binaries, { auditLog });
  const { apiServer, credentials } = plane;
  const client = new Client(connectionFor(apiServer.url, credentials, ADMIN), { timeout: 20_000, retryFor: 60_000 });
  const binary = binaries['kube-controller-manager'];
  await new ControllerManager(sandbox, { binary, plane, client, died: () => undefined }).start();
  await client.create(nodes, nodeManifest(NODE));

  const api = new LabApi(client, sandbox.signal, TIMINGS.quick);
  await Promise.all([pods, configMaps, secrets, nodes].map((kind) => api.watch(kind)));
  const kubelet = new Kubelet(api, [NODE]);
  await serveServiceNetwork(
    api,
    sandbox,
    createLogServer(credentials, (...names) => kubelet.container(...names)),
  );
  void kubelet.run({
    programFor: ({ metadata }, { name }) => programs[`${metadata.namespace}/${name}`] ?? idle(name),
    release: () => undefined,
  });
  return {
    client,
    name: new URL(apiServer.url).host,
    flags: ['--kubeconfig', scratchFile('kubeconfig', kubeconfigFor(apiServer.url, credentials, ADMIN))],
    audit: () => readAuditLog(auditLog),
    async stop() {
      await sandbox.close();
      client.close();
    },
  };
}
