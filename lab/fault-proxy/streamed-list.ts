import { buffer } from 'node:stream/consumers';
import { JSONParse, JSONStringify } from 'json-with-bigint';
import { queryOf } from '../../core/gateway/request.js';
import type { KubeObject } from '../../core/kube/types.js';
import { acceptingJson } from './protobuf.js';
import type { ProxiedRequest, Upstream } from './proxy.js';

interface List extends KubeObject {
  items: KubeObject[];
}

export const isStreamedList = (query: URLSearchParams) => query.get('sendInitialEvents') === 'true';

/**
 * Answers a watch that asks for the present state first, as informers do since client-go 0.35. The lab's own server cannot,
 * because conda-forge's etcd is too old. Left to fall back to a plain list, the operator could get a stale one, which it
 * never does on a cluster. So this sends a fresh list as events, then the bookmark that ends them, and then the watch.
 */
export async function sendStreamedList(exchange: ProxiedRequest): Promise<Upstream> {
  const { request } = exchange;
  const [path = ''] = request.url.split('?');
  const accept = acceptingJson(request.headers.accept);
  const watching = queryOf(request);
  for (const name of ['sendInitialEvents', 'resourceVersionMatch', 'resourceVersion']) watching.delete(name);
  const selectors = new URLSearchParams([...watching].filter(([name]) => name.endsWith('Selector')));

  const listed = await exchange.send(`${path}?${selectors.toString()}`, {
    accept: accept.replaceAll('as=PartialObjectMetadata;', 'as=PartialObjectMetadataList;'),
  });
  if (listed.status !== 200) return listed;
  const list = JSONParse((await buffer(listed.body)).toString()) as List;
  const { resourceVersion = '' } = list.metadata;
  const type = { apiVersion: list.apiVersion, kind: list.kind?.replace(/List$/, '') };
  const end = { ...type, metadata: { resourceVersion, annotations: { 'k8s.io/initial-events-end': 'true' } } };
  const events = [
    ...list.items.map((item) => ({ type: 'ADDED', object: { ...type, ...item } })),
    { type: 'BOOKMARK', object: end },
  ];

  watching.set('resourceVersion', resourceVersion);
  const reply = await exchange.send(`${path}?${watching.toString()}`, { accept });
  if (reply.status === 200) reply.body.unshift(events.map((event) => `${JSONStringify(event)}\n`).join(''));
  return reply;
}
