import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import {
  createSecureServer,
  type Http2SecureServer,
  type Http2ServerRequest,
  type Http2ServerResponse,
} from 'node:http2';
import type { Server } from 'node:net';
import type { Duplex } from 'node:stream';
import { pods } from '../../core/kube/resources.js';
import type { LabApi } from '../api/lab-api.js';
import { secret, services, type LabService } from '../api/resources.js';
import { decode, servingSecretName } from '../api/values.js';
import { EGRESS_SOCKET } from '../control-plane/api-server.js';
import { LOOPBACK } from '../host/ports.js';
import type { Sandbox } from '../host/sandbox.js';
import { splice } from '../host/splice.js';
import { untilAborted } from './container.js';
import type { ContainerHost } from './isolation/container-host.js';
import { KUBELET_PORT } from './log-server.js';

/** What operators look up in the discovery of OpenShift's aggregated servers, in order to encrypt it. */
const DISCOVERED: Record<string, [string, string][]> = {
  'route.openshift.io/v1': [['routes', 'Route']],
  'oauth.openshift.io/v1': [
    ['oauthaccesstokens', 'OAuthAccessToken'],
    ['oauthauthorizetokens', 'OAuthAuthorizeToken'],
  ],
};

/** An aggregated API server that stores nothing. With only the verb `get`, no controller tries to list its resources. */
function answerDiscovery({ url }: Http2ServerRequest, response: Http2ServerResponse): void {
  const [, groupVersion] = /^\/apis\/([^/?]+\/[^/?]+)\/?(\?|$)/.exec(url) ?? [];
  if (!groupVersion) {
    response.writeHead(404).end();
    return;
  }
  const resources = (DISCOVERED[groupVersion] ?? []).map(([name, kind]) => ({
    name,
    kind,
    singularName: '',
    namespaced: kind === 'Route',
    verbs: ['get'],
  }));
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ apiVersion: 'v1', kind: 'APIResourceList', groupVersion, resources }));
}

interface ServingPair {
  cert: string;
  key: string;
}

function servingCertificate(cluster: LabApi, service: LabService): ServingPair | undefined {
  const name = servingSecretName(service);
  const serving = name ? cluster.get(secret(service.metadata.namespace ?? '', name)) : undefined;
  const [cert, key] = [decode(serving, 'tls.crt'), decode(serving, 'tls.key')];
  return cert && key ? { cert, key } : undefined;
}

async function connectToBackend(
  cluster: LabApi,
  host: ContainerHost,
  { metadata, spec = {} }: LabService,
  port: number,
) {
  const target = spec.ports?.find((each) => each.port === port)?.targetPort;
  const selector = Object.entries(spec.selector ?? {});
  if (target === undefined || selector.length === 0) return undefined;
  for (const pod of cluster.list(pods, metadata.namespace)) {
    const isSelected = selector.every(([key, value]) => pod.metadata.labels?.[key] === value);
    const backend = isSelected && !pod.metadata.deletionTimestamp && (await host.connect(pod, target));
    if (backend) return backend;
  }
  return undefined;
}

/**
 * Where the API server's calls into the cluster end. Those to the nodes go on to the log server, and those to a Service to
 * a real container behind it. Any other Service shows its serving certificate and answers discovery, which is all that an
 * APIService needs to be available. Nothing else is dialled.
 */
export async function serveServiceNetwork(
  cluster: LabApi,
  sandbox: Sandbox,
  logServer: Server,
  host: ContainerHost,
): Promise<void> {
  const servers = new Map<string, Http2SecureServer>();
  // At each change of a Service's endpoints, the API server probes each APIService five times at once. HTTP/2 takes them
  // all on one connection. With a handshake for each, a busy lab would answer too late, and the operator would be blamed.
  const serverWith = (certificate: ServingPair) => {
    const id = certificate.cert + certificate.key;
    const server = servers.get(id) ?? createSecureServer({ ...certificate, allowHTTP1: true }, answerDiscovery);
    servers.set(id, server);
    return server;
  };
  const route = async (url: string, socket: Duplex) => {
    const accept = () => socket.write('HTTP/1.1 200 OK\r\n\r\n');
    if (url === `${LOOPBACK}:${KUBELET_PORT}`) {
      accept();
      logServer.emit('connection', socket);
      return;
    }
    const [address, port] = url.split(':');
    const service = cluster.list(services).find(({ spec }) => spec?.clusterIP === address);
    const backend = service && (await connectToBackend(cluster, host, service, Number(port)));
    if (backend) {
      accept();
      if (socket.destroyed) backend.destroy();
      else splice(socket, backend);
      return;
    }
    const certificate = service && servingCertificate(cluster, service);
    if (!certificate) {
      socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
      return;
    }
    accept();
    serverWith(certificate).emit('connection', socket);
  };
  const proxy = createServer().on('connect', ({ url = '' }: IncomingMessage, socket: Duplex) => {
    socket.on('error', () => socket.destroy());
    // If the Secret holds no certificate, the real server would be down too.
    route(url, socket).catch(() => socket.destroy());
  });
  await once(proxy.listen(sandbox.socketPath(EGRESS_SOCKET)), 'listening');
  void untilAborted(cluster.signal).then(() => proxy.close());
}
