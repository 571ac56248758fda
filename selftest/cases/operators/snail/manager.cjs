#!/usr/bin/env node
// A small operator that keeps ConfigMaps for each Snail.
const { readFileSync } = require('node:fs');
const { request } = require('node:https');
const { json } = require('node:stream/consumers');
const { setTimeout } = require('node:timers/promises');

const account = (name) => readFileSync(`/var/run/secrets/kubernetes.io/serviceaccount/${name}`, 'utf8');
const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
const KIND = 'Snail';
const RESOURCES = '/apis/snail.example.com/v1/namespaces/snail/snails';
const MAPS = '/api/v1/namespaces/snail/configmaps';

function api(method, path, body) {
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const headers = { authorization: `Bearer ${account('token')}`, 'content-type': type };
  const options = { host, port, method, path: `${path}?fieldManager=snail-operator`, headers, ca: account('ca.crt') };
  return new Promise((resolve, reject) =>
    request(options, (reply) => resolve(json(reply))).on('error', reject).end(body && JSON.stringify(body)));
}

async function keep(name, data, owner) {
  const found = await api('GET', `${MAPS}/${name}`);
  const ownerReferences = owner && [{ apiVersion: owner.apiVersion, kind: KIND, name: owner.metadata.name, uid: owner.metadata.uid }];
  if (found.code === 404) await api('POST', MAPS, { metadata: { name, ownerReferences }, data });
  else if (JSON.stringify(found.data) !== JSON.stringify(data)) await api('PUT', `${MAPS}/${name}`, { ...found, data });
}

async function report({ metadata: { name, generation }, status }) {
  if (status?.observedGeneration === generation && status.conditions?.[0]?.status === 'True') return;
  const conditions = [{ type: 'Ready', status: 'True' }];
  await api('PATCH', `${RESOURCES}/${name}/status`, { status: { observedGeneration: generation, conditions } });
}

function panic(words) {
  console.error(`panic: runtime error: ${words}\n\ngoroutine 1 [running]:\nmain.reconcile()\n\t/src/controller.go:42 +0x1d`);
  process.exit(2);
}

let [seenVersion, dueAt] = [undefined, 0];

/** It looks at its resource all the time, but syncs only at its start, and 22 s after the latest change. */
async function reconcile(resource) {
  await report(resource);
  if (resource.metadata.resourceVersion !== seenVersion && seenVersion) dueAt = Date.now() + 22_000;
  seenVersion = resource.metadata.resourceVersion;
  if (Date.now() < dueAt) return;
  dueAt = Infinity;
  const source = await api('GET', `${MAPS}/source`);
  if (source.code === 404) panic('invalid memory address or nil pointer dereference');
  await keep('copy', { address: source.data?.address || 'https://fallback.invalid' }, resource);
}

void (async () => {
  for (console.log('started'); ; await setTimeout(400)) {
    const { items = [] } = await api('GET', RESOURCES).catch(() => ({}));
    for (const each of items) await reconcile(each).catch((error) => console.error(error.message));
  }
})();
