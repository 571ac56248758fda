// Generates the history of a scenario against a model operator, on a clock of its own. The verbs, the assertions, the
// checks and the ledger are the real ones. selftest/lab/negative-control.test.js does the same on a real API server.
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { CHECKS } from '../../core/checks/all.js';
import { Judge } from '../../core/checks/judge.js';
import { decide } from '../../core/checks/ledger/verdict.js';
import { unlessAborted } from '../../core/base/pause.js';
import { closeAccounts } from '../../core/engine/closing.js';
import { earlyEndBy } from '../../core/engine/ending.js';
import { HiddenValues } from '../../core/engine/hidden-values.js';
import { LiveDriver } from '../../core/engine/live-driver.js';
import { StepLog } from '../../core/engine/step-log.js';
import { patched } from '../../core/faults/fields.js';
import { Vanished } from '../../core/faults/receipt.js';
import { RECORDING_FORMAT } from '../../core/history/entries.js';
import { History } from '../../core/history/live/history.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { OUR_MANAGER } from '../../core/kube/managed-fields.js';
import { configMaps, describeRef, pods } from '../../core/kube/resources.js';
import { deadlinesFor } from '../../core/openshift/deadlines.js';
import { clusterOperators } from '../../core/openshift/resources.js';
import { expect } from '../../helpers/expect.js';
import { processState } from '../../helpers/process-state.js';
import { toolsFor } from '../../helpers/run-body.js';
import { applyPatch } from 'rfc6902';
import { GOOD, KEPT, NAMESPACE, PRELUDE, repairOf, SETTINGS } from './random-scenarios.js';

const LIMITS = {
  heal: 1000,
  recreate: 1000,
  resync: 1000,
  nudge: 500,
  quiet: 1500,
  relapse: 300,
  stillness: 300,
  syncInterval: 100,
};
const deadlines = deadlinesFor('lab', LIMITS);
const DELAY = { sound: 200, wrong: 200, partial: 200, brief: 200, late: 1500 };
/** It outlasts `relapse`, for which `toHeal()` looks on. */
const BRIEF = 800;
const MANAGER = 'model-operator';
const OPERATOR = {
  name: 'model',
  source: 'ClusterOperator',
  namespaces: [NAMESPACE],
  namespace: NAMESPACE,
  home: NAMESPACE,
  deployment: MANAGER,
  podLabels: { app: MANAGER },
  managers: [MANAGER],
  encrypts: [],
};
const mapRef = (name) => ({ resource: configMaps, namespace: NAMESPACE, name });
const AsyncFunction = (async () => {}).constructor;

/** Objects, timers and a model operator, all of which write to a history. */
class Model {
  time = 0;
  versions = 0;
  timers = [];
  originals = new Map();
  onPause = () => {};
  history = new History(new Scrubber('salt'), 0, true, {
    now: () => this.time,
    pause: (ms, signal) => this.pause(ms, signal),
  });

  constructor(behaviour) {
    this.behaviour = behaviour;
  }

  async pause(ms, signal) {
    const end = this.time + ms;
    do {
      await setImmediate();
      if (signal?.aborted) return;
      this.time = Math.min(end, this.time + 100);
      for (const timer of this.timers.filter(({ at, isDone }) => at <= this.time && !isDone)) {
        timer.isDone = true;
        timer.work();
        await setImmediate();
      }
      this.onPause();
    } while (this.time < end);
  }

  later(ms, work) {
    this.timers.push({ at: this.time + ms, work });
  }

  /** Stores a version. As on a server, whoever changes a key becomes its manager. */
  store(ref, content, manager, initial) {
    const { resource, namespace, name } = ref;
    const old = this.history.view.get(ref);
    if (!content) return this.history.note({ resource: resource.id, type: 'DELETED', object: old });
    const managerOf = (key) =>
      old?.data?.[key] === content.data[key]
        ? old.metadata.managedFields.find(({ fieldsV1 }) => fieldsV1['f:data'][`f:${key}`]).manager
        : manager;
    const managedFields = Object.keys(content.data ?? {}).map((key) => ({
      manager: managerOf(key),
      fieldsV1: { 'f:data': { [`f:${key}`]: {} } },
    }));
    const resourceVersion = String(++this.versions);
    const metadata = {
      ...content.metadata,
      namespace,
      name,
      uid: old?.metadata.uid ?? `uid-${resourceVersion}`,
      resourceVersion,
      managedFields,
    };
    const object = { apiVersion: resource.apiVersion, kind: resource.kind, ...content, metadata };
    this.history.note({ resource: resource.id, type: old ? 'MODIFIED' : 'ADDED', object, initial });
    return object;
  }

  setData(name, data, manager = MANAGER, initial = false) {
    const { metadata = { labels: { name } } } = this.history.view.get(mapRef(name)) ?? {};
    this.store(mapRef(name), { metadata, data }, manager, initial);
  }

  install() {
    for (const name of [...KEPT, 'spare', 'bystander', 'rendered']) this.setData(name, GOOD, MANAGER, true);
    this.setData('settings', SETTINGS, 'kubectl-create', true);
    const is = (type) => ({ conditions: [{ type, status: 'True' }] });
    this.store({ resource: clusterOperators, name: 'model' }, { status: is('Available') }, MANAGER, true);
    const pod = { metadata: { labels: OPERATOR.podLabels }, status: { phase: 'Running', ...is('Ready') } };
    this.store({ resource: pods, namespace: NAMESPACE, name: `${MANAGER}-1` }, pod, MANAGER, true);
    this.history.note({ logRead: { namespace: NAMESPACE, pod: `${MANAGER}-1`, whole: true } });
    this.history.note({ log: 'Starting', namespace: NAMESPACE, pod: `${MANAGER}-1` });
  }

  /** Every operator is alive: it takes up its settings. They differ in how they answer damage. */
  answer(name) {
    const dataOf = (each) => this.history.view.get(mapRef(each))?.data;
    const write = (each, data) => isDeepStrictEqual(dataOf(each), data) || this.setData(each, data);
    if (name === 'settings') this.later(DELAY.sound, () => write('rendered', { ...GOOD, url: dataOf(name).url }));
    if (!KEPT.includes(name) || this.behaviour === 'idle') return;
    const { resourceVersion } = this.history.view.get(mapRef(name))?.metadata ?? {};
    this.later(DELAY[this.behaviour], () => {
      if (this.history.view.get(mapRef(name))?.metadata.resourceVersion !== resourceVersion) return;
      write(name, repairOf(this.behaviour, dataOf(name)));
      if (this.behaviour === 'brief') this.later(BRIEF, () => write(name, { ...GOOD, url: 'broken' }));
    });
  }

  /** One write of ours, with the entries that the real one leaves. */
  write(verb, ref, content, purpose) {
    const { history, time: sentAt } = this;
    const before = history.view.get(ref);
    const { resource, namespace, name } = ref;
    history.note({ write: { verb, purpose, resource: resource.id, kind: resource.kind, namespace, name } });
    const after = this.store(ref, content, OUR_MANAGER);
    const { uid } = (after ?? before).metadata;
    const resourceVersion = after?.metadata.resourceVersion;
    history.note({ wrote: { object: describeRef(ref), purpose, sentAt, uid, resourceVersion } });
    if (purpose === 'fault') this.answer(name);
    return { ref, uid, resourceVersion, changed: true, before, after, reply: after };
  }

  async perform({ verb, ref, refs, patch, object }, { purpose = 'fault' } = {}) {
    await this.pause(10);
    if (verb === 'undo')
      return {
        undone: refs.map((each) => ({
          ref: each,
          outcome: 'restored',
          note: '',
          receipt: this.write('patch', each, this.originals.get(each.name), 'undo'),
        })),
      };
    const before = this.history.view.get(ref);
    if (!before && verb !== 'create') throw new Vanished(ref);
    this.originals.set(ref.name, before);
    const content = verb === 'patch' ? structuredClone(before) : object;
    if (Array.isArray(patch)) applyPatch(content, patch);
    return {
      receipt: this.write(verb, ref, patch && !Array.isArray(patch) ? patched(content, patch) : content, purpose),
    };
  }
}

function monitorOf({ history }, isScript) {
  const scenario = { id: 'generated', operators: ['model'], readOnly: false, allow: {}, isScript };
  const header = {
    t: 0,
    startedAt: new Date().toISOString(),
    format: RECORDING_FORMAT,
    deadlines,
    operators: [OPERATOR],
    scenario,
  };
  const judge = new Judge(header, CHECKS);
  const stopping = new AbortController();
  const done = () => Promise.resolve();
  history.listen((entry) => judge.observe(entry));
  const monitor = {
    history,
    judge,
    deadlines,
    stopping,
    recorder: { watch: done, watchIfAllowed: done },
    watchOperator: done,
    involve: ({ name }) => done(history.note({ involve: name })),
    enter: (phase) => phase === monitor.phase || history.note({ phase: (monitor.phase = phase) }),
    catchUp: () => done(history.note({ tick: history.now() })),
    unlessStopped: (work) => unlessAborted(work, stopping.signal),
  };
  return monitor;
}

/** Runs a generated scenario. Returns its verdict, and the verdict that a second judge gives its history. */
export async function runOnModel({ spec, isScript }, behaviour) {
  const model = new Model(behaviour);
  const { history } = model;
  const monitor = monitorOf(model, isScript);
  const { judge, stopping } = monitor;
  const entries = [];
  history.listen((entry) => entries.push(entry));
  model.onPause = () => {
    if (judge.wantsTick(model.time)) history.note({ tick: model.time });
  };
  judge.onProblem = () => judge.failure() && stopping.abort(new Error('A check has failed.'));

  const client = {
    get: (ref) => Promise.resolve(history.view.get(ref)),
    list: (scope, { query }) =>
      Promise.resolve({
        items: history.view.list(scope).filter(({ metadata }) => query.labelSelector === `name=${metadata.name}`),
      }),
  };
  const assignment = { cluster: { lab: true }, deadlines, expectedOperators: ['model'], ignoredOperators: [] };
  const steps = new StepLog(
    history,
    (_, work) => work(),
    () => {},
  );
  const driver = new LiveDriver(
    { script: isScript ? {} : undefined },
    assignment,
    client,
    monitor,
    model,
    steps,
    new HiddenValues(history.scrubber),
  );
  driver.resolver = { resolve: () => Promise.resolve(configMaps) };
  model.install();
  history.note({ sample: { backend: 'kube-api-new-connections', at: history.now(), ms: 0 } });
  await monitor.catchUp();
  monitor.enter('baseline');

  const errors = [];
  processState.driver = driver;
  try {
    const body = new AsyncFunction('{ cluster, disrupt }', 'expect', [PRELUDE, ...spec].join('\n'));
    await body(toolsFor(driver), expect);
    if (driver.hasLanded) await closeAccounts(driver);
    driver.asserted.noteLapses();
  } catch (error) {
    errors.push(error);
  }
  history.note({ ended: { stop: earlyEndBy(errors, driver, true) } });
  const again = new Judge(judge.header, CHECKS);
  for (const entry of entries) again.observe(entry);
  return { ...decide(judge), replayed: decide(again).verdict };
}
