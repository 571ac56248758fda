import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';

export const GATHERED_AT = Date.parse('2025-03-10T12:00:00Z');
export const TIMESTAMP = '2025-03-10 12:00:00.000000000 +0000 UTC m=+0.1\n';
export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
export const OPERATORS_FILE = 'cluster-scoped-resources/config.openshift.io/clusteroperators.yaml';

/** The time that long before the gather. */
export const before = (ms) => new Date(GATHERED_AT - ms).toISOString().replace('.000', '');

/** Its keys are in the order in which `oc` writes them. */
export const listOf = (...items) => ({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });

export const condition = (type, status, more) => ({ lastTransitionTime: before(HOUR), status, type, ...more });

/** A ClusterOperator of the cluster named `of`. It is Degraded if it has a message to that effect. */
export function clusterOperator(name, { degraded, of = 'one', namespaces = [] } = {}) {
  return {
    apiVersion: 'config.openshift.io/v1',
    kind: 'ClusterOperator',
    metadata: { creationTimestamp: before(30 * DAY), name, resourceVersion: '7', uid: `${of}-${name}` },
    status: {
      conditions: [
        condition('Available', 'True'),
        condition('Degraded', degraded ? 'True' : 'False', degraded && { message: degraded }),
      ],
      extension: null,
      relatedObjects: namespaces.map((each) => ({ group: '', name: each, resource: 'namespaces' })),
    },
  };
}

export function pod(namespace, name, container) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { creationTimestamp: before(30 * DAY), name, namespace },
    status: { containerStatuses: [{ name: 'main', restartCount: 0, ...container }], phase: 'Running' },
  };
}

export const BACKING_OFF = { restartCount: 9, state: { waiting: { reason: 'CrashLoopBackOff' } } };

/** An Event that was last seen `ago` before the gather. */
export function event(namespace, reason, message, ago, more) {
  const times = { firstTimestamp: before(ago), lastTimestamp: before(ago) };
  const metadata = { name: `${reason}.${ago}`, namespace };
  return { apiVersion: 'v1', count: 1, kind: 'Event', message, metadata, reason, ...times, ...more };
}

/** A line as klog writes it, `ago` before the gather. */
export function klog(ago, text, level = 'I') {
  const [, month, day, time] = /-(\d\d)-(\d\d)T([\d:]+)/.exec(before(ago));
  return `${level}${month}${day} ${time}.000000       1 event.go:377] ${text}`;
}

export function announced(reason, message, namespace = 'openshift-etcd-operator') {
  return `Event(v1.ObjectReference{Kind:"Deployment", Namespace:"${namespace}"}): type: 'Normal' reason: '${reason}' ${message}`;
}

/** `times` values, made for every `every` ms up to `until` before the gather, the oldest first. */
export function series(times, every, make, until = 0) {
  return Array.from({ length: times }, (_, n) => make(until + (times - 1 - n) * every, n));
}

export function tarOf(files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return buffer(archive);
}
