import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { healingOf } from '../../core/checks/healed.js';
import { driftedFields } from '../../core/engine/drift.js';
import { newKeyPair } from '../support/key-pair.js';
import { judge, KCM, MINUTE, SECOND, seen, tick } from '../support/history.js';

/** Every leaf, as the server would list it for whoever created the object. */
function fieldsOf(value) {
  if (Array.isArray(value))
    return value[0]?.name
      ? Object.fromEntries(value.map((item) => [`k:{"name":"${item.name}"}`, { '.': {}, ...fieldsOf(item) }]))
      : {};
  return typeof value === 'object'
    ? Object.fromEntries(Object.entries(value).map(([key, each]) => [`f:${key}`, fieldsOf(each)]))
    : {};
}

function made(kind, content, others = {}) {
  const managedFields = Object.entries({ operator: content, ...others }).map(([manager, own]) => ({
    manager,
    fieldsV1: fieldsOf(own),
  }));
  return { kind, ...content, metadata: { name: 'it', ...content.metadata, managedFields } };
}

const changed = (object, change) => {
  const copy = structuredClone(object);
  change(copy);
  return copy;
};

/** The healing after each repair in turn. */
function healingAfter(original, fault, ...repairs) {
  const patches = fault ? [{ before: original, after: changed(original, fault) }] : [];
  let earlier = [];
  return repairs
    .map((repair) => {
      const fields = driftedFields(original, patches, changed(original, repair), Date.now(), (text) => text);
      const healing = healingOf({ isMissing: false, fields }, earlier, ['operator']);
      earlier = fields;
      return healing;
    })
    .join();
}

const [pair, newer] = [await newKeyPair(), await newKeyPair()];
const tlsData = ({ cert }, { key }) => ({ 'tls.crt': btoa(cert), 'tls.key': btoa(key) });
const tls = made('Secret', { metadata: { annotations: { notAfter: 'then' } }, data: tlsData(pair, pair) });
const deployment = made('Deployment', {
  spec: {
    replicas: 3,
    containers: [
      { name: 'a', args: ['x', 'y'] },
      { name: 'b', image: 'b' },
    ],
  },
});
const annotated = (annotations) =>
  made('Deployment', { metadata: { annotations }, spec: { template: { metadata: { annotations } } } });
const withoutAnnotations = (now) => (now.metadata.annotations = now.spec.template.metadata.annotations = {});
const service = made('Service', { spec: { selector: { app: 'a' }, clusterIP: '10.0.0.1' } });
const map = made('ConfigMap', { data: { url: 'https://a', id: 'one' } });
const untracked = { ...map, metadata: { name: 'it' } };
const shared = {
  ...made('ConfigMap', { data: { own: 'a' } }, { admin: { data: { added: 'b' } } }),
  data: { own: 'a', added: 'b' },
};
const role = made('Role', { rules: [{ verbs: ['get'] }, { verbs: ['list'] }] });
const status = {
  kind: 'ClusterOperator',
  metadata: { name: 'it' },
  status: { conditions: [{ type: 'Available', status: 'True', lastTransitionTime: '1' }] },
};
const asItWas = () => undefined;
const set = (key, value) => (object) => (object.data[key] = value);
const replicas = (value) => (object) => (object.spec.replicas = value);
const rules =
  (...verbs) =>
  (object) =>
    (object.rules = verbs.map((verb) => ({ verbs: [verb] })));

describe('healed', () => {
  for (const [what, expected, ...steps] of [
    ['as it was', 'healed', deployment, replicas(2), asItWas],
    ['our value is still there', 'drifted', deployment, replicas(2), replicas(2)],
    ['a third value of the same size', 'drifted', deployment, replicas(2), replicas(0)],
    ['recreated with no replicas', 'drifted', deployment, undefined, replicas(0)],
    ['the disturbed list has vanished', 'drifted', role, rules('get'), (now) => delete now.rules],
    ['a list in another order', 'healed', role, rules('get'), rules('list', 'get')],
    [
      'arguments in another order',
      'regenerated,drifted',
      deployment,
      undefined,
      ...Array(2).fill((now) => now.spec.containers[0].args.reverse()),
    ],
    [
      'a field that we added is still there',
      'drifted',
      deployment,
      (now) => (now.spec.paused = true),
      (now) => (now.spec.paused = true),
    ],
    [
      'without the marker that once forced a rollout',
      'healed',
      annotated({ force: '53c69670-1944-459e-80c2-32d647b441a9' }),
      undefined,
      withoutAnnotations,
    ],
    ["without its input's hash", 'drifted', annotated({ config: 'csoBVw==' }), undefined, withoutAnnotations],
    ['a Service without its selector', 'drifted', service, undefined, (now) => delete now.spec.selector],
    ['a Service at another address', 'healed', service, undefined, (now) => (now.spec.clusterIP = '10.0.0.2')],
    ['the same wrong text twice', 'regenerated,drifted', map, undefined, set('url', '<nil>'), set('url', '<nil>')],
    ['another text each time', 'regenerated,healed', map, undefined, set('id', 'two'), set('id', 'three')],
    ['half of its keys', 'drifted', map, undefined, (now) => delete now.data.id],
    ['a blank value', 'drifted', map, undefined, set('id', '')],
    ['a blank value, where the server has no managers on record', 'drifted', untracked, set('id', ''), set('id', '')],
    ['half of its keys, with no managers on record', 'drifted', untracked, undefined, (now) => delete now.data.id],
    ['as it was, with no managers on record', 'healed', untracked, set('id', ''), asItWas],
    ["without an administrator's key", 'healed', shared, undefined, (now) => delete now.data.added],
    [
      'a valid new pair',
      'healed',
      tls,
      undefined,
      (now) => (Object.assign(now, { data: tlsData(newer, newer) }).metadata.annotations.notAfter = 'later'),
    ],
    ["another certificate's key", 'drifted', tls, undefined, (now) => (now.data = tlsData(pair, newer))],
    [
      'a condition with a new time',
      'healed',
      status,
      (now) => (now.status.conditions[0].status = 'False'),
      (now) => (now.status.conditions[0].lastTransitionTime = '2'),
    ],
  ])
    test(`${what}: ${expected}`, () => assert.equal(healingAfter(...steps), expected));
});

describe('heals-or-says-so', () => {
  const operator = 'kube-controller-manager';
  const header = { format: 2, scenario: { id: 'own', operators: [operator], readOnly: false, allow: {} } };
  const object = `ConfigMap ${KCM}/config`;
  const drift = (t, isMissing) => ({ t, drift: { object, isMissing, fields: [] } });
  const says = (t, type, value) =>
    seen(t, 'kubecontrollermanagers', 'cluster', { status: { conditions: [{ type, status: value }] } });
  const synced = { t: 2 * SECOND, request: { operator, at: 2 * SECOND } };
  const fault = [
    { t: 1, phase: 'baseline' },
    { t: SECOND, wrote: { object, purpose: 'fault', sentAt: SECOND, uid: 'a' } },
    drift(SECOND, true),
    { t: SECOND, heal: { object, operator, managers: [], orSaySo: true } },
  ];
  const ticks = (until) => Array.from({ length: until / SECOND / 5 }, (_, index) => tick((index + 2) * 5 * SECOND));

  for (const [what, expected, minutes, ...entries] of [
    ['it heals', 'passed', 2, ...fault, drift(3 * SECOND, false)],
    ['the operator syncs and leaves it', 'failed', 2, ...fault, synced],
    ['nothing wakes the operator, within its period', 'not-applicable', 10, ...fault],
    ['nothing wakes the operator, for a whole period', 'failed', 17, ...fault],
    ['it is broken again 3 s later', 'failed', 1, ...fault, drift(3 * SECOND, false), drift(6 * SECOND, true)],
    ['any condition turns bad', 'passed', 2, ...fault, says(3 * SECOND, 'DeploymentAvailable', 'False')],
    ['a condition was bad before', 'failed', 2, says(0, 'DeploymentAvailable', 'False'), ...fault, synced],
    [
      'a condition only returns to False',
      'failed',
      2,
      { ...says(0, 'Paused', 'False'), initial: true },
      ...fault,
      synced,
      says(3 * SECOND, 'Paused', 'True'),
      says(4 * SECOND, 'Paused', 'False'),
    ],
    ['a rollout ends', 'failed', 2, ...fault, synced, says(3 * SECOND, 'DeploymentRollingOut', 'False')],
    [
      'a condition is bad for a moment',
      'failed',
      2,
      ...fault,
      says(3 * SECOND, 'ConfigDegraded', 'True'),
      says(4 * SECOND, 'ConfigDegraded', 'False'),
    ],
  ])
    test([what, expected].map(String).join(': '), () =>
      assert.equal(judge([...entries, ...ticks(minutes * MINUTE)], header)['heals-or-says-so'].verdict, expected),
    );
});
