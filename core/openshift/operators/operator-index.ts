import { programOf } from '../../kube/managed-fields.js';
import type { Ref } from '../../kube/resources.js';
import type { KubeEvent, KubeObject } from '../../kube/types.js';
import { clusterOperators, clusterVersions } from '../resources.js';
import { stemOf, type Operator } from './operator.js';
import { clusterVersionOperator, KNOWN_OPERATORS } from './overrides.js';
import { isRelated } from './related.js';

/** Answers whose a namespace or an object is. */
export class OperatorIndex {
  /** The operators that were found, and after them those that every cluster has. */
  readonly all: Operator[];
  private readonly byName: Map<string, Operator>;
  private readonly byNamespace = new Map<string, Operator[]>();
  private readonly configResources: Set<string | undefined>;

  /** An old recording has no index, and gets the built-in operators. */
  constructor(readonly found: Operator[] = []) {
    const assumed = [...KNOWN_OPERATORS, clusterVersionOperator].filter(({ name }) =>
      found.every((each) => each.name !== name),
    );
    this.all = [...found, ...assumed];
    this.byName = new Map(this.all.map((each) => [each.name, each]));
    this.configResources = new Set(this.all.map(({ config }) => config?.resource.id));
    for (const operator of this.all) {
      for (const namespace of operator.namespaces) {
        const others = this.allIn(namespace);
        const isNamesake = stemOf(namespace) === stemOf(operator.name);
        this.byNamespace.set(namespace, isNamesake ? [operator, ...others] : [...others, operator]);
      }
    }
  }

  named(name: string): Operator | undefined {
    return this.byName.get(name);
  }

  /** The operators of a namespace, beginning with the one that it is named for. */
  allIn(namespace: string | undefined): Operator[] {
    return this.byNamespace.get(namespace ?? '') ?? [];
  }

  /** The operator of a namespace. Where several run in one, the name of a pod or Deployment tells them apart. */
  in(namespace: string | undefined, name = ''): Operator | undefined {
    const all = this.allIn(namespace);
    if (all.length <= 1) return all[0];
    return all.find(({ deployment }) => deployment && `${name}-`.startsWith(`${deployment}-`)) ?? all[0];
  }

  /** The operator of an object's namespace. An Event is of the operator that it tells of. */
  of(object: KubeObject): Operator | undefined {
    const { namespace, name } = object.metadata;
    return this.in(namespace, (object as KubeEvent).involvedObject?.name ?? name);
  }

  /** The operator whose configuration resource this is. */
  configuredBy(resourceId: string, { namespace, name }: { namespace?: string | undefined; name: string }) {
    if (!this.configResources.has(resourceId)) return undefined;
    return this.all.find(
      ({ config }) => config?.resource.id === resourceId && config.name === name && config.namespace === namespace,
    );
  }

  /** The operator that writes under this field manager. Names are irregular, so this finds most and not all. */
  managing(manager = ''): Operator | undefined {
    const program = programOf(manager);
    // Any program may be called "manager" or "operator".
    if (!program.endsWith('-operator')) return undefined;
    return (
      this.all.find(({ managers }) => managers?.includes(program)) ??
      this.all.find(({ name, deployment = name }) => [name, deployment].map(stemOf).includes(stemOf(program)))
    );
  }

  /** Whether this may be the operator's field manager. Outside its namespaces, a common name may be anyone's. */
  isManagerOf({ name, managers = [] }: Operator, manager: string): boolean {
    return managers.includes(programOf(manager)) || this.managing(manager)?.name === name;
  }

  /** The operators that a write to this object disturbs. `object` is its state before, if it exists. */
  disturbedBy(ref: Ref, object?: KubeObject): Operator[] {
    const { resource, namespace, name } = ref;
    const configured = this.configuredBy(resource.id, ref);
    if (configured) return [configured];
    if (resource.id === clusterOperators.id) return this.all.filter((each) => each.name === name);
    if (resource.id === clusterVersions.id) return this.all.filter((each) => each.name === clusterVersionOperator.name);
    const residents = this.allIn(resource.kind === 'Namespace' ? name : namespace);
    if (residents.length > 0) return residents;

    const writers = object?.metadata.managedFields?.map(({ manager }) => this.managing(manager)) ?? [];

    return this.all.filter((each) => writers.includes(each) || isRelated(ref, each));
  }
}
