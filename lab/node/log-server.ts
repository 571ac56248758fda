import type { ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { LabCredentials } from '../control-plane/credentials.js';
import { LOOPBACK } from '../host/ports.js';
import type { ContainerLog, ContainerLogLine } from './container-log.js';
import type { NodeContainer } from './container.js';

export type FindContainer = (namespace: string, pod: string, container: string) => NodeContainer | undefined;

export const KUBELET_PORT = 10_250;

/** A reader that falls this many bytes behind is cut off. */
const BACKLOG = 16_000_000;

function send(log: ContainerLog, query: URLSearchParams, response: ServerResponse): void {
  const number = (name: string) => Number(query.get(name) ?? Infinity);
  const since = Date.parse(query.get('sinceTime') ?? '') || Date.now() - number('sinceSeconds') * 1000;
  let allowance = number('limitBytes');
  const line = ({ at, stamp, text }: ContainerLogLine) => {
    if (at < since || response.writableEnded) return;
    const bytes = Buffer.from(query.get('timestamps') === 'true' ? `${stamp} ${text}\n` : `${text}\n`);
    response.write(bytes.subarray(0, allowance));
    allowance -= bytes.length;
    if (allowance <= 0) response.end();
    else if (response.writableLength > BACKLOG) response.destroy();
  };
  response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
  for (const past of log.lines.slice(Math.max(0, log.lines.length - number('tailLines')))) line(past);
  if (query.get('follow') === 'true') response.on('close', log.follow({ line, end: () => response.end() }));
  else response.end();
}

function answer(find: FindContainer, url: URL, response: ServerResponse): void {
  const refuse = (status: number, message: string) => void response.writeHead(status).end(message);
  const [, endpoint, namespace = '', pod = '', name = ''] = url.pathname.split('/');
  if (endpoint !== 'containerLogs') return refuse(404, "the lab's nodes serve nothing but container logs");
  const container = find(namespace, pod, name);
  if (url.searchParams.get('previous') === 'true') {
    if (container?.previousLog) return send(container.previousLog, url.searchParams, response);
    return refuse(400, `previous terminated container "${name}" in pod "${pod}" not found`);
  }
  if (container?.log) return send(container.log, url.searchParams, response);
  refuse(400, `container "${name}" in pod "${pod}" is waiting to start: ContainerCreating`);
}

/** The kubelet endpoint behind `pods/log`, for all nodes. It has no port: the service network hands it its connections. */
export function createLogServer({ serving, authority }: LabCredentials, find: FindContainer): Server {
  const tls = { cert: serving.cert, key: serving.key, ca: authority.cert, requestCert: true };
  return createServer(tls, ({ url = '' }, response) => answer(find, new URL(url, `https://${LOOPBACK}`), response));
}
