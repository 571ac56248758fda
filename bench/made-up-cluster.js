// The objects of a healthy cluster of 33 operators, with fields and sizes as in a real one.
import { createHash } from 'node:crypto';

export const OPERATORS = Array.from({ length: 33 }, (_, n) => `part${n}`);
export const homeOf = (operator) => `openshift-${operator}-operator`;
export const operandOf = (operator) => `openshift-${operator}`;

const CREATED = '2025-03-01T12:00:00Z';
const hash = (text, encoding = 'hex') => createHash('sha512').update(text).digest(encoding).slice(0, 64);
const many = (amount, make) => Array.from({ length: amount }, (_, n) => make(n));
const conditions = (statuses) =>
  Object.entries(statuses).map(([type, status]) => ({
    lastTransitionTime: CREATED,
    reason: 'AsExpected',
    status,
    type,
  }));

function object(apiVersion, kind, namespace, name, content) {
  const fieldsV1 = Object.fromEntries(many(10, (n) => [`f:field${n}`, { '.': {}, 'f:name': {} }]));
  const metadata = {
    creationTimestamp: CREATED,
    labels: { app: name },
    managedFields: [
      { apiVersion, fieldsType: 'FieldsV1', fieldsV1, manager: 'operator', operation: 'Update', time: CREATED },
    ],
    name,
    ...(namespace && { namespace }),
    resourceVersion: '1',
    uid: hash(`${kind} ${namespace} ${name}`).slice(0, 32),
  };
  return { apiVersion, kind, metadata, ...content };
}

export function clusterOperator(name) {
  const relatedObjects = [homeOf(name), operandOf(name)].map((each) => ({
    group: '',
    name: each,
    resource: 'namespaces',
  }));
  const status = {
    conditions: conditions({ Available: 'True', Degraded: 'False', Progressing: 'False' }),
    relatedObjects,
  };
  return object('config.openshift.io/v1', 'ClusterOperator', undefined, name, { spec: {}, status });
}

function podSpec(name) {
  const container = {
    args: many(8, (n) => `--option-${n}=${name}`),
    env: many(12, (n) => ({ name: `SETTING_${n}`, value: hash(`${name} ${n}`) })),
    image: `example.test/release@sha256:${hash(name)}`,
    name: 'main',
    volumeMounts: many(6, (n) => ({ mountPath: `/var/run/volume-${n}`, name: `volume-${n}` })),
  };
  return { containers: [container], volumes: many(6, (n) => ({ emptyDir: {}, name: `volume-${n}` })) };
}

export function deployment(namespace, name) {
  const template = { metadata: { labels: { app: name } }, spec: podSpec(name) };
  return object('apps/v1', 'Deployment', namespace, name, {
    spec: { replicas: 1, selector: { matchLabels: { app: name } }, template },
    status: { conditions: conditions({ Available: 'True', Progressing: 'True' }) },
  });
}

export function pod(namespace, name) {
  const state = { running: { startedAt: CREATED } };
  const containerStatuses = [
    { image: hash(name), imageID: hash(name), name: 'main', ready: true, restartCount: 1, state },
  ];
  const status = {
    conditions: conditions({ Initialized: 'True', Ready: 'True' }),
    containerStatuses,
    phase: 'Running',
  };
  return object('v1', 'Pod', namespace, name, { spec: podSpec(name), status });
}

export function configMap(namespace, name) {
  const bundle = many(100, (n) => hash(`${namespace} ${name} ${n}`, 'base64')).join('\n');
  return object('v1', 'ConfigMap', namespace, name, {
    data: { 'bundle.crt': bundle, 'config.yaml': `name: ${name}\n` },
  });
}

export function secret(namespace, name) {
  const data = {
    'tls.crt': btoa(many(30, (n) => hash(`${namespace} ${name} ${n}`)).join('\n')),
    'tls.key': btoa(hash(namespace + name)),
  };
  return object('v1', 'Secret', namespace, name, { data, type: 'Opaque' });
}

/** One in ten tells of an update. */
export function event(namespace, name) {
  const isUpdate = name.endsWith('0');
  return object('v1', 'Event', namespace, name, {
    count: 1,
    firstTimestamp: CREATED,
    involvedObject: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'operator', namespace },
    lastTimestamp: CREATED,
    message: `${isUpdate ? 'Updated' : 'Created'} ConfigMap/${name} -n ${namespace} because it was missing or had changed`,
    reason: isUpdate ? 'ConfigMapUpdated' : 'ConfigMapCreated',
    source: { component: 'operator' },
    type: 'Normal',
  });
}

/** One line in fifty announces an Event. */
export function logLines(namespace, amount) {
  return many(amount, (n) => {
    const time = new Date(Date.parse(CREATED) + n * 1000).toISOString();
    const text =
      n % 50 === 0
        ? `Event(v1.ObjectReference{Kind:"Deployment", Namespace:"${namespace}"}): type: 'Normal' reason: 'SecretUpdated' Updated Secret/secret${n} -n ${namespace} because it changed`
        : `Waited for 1.${n}s due to client-side throttling, request: GET:/api/v1/namespaces/${namespace}/configmaps/${hash(`${n}`).slice(0, 16)}`;
    return `${time} I0301 ${time.slice(11, 23)}000       1 request.go:697] ${text}\n`;
  }).join('');
}

/** A namespace's objects by plural, `amount` in all, in the proportions of a real cluster. */
export function objectsIn(namespace, amount) {
  const share = (part, make, name) =>
    many(Math.max(1, Math.round(amount * part)), (n) => make(namespace, `${name}${n}`));
  return {
    events: share(0.8, event, 'event'),
    configmaps: share(0.08, configMap, 'config'),
    secrets: share(0.08, secret, 'secret'),
    pods: share(0.04, pod, 'pod'),
  };
}
