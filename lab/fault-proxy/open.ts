import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { messageOf } from '../../core/base/errors.js';
import type { FaultProxyCommand } from '../../core/engine/fault-protocol.js';
import type { Scraper } from './metrics.js';
import type { ProxySetup } from './proxy.js';
import type { Footprint } from './writes.js';
import type { Pod } from '../../core/kube/types.js';
import { LabApi } from '../api/lab-api.js';
import { Sandbox } from '../host/sandbox.js';
import { untilAborted } from '../node/container.js';
import { ContainerHost } from '../node/isolation/container-host.js';
import { Kubelet } from '../node/kubelet.js';
import { forgetStaticPods } from '../node/manifest-folders.js';
import type { Checkout } from '../payload/checkout.js';
import { FaultProxy } from './fault-proxy.js';

/** In the sandbox, which other users cannot enter. */
export const FAULT_PROXY_SOCKET = 'proxies.sock';

/** By the operator's name. */
export type Footprints = Map<string, Map<string, Footprint>>;

interface FaultProxiesSetup {
  cluster: LabApi;
  sandbox: Sandbox;
  host: ContainerHost;
  kubelet: Kubelet;
  proxy: ProxySetup;
  scraper: Scraper;
  checkouts: Checkout[];
  /** The footprints from the lab that this one is a copy of. */
  footprints: Footprints | undefined;
}

/** Puts a fault proxy before each operator that runs from a checkout, and takes scenarios' commands for them. */
export async function openFaultProxies(setup: FaultProxiesSetup): Promise<Map<string, FaultProxy>> {
  const { cluster, sandbox, host, kubelet, proxy, scraper } = setup;
  const faultProxies = new Map<string, FaultProxy>();
  for (const {
    name,
    image,
    folder,
    deployment: { metadata },
  } of setup.checkouts) {
    const isOwn = (pod: Pod) =>
      pod.metadata.namespace === metadata.namespace &&
      pod.metadata.ownerReferences?.[0]?.name === `${metadata.name}-${pod.metadata.labels?.['pod-template-hash']}`;
    const faultProxy = new FaultProxy(
      {
        cluster,
        proxy,
        scraper,
        checkout: folder,
        containers: () => host.controllersOf(image),
        interrupt: (meanwhile) => host.interrupt(isOwn, meanwhile),
        setInstalling: (isInstalling) => (kubelet.installing = isInstalling),
        forgetStaticPods: (namespaces) => forgetStaticPods(kubelet, host, namespaces),
      },
      metadata.namespace,
      setup.footprints?.get(name),
    );
    host.intercept(isOwn, (socket) => faultProxy.accept(socket));
    faultProxies.set(name, faultProxy);
  }

  async function obey(request: IncomingMessage, signal: AbortSignal): Promise<string> {
    const { operator, command } = (await json(request)) as { operator: string; command: FaultProxyCommand };
    return JSON.stringify(await faultProxies.get(operator)?.obey(command, signal));
  }
  const server = createServer((request, response) => {
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    obey(request, AbortSignal.any([gone.signal, cluster.signal])).then(
      (report) => response.end(report),
      (error: unknown) => response.writeHead(500).end(messageOf(error)),
    );
  });
  await once(server.listen(sandbox.socketPath(FAULT_PROXY_SOCKET)), 'listening');
  void untilAborted(cluster.signal).then(() => server.close());
  return faultProxies;
}
