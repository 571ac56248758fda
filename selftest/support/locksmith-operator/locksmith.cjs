#!/usr/bin/env node
// A small operator with four controllers. Each has a bug that only its own failure shows, unless MENDED is set.
const { createHash, randomUUID } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { request } = require('node:https');
const { createInterface } = require('node:readline');
const { json } = require('node:stream/consumers');
const { setTimeout } = require('node:timers/promises');

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, MENDED: isMended } = process.env;
const OWN = '/api/v1/namespaces/openshift-locksmith/configmaps';
const SECRETS = '/api/v1/namespaces/openshift-locksmith/secrets';
const INPUTS = '/api/v1/namespaces/openshift-config/configmaps';
const read = (name) => readFileSync(`${ACCOUNT}/${name}`, 'utf8');

function send(method, path, body) {
  const headers = {
    authorization: `Bearer ${read('token')}`,
    'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
    'user-agent': 'locksmith-operator',
  };
  return new Promise((resolve, reject) =>
    request({ host, port, method, path, headers, ca: read('ca.crt') }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body)),
  );
}

async function api(method, path, body) {
  const reply = await json(await send(method, path, body));
  if (reply.code >= 400 && reply.code !== 404) throw new Error(reply.message);
  return reply.code === 404 ? undefined : reply;
}

async function put(name, data) {
  const existing = await api('GET', `${OWN}/${name}`);
  if (!existing) return api('POST', OWN, { metadata: { name }, data });
  if (JSON.stringify(existing.data) !== JSON.stringify(data))
    return api('PUT', `${OWN}/${name}`, { ...existing, data });
}

/** As client-go does, it takes a first list of any age, and lists again when its watch has expired. */
async function inform(path, cache, changed) {
  for (let query = '?resourceVersion=0'; ; query = '', await setTimeout(100)) {
    const { items, metadata } = await api('GET', path + query);
    cache.clear();
    for (const item of items) cache.set(item.metadata.name, item);
    changed(query ? 'started' : 'relisted');
    for (let version = metadata.resourceVersion; version;) {
      const input = await send('GET', `${path}?watch=true&resourceVersion=${version}`);
      for await (const line of createInterface({ input })) {
        const { type, object } = JSON.parse(line);
        version = object.metadata.resourceVersion;
        if (type === 'ERROR') break;
        if (type === 'DELETED') cache.delete(object.metadata.name);
        else cache.set(object.metadata.name, object);
        changed(object.metadata.name);
      }
    }
  }
}

const [own, inputs] = [new Map(), new Map()];
let tenantChanged = true;
let keyIsNew = false;
let hasDraft = false;

const CONTROLLERS = [
  // It remembers in memory that the fingerprint is due.
  async function key() {
    if (!(await api('GET', `${OWN}/key`))) {
      keyIsNew = true;
      await put('key', { id: randomUUID() });
    }
    const { data } = await api('GET', `${OWN}/key`);
    if (keyIsNew || isMended) await put('fingerprint', { sha256: createHash('sha256').update(data.id).digest('hex') });
    keyIsNew = false;
  },

  // It takes a create that failed for one that was not stored.
  async function ticket() {
    const metadata = { generateName: 'ticket-', labels: { role: 'ticket' } };
    if ((await api('GET', `${OWN}?labelSelector=role=ticket`)).items.length > 0) return;
    await api('POST', OWN, { metadata }).catch((error) =>
      isMended ? Promise.reject(error) : api('POST', OWN, { metadata }),
    );
  },

  // It goes by events, and a new list brings none.
  async function binding() {
    const tenant = tenantChanged && (await api('GET', `${INPUTS}/tenant`));
    if (tenant) await put('binding', { tenant: tenant.metadata.uid });
    tenantChanged = false;
  },

  // It believes its cache, and overwrites what it takes to be missing. After an error it leaves a draft behind.
  async function password() {
    if (isMended && hasDraft && own.has('password')) {
      await api('DELETE', `${SECRETS}/draft`);
      hasDraft = false;
    }
    if (own.has('password') || (isMended && (await api('GET', `${OWN}/password`)))) return;
    const data = { value: randomUUID() };
    try {
      own.set('password', await put('password', data));
    } catch (error) {
      hasDraft = true;
      await api('POST', SECRETS, { metadata: { name: 'draft' }, stringData: data });
      throw error;
    }
  },
];

async function report() {
  const conditions = Object.entries({ Available: 'True', Degraded: 'False', Progressing: 'False' }).map(
    ([type, status]) => ({ type, status, lastTransitionTime: '2026-01-01T00:00:00Z' }),
  );
  const relatedObjects = [{ group: '', resource: 'namespaces', name: 'openshift-locksmith' }];
  await api('PATCH', '/apis/config.openshift.io/v1/clusteroperators/locksmith/status', {
    status: { conditions, relatedObjects },
  });
}

async function main() {
  let [isDirty, started] = [true, 0];
  const changed = (what) => {
    if (what === 'started') started++;
    if (what === 'tenant' || (what === 'relisted' && isMended)) tenantChanged = true;
    isDirty = true;
  };
  void inform(OWN, own, changed);
  void inform(INPUTS, inputs, changed);
  for (; ; await setTimeout(100)) {
    if (started < 2 || !isDirty) continue;
    isDirty = false;
    console.log('Syncing');
    for (const sync of [...CONTROLLERS, report]) await sync().catch(() => (isDirty = true));
  }
}

void main();
