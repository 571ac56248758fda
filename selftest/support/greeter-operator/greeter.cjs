#!/usr/bin/env node
// A small operator. It keeps ConfigMap "greeting", from its config and from an input that another operator would supply.
const { accessSync, constants, readFileSync } = require('node:fs');
const { request } = require('node:https');
const { hostname, networkInterfaces } = require('node:os');
const { json } = require('node:stream/consumers');
const { setTimeout } = require('node:timers/promises');

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const namespace = process.argv[3].replace('--namespace=', '');
const read = (path) => readFileSync(path, 'utf8');

function api(method, path, body) {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const headers = {
    authorization: `Bearer ${read(`${ACCOUNT}/token`)}`,
    'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
    'user-agent': 'greeter-operator',
  };
  return new Promise((resolve, reject) => {
    const options = { host, port, method, path, headers, ca: read(`${ACCOUNT}/ca.crt`) };
    request(options, (response) => resolve(json(response)))
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

function isWritable(path) {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

async function describeSelf() {
  return {
    args: process.argv.slice(2),
    variables: Object.keys(process.env).sort(),
    version: process.env.VERSION,
    user: process.getuid(),
    capabilities: /CapEff:\s*(\w+)/.exec(read('/proc/self/status'))[1],
    hostname: hostname(),
    interfaces: Object.keys(networkInterfaces()),
    writable: ['/usr/bin', '/usr/lib', '/var/run/configmaps/config', '/scratch', '/tmp'].filter(isWritable),
    note: read('/scratch/note'),
    certificate: read('/var/run/secrets/serving-cert/tls.crt').split('\n')[0],
    secrets: (await api('GET', `/api/v1/namespaces/${namespace}/secrets`)).reason,
  };
}

let reported;
async function report(available, message) {
  if (message === reported) return;
  const lastTransitionTime = new Date().toISOString().replace(/\.\d+/, '');
  const conditions = Object.entries({ Available: available, Degraded: false, Progressing: false }).map(
    ([type, holds]) => ({ type, status: holds ? 'True' : 'False', message, lastTransitionTime }),
  );
  const relatedObjects = [{ group: '', resource: 'namespaces', name: namespace }];
  await api('PATCH', '/apis/config.openshift.io/v1/clusteroperators/greeter/status', {
    status: { conditions, relatedObjects },
  });
  reported = message;
}

async function sync() {
  const audience = await api('GET', '/api/v1/namespaces/openshift-config/configmaps/audience');
  if (!audience.data) return report(false, audience.message);
  const data = { text: `${read('/var/run/configmaps/config/greeting')}, ${audience.data.name}` };
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  const existing = await api('GET', `${path}/greeting`);
  if (!existing.metadata.name) await api('POST', path, { metadata: { name: 'greeting' }, data });
  else if (existing.data?.text !== data.text) await api('PATCH', `${path}/greeting`, { data });
  return report(true, 'All is well');
}

async function main() {
  console.log(JSON.stringify(await describeSelf()));
  for (; ; await setTimeout(300)) await sync().catch((error) => console.error(error.message));
}

void main();
