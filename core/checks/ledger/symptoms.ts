import { isObject, type Entry, type ObjectEntry } from '../../history/entries.js';
import { describeObject, leases, nodes, pods } from '../../kube/resources.js';
import type { ClusterNode, Lease, Pod } from '../../kube/types.js';
import { containersOf, isReady, isSpent } from '../../openshift/pods.js';
import { clusterOperators, unhealthyConditions, type WithConditions } from '../../openshift/resources.js';
import { nameOf } from '../content-changes.js';

export interface SeenSymptom {
  /** "Pod openshift-etcd/etcd-master-0 restarted" */
  what: string;
  began: number;
  endedAt?: number;
  /** The kind of the object that shows it. */
  kind?: string | undefined;
}

const API = 'the API';
const MOST_KEPT = 1000;

/** Collects what shows that something has hit the cluster: a restart or reboot, an outage, a new leader, or a node or pod not Ready. */
export class Symptoms {
  private readonly seen: SeenSymptom[] = [];
  /** By the object. */
  private readonly lasting = new Map<string, SeenSymptom>();
  private readonly health = new Map<string, { wasReady: boolean; restarts: number }>();
  private readonly leaders = new Map<string, string>();
  private readonly boots = new Map<string, string>();
  private readonly healthyOperators = new Set<string>();
  /** What happens to a pod that we made or deleted is our own doing. */
  private readonly written = new Set<string>();

  observe(entry: Entry): void {
    if ('write' in entry && entry.write.verb !== 'patch') this.written.add(describeObject(entry.write));
    else if ('outage' in entry && entry.outage) this.begin(API, 'was out of reach', entry.t);
    else if ('outage' in entry) this.end(API, entry.t);
    else if (isObject(entry, leases)) this.observeLease(entry);
    else if (isObject(entry, clusterOperators)) this.observeReport(entry);
    else if (isObject(entry, nodes)) this.observeNode(entry);
    else if (isObject(entry, pods)) this.observeHealth(entry);
  }

  /** A ClusterOperator turns unhealthy for reasons of its own too, so that is no evidence of a fault. */
  since(t: number): SeenSymptom[] {
    return this.withReportsSince(t).filter(({ kind }) => kind !== clusterOperators.kind);
  }

  withReportsSince(t: number): SeenSymptom[] {
    return this.seen.filter(({ began }) => began >= t);
  }

  private observeReport(entry: ObjectEntry<WithConditions>): void {
    const name = nameOf(entry);
    const [bad] = entry.type === 'DELETED' ? [] : unhealthyConditions(entry.object);
    if (!bad) {
      this.healthyOperators.add(name);
      this.end(name, entry.t);
    } else if (this.healthyOperators.has(name))
      this.begin(name, `turned ${bad.type}=${bad.status}`, entry.t, clusterOperators.kind);
  }

  /** A quick reboot may never show as NotReady. */
  private observeNode(entry: ObjectEntry<ClusterNode>): void {
    const [name, boot] = [nameOf(entry), entry.object.status?.nodeInfo?.bootID];
    if (boot && boot !== (this.boots.get(name) ?? boot)) this.begin(name, 'rebooted', entry.t, nodes.kind);
    if (boot) this.boots.set(name, boot);
    this.observeHealth(entry as ObjectEntry, nodes.kind);
  }

  private observeLease(entry: ObjectEntry<Lease>): void {
    const [lease, holder] = [nameOf(entry), entry.object.spec?.holderIdentity];
    if (!holder || this.written.has(lease)) return;
    const previous = this.leaders.get(lease) ?? holder;
    this.leaders.set(lease, holder);
    if (previous === holder) return;
    this.begin(lease, 'got a new leader', entry.t);
    this.end(lease, entry.t);
  }

  /** A node says that it is Ready in the same way as a pod. */
  private observeHealth(entry: ObjectEntry<Pod>, kind = pods.kind): void {
    const { t, type, object } = entry;
    const name = nameOf(entry);
    if (type === 'DELETED' || object.metadata.deletionTimestamp || isSpent(object) || this.written.has(name)) {
      this.health.delete(name);
      this.end(name, t);
      return;
    }
    const restarts = containersOf(object).reduce((sum, container) => sum + container.restartCount, 0);
    const before = this.health.get(name);
    this.health.set(name, { wasReady: isReady(object), restarts });
    // What was unwell already goes on restarting by itself.
    if (before?.wasReady && restarts > before.restarts) this.begin(name, 'restarted', t, kind);
    else if (before?.wasReady && !isReady(object)) this.begin(name, 'stopped being Ready', t, kind);
    if (isReady(object)) this.end(name, t);
  }

  private begin(subject: string, what: string, began: number, kind?: string): void {
    if (this.lasting.has(subject)) return;
    const symptom = { what: `${subject} ${what}`, began, kind };
    this.lasting.set(subject, symptom);
    if (this.seen.push(symptom) > MOST_KEPT) this.seen.shift();
  }

  private end(subject: string, t: number): void {
    const symptom = this.lasting.get(subject);
    if (symptom) symptom.endedAt = t;
    this.lasting.delete(subject);
  }
}
