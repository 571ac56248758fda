#!/usr/bin/env node
// An operator in the style of controller-runtime: a cache that a streamed list fills, one workqueue, and its metrics.
// It is always Degraded, since its operand never answers. It keeps four ConfigMaps:
// - "loaf" is repaired in each sync.
// - "crust" is only ever created.
// - "oven" is repaired at the start and by a timer, which no event hurries.
// - "tray" is repaired by that timer alone.
// After a change of its input "flour" it is throttled for some seconds, and then panics if that is blank.
const { readFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { request } = require('node:https');
const { createInterface } = require('node:readline');
const { json } = require('node:stream/consumers');
const { setTimeout } = require('node:timers/promises');

const account = (name) => readFileSync(`/var/run/secrets/kubernetes.io/serviceaccount/${name}`, 'utf8');
const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
const MAPS = '/api/v1/namespaces/openshift-baker/configmaps';
const [THROTTLE, TIMER] = [8000, 30_000];

function send(method, path, body) {
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const headers = { authorization: `Bearer ${account('token')}`, 'content-type': type, 'user-agent': 'baker-operator' };
  return new Promise((resolve, reject) =>
    request({ host, port, method, path, headers, ca: account('ca.crt') }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body)),
  );
}
const api = async (...args) => json(await send(...args));

const cache = new Map();
const queue = { added: 0, finished: 0, isWaiting: false, tail: Promise.resolve() };
let flour;

async function keep(name, { repairs }) {
  const data = { state: 'baked' };
  const found = cache.get(name);
  if (!found) await api('POST', MAPS, { metadata: { name }, data });
  else if (repairs && found.data?.state !== data.state) await api('PUT', `${MAPS}/${name}`, { ...found, data });
}

async function sync() {
  const kind = cache.get('flour')?.data?.kind;
  if (flour !== undefined && kind !== flour) await setTimeout(THROTTLE);
  flour = kind;
  if (cache.get('flour')?.data?.kind === '')
    console.error('E0101 00:00:00.000000 1 runtime.go:79] Observed a panic: no flour');
  await keep('loaf', { repairs: true });
  await keep('crust', { repairs: false });
  await keep('tray', { repairs: false });
}

function enqueue() {
  if (queue.isWaiting) return;
  queue.isWaiting = true;
  queue.added++;
  queue.tail = queue.tail.then(async () => {
    queue.isWaiting = false;
    await sync();
    queue.finished++;
  });
}

async function start() {
  await keep('oven', { repairs: true });
  for (const name of ['oven', 'tray']) setInterval(() => void keep(name, { repairs: true }), TIMER);
  const lastTransitionTime = '2026-01-01T00:00:00Z';
  const conditions = [
    { type: 'Available', status: 'True', lastTransitionTime },
    { type: 'Degraded', status: 'True', message: 'the shop does not answer', lastTransitionTime },
  ];
  const relatedObjects = [{ group: '', resource: 'namespaces', name: 'openshift-baker' }];
  await api('PATCH', '/apis/config.openshift.io/v1/clusteroperators/baker/status', {
    status: { conditions, relatedObjects },
  });
}

async function main() {
  createServer((_, response) =>
    response.end(
      `workqueue_adds_total{name="baker"} ${queue.added}\nworkqueue_work_duration_seconds_count{name="baker"} ${queue.finished}\n`,
    ),
  ).listen(8080, '127.0.0.1');
  const query = 'watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true';
  let isSynced = false;
  console.log('started');
  for await (const line of createInterface({ input: await send('GET', `${MAPS}?${query}`) })) {
    const { type, object } = JSON.parse(line);
    if (type === 'DELETED') cache.delete(object.metadata.name);
    else if (type !== 'BOOKMARK') cache.set(object.metadata.name, object);
    else if (object.metadata.annotations?.['k8s.io/initial-events-end']) {
      isSynced = true;
      await start();
    }
    if (isSynced) enqueue();
  }
  process.exit(1);
}

void main();
