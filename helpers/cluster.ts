import { asAnswer } from '../core/engine/answer.js';
import { nodes } from '../core/kube/resources.js';
import type { ClusterNode, KubeObject } from '../core/kube/types.js';
import { isEncryptionKey } from '../core/openshift/encryption.js';
import type { ClusterIdentity } from '../core/openshift/identify.js';
import { CONFIG_MANAGED } from '../core/openshift/names.js';
import { MASTER_ROLE } from '../core/openshift/nodes.js';
import { clusterVersionOperator } from '../core/openshift/operators/overrides.js';
import {
  apiServers,
  authentications,
  clusterVersions,
  conditionOf,
  type ApiServerConfig,
} from '../core/openshift/resources.js';
import * as ofCluster from './matchers/of-cluster.js';
import { bindAssertions } from './bind.js';
import { Collection, ObjectHandle } from './handles.js';
import { NamespaceHandle, OperatorHandle } from './places.js';
import type { Driver } from '../core/engine/driver.js';
import { resolveOperator } from '../core/engine/resolver.js';
import { EXPECTATIONS, type OnCluster } from './subject.js';

interface Where {
  apiVersion: string;
  kind: string;
  namespace?: string;
}

/** An object of a kind for which the caller gave no type. */
export type AnyObject = KubeObject & {
  spec?: Record<string, unknown>;
  status?: Record<string, unknown>;
  data?: Record<string, string>;
};

/** The cluster under test, for naming things and asking about it. It cannot write. */
export class Cluster {
  /** The cluster's `name`, `version`, `platform` and `topology`. */
  readonly identity: ClusterIdentity;
  /** A name for this run, which differs from that of every other run. */
  readonly runId: string;
  /** Short for `operator('kube-controller-manager')`. */
  readonly controllerManager: OperatorHandle;
  /** Short for `operator('kube-apiserver')`. */
  readonly kubeApiServer: OperatorHandle;
  /** Short for `operator('openshift-apiserver')`. */
  readonly openshiftApiServer: OperatorHandle;
  /** The object `apiserver.config.openshift.io/cluster`. */
  readonly apiServerConfig: ObjectHandle<ApiServerConfig>;
  /** The collection of the control plane's nodes. */
  readonly controlPlaneNodes: Collection<ClusterNode>;

  constructor(private readonly driver: Driver) {
    ({ cluster: this.identity, runId: this.runId } = driver);
    this.controllerManager = this.operator('kube-controller-manager');
    this.kubeApiServer = this.operator('kube-apiserver');
    this.openshiftApiServer = this.operator('openshift-apiserver');
    this.apiServerConfig = new ObjectHandle(driver, apiServers, undefined, 'cluster');
    this.controlPlaneNodes = new Collection(driver, nodes, undefined, { [MASTER_ROLE]: '' });
  }

  /** Any operator, by the name that `ocp-recovery operators` prints. */
  operator(name: string): OperatorHandle {
    return new OperatorHandle(this.driver, resolveOperator(this.driver.operators, name));
  }

  /** A namespace. */
  namespace(name: string): NamespaceHandle {
    return new NamespaceHandle(this.driver, name);
  }

  /** A node. */
  node(name: string): ObjectHandle<ClusterNode> {
    return new ObjectHandle(this.driver, nodes, undefined, name);
  }

  /** Any object, custom resources included. Leave `namespace` out for a cluster-scoped one. */
  object<T extends KubeObject = AnyObject>({
    apiVersion,
    kind,
    namespace,
    name,
  }: Where & { name: string }): ObjectHandle<T> {
    return new ObjectHandle<T>(this.driver, { apiVersion, kind }, namespace, name);
  }

  /** A collection: the objects of one kind, or those of them that have all the `labels`. */
  objects<T extends KubeObject = AnyObject>({
    apiVersion,
    kind,
    namespace,
    labels,
  }: Where & { labels?: Record<string, string> }): Collection<T> {
    return new Collection<T>(this.driver, { apiVersion, kind }, namespace, labels);
  }

  /** Returns those of the objects that this cluster has. If it has none, the scenario is `not-applicable`. */
  async existing<Handle extends ObjectHandle>(...handles: [Handle, ...Handle[]]): Promise<[Handle, ...Handle[]]> {
    const present: Handle[] = [];
    for (const handle of handles) if (await handle.exists()) present.push(handle);
    this.notApplicableIf(
      present.length === 0,
      `This cluster has no ${[...new Set(handles.map(({ name }) => name))].join(' or ')}.`,
    );
    const [first = handles[0], ...rest] = present;
    return [first, ...rest];
  }

  /** Ends the scenario as `not-applicable` if the condition is true. */
  notApplicableIf(condition: boolean, reason: string): void {
    if (asAnswer(condition)) this.driver.decline('not-applicable', reason);
  }

  /** Ends the scenario as `blocked` if the condition is true. */
  blockedIf(condition: boolean, reason: string): void {
    if (asAnswer(condition)) this.driver.decline('blocked', reason);
  }

  /** Whether etcd encryption is on, or has ever been. Its keys stay when it is turned off. */
  async wasEverEncrypted(): Promise<boolean> {
    const keys = (await this.namespace(CONFIG_MANAGED).secrets.read()).filter(isEncryptionKey);
    return keys.length > 0 || (await this.wantsEncryption());
  }

  /** Whether etcd encryption is on, and both API servers have finished encrypting. */
  async isEncrypted(): Promise<boolean> {
    const configs = await Promise.all([this.kubeApiServer, this.openshiftApiServer].map(({ config }) => config.read()));
    return (
      (await this.wantsEncryption()) && configs.every((config) => conditionOf(config, 'Encrypted')?.status === 'True')
    );
  }

  /** Whether a KMS provider encrypts etcd. The provider then rotates the key, and the operators cannot be made to. */
  async encryptsWithKms(): Promise<boolean> {
    return (await this.apiServerConfig.read())?.spec?.encryption?.type === 'KMS';
  }

  /** Whether the cluster has a `serviceAccountIssuer` of its own, as one with short-lived cloud credentials does. */
  async hasExternalTokenIssuer(): Promise<boolean> {
    const config = await new ObjectHandle(this.driver, authentications, undefined, 'cluster').read();
    return Boolean(config?.spec?.serviceAccountIssuer);
  }

  /**
   * Ends the scenario as `blocked` if the cluster-version operator is stopped, or an override tells it to leave the
   * namespace alone. Pass it a namespace, an operator or an object.
   */
  async requireClusterVersionOperator({ namespace }: { namespace: string | undefined }): Promise<void> {
    const { foreign, absentOperators = [] } = this.identity;
    this.notApplicableIf(
      absentOperators.includes(clusterVersionOperator.name),
      `This is ${foreign}, which does not run the cluster-version operator.`,
    );
    const version = await new ObjectHandle(this.driver, clusterVersions, undefined, 'version').read();
    const isOverridden =
      version?.spec?.overrides?.some((override) => override.unmanaged && override.namespace === namespace) ?? false;
    this.blockedIf(
      isOverridden,
      `ClusterVersion has an override in ${namespace}, so nothing there would be restored. Remove it from spec.overrides.`,
    );
    const deployment = await this.namespace('openshift-cluster-version').deployment('cluster-version-operator').read();
    this.blockedIf(
      !deployment?.status?.availableReplicas,
      'The cluster-version operator is not running, so nothing would be restored. Scale it up.',
    );
  }

  [EXPECTATIONS](): typeof ofCluster & OnCluster {
    return bindAssertions(ofCluster, { driver: this.driver });
  }

  private async wantsEncryption(): Promise<boolean> {
    return !['', 'identity'].includes((await this.apiServerConfig.read())?.spec?.encryption?.type ?? '');
  }
}
