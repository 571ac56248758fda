import { Stop } from '../core/base/verdict.js';
import { configMaps, daemonSets, deployments, leases, pods, secrets, services } from '../core/kube/resources.js';
import type { ConfigMap, DaemonSet, Deployment, Lease, Pod, Secret, Service } from '../core/kube/types.js';
import type { Operator } from '../core/openshift/operators/operator.js';
import { clusterOperators, type OperatorConfig, type WithConditions } from '../core/openshift/resources.js';
import { latestRevision } from '../core/openshift/revisions.js';
import { configIn } from '../core/openshift/state.js';
import * as ofOperators from './matchers/of-operators.js';
import { bindAssertions } from './bind.js';
import type { Driver } from '../core/engine/driver.js';
import { Collection, ObjectHandle } from './handles.js';
import { EXPECTATIONS, type OnOperator } from './subject.js';
import { notDiscovered } from './undiscovered.js';

/** The common objects of one namespace. */
export class NamespaceHandle {
  constructor(
    protected readonly driver: Driver,
    private readonly place: string | undefined,
    private readonly lack = () => new Stop('inconclusive', 'A namespace needs a name.'),
  ) {}

  /** The namespace's name. It is never empty, or a collection would be that of the whole cluster. */
  get namespace(): string {
    if (!this.place) throw this.lack();
    return this.place;
  }

  /** The collection of all its Secrets. */
  get secrets(): Collection<Secret> {
    return new Collection(this.driver, secrets, this.namespace);
  }

  /** The collection of all its ConfigMaps. */
  get configMaps(): Collection<ConfigMap> {
    return new Collection(this.driver, configMaps, this.namespace);
  }

  /** The collection of all its pods. */
  get pods(): Collection<Pod> {
    return new Collection(this.driver, pods, this.namespace);
  }

  /** A Secret in the namespace. */
  secret(name: string): ObjectHandle<Secret> {
    return new ObjectHandle(this.driver, secrets, this.namespace, name);
  }

  /** A ConfigMap in the namespace. */
  configMap(name: string): ObjectHandle<ConfigMap> {
    return new ObjectHandle(this.driver, configMaps, this.namespace, name);
  }

  /** A Deployment in the namespace. */
  deployment(name: string): ObjectHandle<Deployment> {
    return new ObjectHandle(this.driver, deployments, this.namespace, name);
  }

  /** A DaemonSet in the namespace. */
  daemonSet(name: string): ObjectHandle<DaemonSet> {
    return new ObjectHandle(this.driver, daemonSets, this.namespace, name);
  }

  /** A Service in the namespace. */
  service(name: string): ObjectHandle<Service> {
    return new ObjectHandle(this.driver, services, this.namespace, name);
  }

  /** A Lease in the namespace. */
  lease(name: string): ObjectHandle<Lease> {
    return new ObjectHandle(this.driver, leases, this.namespace, name);
  }
}

/** An operator. As a namespace, it is that of its operand. */
export class OperatorHandle extends NamespaceHandle {
  /** The operator's name. */
  readonly name: string;
  /** The namespace in which the operator itself runs. */
  readonly home: NamespaceHandle;
  /** The operator's ClusterOperator object. */
  readonly clusterOperator: ObjectHandle<WithConditions>;

  constructor(
    driver: Driver,
    /** All that was discovered of the operator, as plain data. */
    readonly discovered: Operator,
  ) {
    super(driver, discovered.namespace, () => notDiscovered(discovered, 'namespace'));
    this.name = discovered.name;
    this.home = new NamespaceHandle(driver, discovered.home, () => notDiscovered(discovered, 'Deployment'));
    this.clusterOperator = new ObjectHandle(driver, clusterOperators, undefined, discovered.name);
  }

  /** The custom resource through which it is configured. */
  get config(): ObjectHandle<OperatorConfig> {
    const { config } = this.discovered;
    if (!config) throw notDiscovered(this.discovered, 'configuration resource');
    return new ObjectHandle(this.driver, config.resource, config.namespace, config.name);
  }

  /** The Deployment that runs the operator itself. */
  get ownDeployment(): ObjectHandle<Deployment> {
    if (!this.discovered.deployment) throw notDiscovered(this.discovered, 'Deployment');
    return this.home.deployment(this.discovered.deployment);
  }

  /** The pods of that Deployment. */
  get ownPods(): Collection<Pod> {
    if (!this.discovered.podLabels) throw notDiscovered(this.discovered, 'Deployment');
    return new Collection(this.driver, pods, this.home.namespace, this.discovered.podLabels);
  }

  /** The pods of a control-plane operator's operand, without its installers, pruners and guards. */
  get operandPods(): Collection<Pod> {
    const { operandLabel } = this.discovered;
    if (!operandLabel) throw notDiscovered(this.discovered, 'operand');
    return new Collection(this.driver, pods, this.namespace, Object.fromEntries([operandLabel]));
  }

  /** Returns the one of those static pods that holds this leader Lease. */
  async operandHolding(lease: ObjectHandle<Lease>): Promise<ObjectHandle<Pod>> {
    // The holder is "HOSTNAME_UUID", and a node's name may be that hostname with a domain or without.
    const [host] = (await lease.read())?.spec?.holderIdentity?.split('_') ?? [];
    const isHost = (node = '') => `${node}.`.startsWith(`${host}.`) || `${host}.`.startsWith(`${node}.`);
    return this.operandPods.pick(({ spec }) => isHost(spec?.nodeName));
  }

  /** Whether it has created a new revision of its operand's configuration since the baseline. */
  hasNewRevision(): boolean {
    const { now, before } = this.driver.state;
    return latestRevision(configIn(now, this.discovered)) > latestRevision(configIn(before, this.discovered));
  }

  [EXPECTATIONS](): typeof ofOperators & OnOperator {
    return bindAssertions(ofOperators, { driver: this.driver, operator: this.discovered });
  }
}
