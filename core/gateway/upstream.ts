import type { IncomingMessage } from 'node:http';
import type { Transport } from '../kube/transport.js';
import type { ApiRequest } from './request.js';

/** Nothing else of a client's reaches the server: no credential, no impersonation and no compression. */
const FORWARDED = /^(connection|upgrade|origin|x-stream-protocol-version|sec-websocket-.*)$/;

/** Sends a client's request on, with the user's credentials. The reply is JSON, so that we can tell what it gives away. */
export function forward(transport: Transport, request: ApiRequest, signal: AbortSignal): Promise<IncomingMessage> {
  const { method, url, headers, body } = request;
  const isUpgrade = headers.upgrade !== undefined;
  const accepted = headers.accept?.split(',').filter((type) => !/vnd\.kubernetes\.protobuf|cbor|yaml/.test(type));
  const passed = Object.entries(headers).filter(([name]) => isUpgrade && FORWARDED.test(name));
  return transport.send({
    method,
    path: url,
    body: body.length > 0 ? body : undefined,
    contentType: headers['content-type'],
    accept: accepted?.join() || undefined,
    headers: Object.fromEntries(passed) as Record<string, string>,
    stream: isUpgrade,
    signal,
  });
}
