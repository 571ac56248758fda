import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { scratchFile } from './scratch.js';

export function kubeconfigOf(cluster, user = {}, name = 'test') {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
}

/**
 * A loopback proxy in front of a lab's real API server, for making the way there unreliable.
 * `before(request)` may answer with a status in the server's place. `after(request)` may return 'drop' to lose the reply.
 */
export async function startProxy(lab) {
  const { ca, headers } = await lab.connection.credentials(false);
  const agent = new https.Agent({ keepAlive: true, ca });
  const sockets = new Set();
  const frozen = new WeakSet();

  async function relay(incoming, outgoing) {
    const { method, url, socket } = incoming;
    const body = await buffer(incoming);
    const isWrite = method !== 'GET' && !/accessreviews|dryRun/.test(url);
    const request = {
      method,
      url,
      body,
      isWrite,
      outgoing,
      isDisturbance: isWrite && !/ocp-recovery-journal|\/namespaces$/.test(url),
    };
    const status = await proxy.before(request);
    if (frozen.has(socket) || socket.destroyed) return;
    if (status) return void outgoing.writeHead(status, status === 429 ? { 'retry-after': '1' } : {}).end('try again');

    const upstream = https.request(lab.connection.server + url, {
      method,
      agent,
      headers: { ...incoming.headers, ...headers },
    });
    upstream.on('error', () => frozen.has(socket) || socket.destroy());
    outgoing.on('close', () => outgoing.writableFinished || upstream.destroy());
    const [reply] = await once(upstream.end(body), 'response');
    if ((await proxy.after(request)) === 'drop') return void socket.destroy();
    if (!frozen.has(socket)) outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
    for await (const chunk of reply) if (!frozen.has(socket)) outgoing.write(chunk);
    if (!frozen.has(socket)) outgoing.end();
  }

  const server = http.createServer({ keepAliveTimeout: 600_000, requestTimeout: 0 }, (incoming, outgoing) => {
    relay(incoming, outgoing).catch(() => frozen.has(incoming.socket) || incoming.socket.destroy());
  });
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `http://127.0.0.1:${server.address().port}`;
  const kubeconfig = kubeconfigOf({ server: url });
  const proxy = {
    url,
    flags: ['--kubeconfig', scratchFile('kubeconfig', JSON.stringify(kubeconfig))],
    before: () => undefined,
    after: () => undefined,
    /** Breaks every open connection but that of `spared`. */
    cut(spared) {
      for (const socket of sockets) if (socket !== spared?.outgoing.socket) socket.destroy();
    },
    /** Every open connection but that of `spared` stays open and silent for good, as behind a stuck load balancer. */
    freeze(spared) {
      for (const socket of sockets) if (socket !== spared?.outgoing.socket) frozen.add(socket);
    },
    close() {
      server.close();
      proxy.cut();
      agent.destroy();
    },
  };
  return proxy;
}
