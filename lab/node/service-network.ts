import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import type { LabApi } from '../api/lab-api.js';
import { secret, services } from '../api/resources.js';
import { decode, servingSecretName } from '../api/values.js';
import { EGRESS_SOCKET } from '../control-plane/api-server.js';
import { LOOPBACK } from '../host/ports.js';
import { splice } from '../host/splice.js';
import { untilAborted } from './container.js';

const KEEP_ALIVE = 600_000;

/** What operators look up in the discovery of OpenShift's aggregated servers, in order to encrypt it. */
const DISCOVERED: Record<string, [string, string][]> = {
  'route.openshift.io/v1': [['routes', 'Route']],
  'oauth.openshift.io/v1': [
    ['oauthaccesstokens', 'OAuthAccessToken'],
    ['oauthauthorizetokens', 'OAuthAuthorizeToken'],
  ],
};

/** An aggregated API server that stores nothing. With only the verb `get`, no controller tries to list its resources. */
function answerDiscovery({ url = '' }: IncomingMessage, response: ServerResponse): void {
  const [, groupVersion] = /^\/apis\/([^/?]+\/[^/?]+)\/?(\?|$)/.exec(url) ?? [];
  if (!groupVersion) return void response.writeHead(404).end();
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

function servingCertificate(cluster: LabApi, address: string): { cert: string; key: string } | undefined {
  const service = cluster.list(services).find(({ spec }) => spec?.clusterIP === address);
  const name = service && servingSecretName(service);
  const serving = name ? cluster.get(secret(service.metadata.namespace ?? '', name)) : undefined;
  const [cert, key] = [decode(serving, 'tls.crt'), decode(serving, 'tls.key')];
  return cert && key ? { cert, key } : undefined;
}

/**
 * Where the API server's calls into the cluster end. Those to the nodes go on to the log server. A Service shows its
 * serving certificate and answers discovery, which is all that an APIService needs to be available. Nothing else is dialled.
 */
export async function serveServiceNetwork(cluster: LabApi, folder: string, logPort: number): Promise<void> {
  // The API server probes each APIService five times, twice a minute. New handshakes for those would be most of the lab's work.
  const aggregated = createServer({ keepAliveTimeout: KEEP_ALIVE }, answerDiscovery);
  const proxy = createServer().on('connect', ({ url = '' }: IncomingMessage, socket: Duplex) => {
    socket.on('error', () => socket.destroy());
    const isNode = url === `${LOOPBACK}:${logPort}`;
    const certificate = servingCertificate(cluster, url.replace(/:\d+$/, ''));
    if (!isNode && !certificate) return void socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    if (isNode) return splice(socket, connect(logPort, LOOPBACK));
    try {
      aggregated.emit('connection', new TLSSocket(socket, { isServer: true, ...certificate }));
    } catch {
      // The Secret holds no certificate, so the real server would be down too.
      socket.destroy();
    }
  });
  // By way of a descriptor, because the folder's own path may be too long for a socket.
  const descriptor = openSync(folder, 'r');
  await once(proxy.listen(`/proc/self/fd/${descriptor}/${EGRESS_SOCKET}`), 'listening');
  void untilAborted(cluster.signal).then(() => {
    proxy.close();
    closeSync(descriptor);
  });
}
