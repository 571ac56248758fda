#!/usr/bin/env node
// A small operator in an OLM bundle. It keeps a ConfigMap for each Notice, and its webhook refuses a Notice with no text.
const { existsSync, readFileSync } = require('node:fs');
const { createServer, request } = require('node:https');
const { json } = require('node:stream/consumers');
const { setTimeout } = require('node:timers/promises');

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const CERTIFICATES = '/tmp/k8s-webhook-server/serving-certs';
const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, WATCH_NAMESPACE: namespace } = process.env;
const read = (path) => readFileSync(path, 'utf8');

function api(method, path, body) {
  const headers = { authorization: `Bearer ${read(`${ACCOUNT}/token`)}`, 'content-type': 'application/json' };
  return new Promise((resolve, reject) => {
    request({ host, port, method, path, headers, ca: read(`${ACCOUNT}/ca.crt`) }, (reply) => resolve(json(reply)))
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

const ANSWERS = {
  AdmissionReview: ({ object }) => ({ allowed: Boolean(object.spec?.text), status: { message: 'it says nothing' } }),
  ConversionReview: ({ objects, desiredAPIVersion }) => ({
    result: { status: 'Success' },
    convertedObjects: objects.map((each) => ({ ...each, apiVersion: desiredAPIVersion, converted: true })),
  }),
};

async function review(incoming, reply) {
  const { apiVersion, kind, request: asked } = await json(incoming);
  reply.setHeader('content-type', 'application/json');
  reply.end(JSON.stringify({ apiVersion, kind, response: { uid: asked.uid, ...ANSWERS[kind](asked) } }));
}

async function sync() {
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  const notices = `/apis/herald.example.com/v1/namespaces/${namespace}/notices`;
  for (const notice of (await api('GET', notices)).items) {
    const { metadata, spec } = notice;
    const conditions = [{ type: 'Ready', status: spec.password ? 'False' : 'True' }];
    if (!notice.status) await api('PUT', `${notices}/${metadata.name}`, { ...notice, status: { conditions } });
    const existing = await api('GET', `${path}/${metadata.name}`);
    if (existing.code === 404) await api('POST', path, { metadata: { name: metadata.name }, data: spec });
  }
}

async function main() {
  const certificate = { cert: read(`${CERTIFICATES}/tls.crt`), key: read(`${CERTIFICATES}/tls.key`) };
  createServer(certificate, (incoming, reply) => void review(incoming, reply)).listen(9443);
  const routes = await api('GET', '/apis/route.openshift.io/v1/routes');
  const hasTrustFolder = existsSync('/etc/pki/ca-trust/extracted/pem');
  console.log(JSON.stringify({ calledAs: process.argv[1], routes: routes.kind, hasTrustFolder }));
  for (; ; await setTimeout(300)) await sync().catch((error) => console.error(error.message));
}

void main();
