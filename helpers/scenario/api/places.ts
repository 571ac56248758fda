import { configMaps, deployments, leases, pods, secrets } from '../../kube/resources.js';
import type { ConfigMap, Deployment, Lease, Pod, Secret } from '../../kube/types.js';
import type { Operator } from '../../openshift/operators/known.js';
import type { OperatorConfig } from '../../openshift/resources.js';
import { latestRevision } from '../../openshift/revisions.js';
import { Collection, ObjectHandle } from './handles.js';
import { OperatorExpectations } from './operator-expectations.js';
import type { Driver } from './driver.js';
import { EXPECTATIONS } from './subject.js';

/** The common objects of one namespace. */
export class NamespaceHandle {
  constructor(
    protected readonly driver: Driver,
    readonly namespace: string,
  ) {}

  get secrets(): Collection<Secret> {
    return new Collection(this.driver, secrets, this.namespace);
  }

  get configMaps(): Collection<ConfigMap> {
    return new Collection(this.driver, configMaps, this.namespace);
  }

  get pods(): Collection<Pod> {
    return new Collection(this.driver, pods, this.namespace);
  }

  secret(name: string): ObjectHandle<Secret> {
    return new ObjectHandle(this.driver, secrets, this.namespace, name);
  }

  configMap(name: string): ObjectHandle<ConfigMap> {
    return new ObjectHandle(this.driver, configMaps, this.namespace, name);
  }

  deployment(name: string): ObjectHandle<Deployment> {
    return new ObjectHandle(this.driver, deployments, this.namespace, name);
  }

  lease(name: string): ObjectHandle<Lease> {
    return new ObjectHandle(this.driver, leases, this.namespace, name);
  }
}

/** A control-plane operator. As a namespace, it is that of its operand. */
export class OperatorHandle extends NamespaceHandle {
  /** The namespace in which the operator itself runs. */
  readonly home: NamespaceHandle;
  /** Its custom resource, named "cluster". */
  readonly config: ObjectHandle<OperatorConfig>;
  readonly name: string;

  constructor(
    driver: Driver,
    private readonly operator: Operator,
  ) {
    super(driver, operator.namespace);
    this.name = operator.name;
    this.home = new NamespaceHandle(driver, operator.home);
    this.config = new ObjectHandle(driver, operator.config.resource, undefined, operator.config.name);
  }

  /** Whether it has cut a revision since the baseline. */
  hasNewRevision(): boolean {
    const { now, before } = this.driver.state;
    return latestRevision(now.get(this.operator.config)) > latestRevision(before.get(this.operator.config));
  }

  [EXPECTATIONS](): OperatorExpectations {
    return new OperatorExpectations(this.driver, this.operator);
  }
}
