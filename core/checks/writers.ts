import type { ObjectEntry } from '../history/entries.js';
import { events } from '../kube/resources.js';
import type { Metadata } from '../kube/types.js';
import { isFromRelease } from '../openshift/operators/find-deployment.js';
import type { Operator } from '../openshift/operators/operator.js';
import { clusterVersionOperator } from '../openshift/operators/overrides.js';
import type { CheckContext } from './check.js';
import { nameOf } from './content-changes.js';

/** The cluster-version operator's name as a writer. */
export const RELEASE_WRITER = clusterVersionOperator.deployment;
const CREATE_ONLY = 'release.openshift.io/create-only';
/** This field manager writes a workload's status, which older releases do not mark as such. */
const STATUS_WRITER = 'kube-controller-manager';

interface Writes {
  /** Whether the cluster-version operator reconciles it to the release. */
  isOfRelease: boolean;
  /** The last write of each field manager. */
  managedFields: NonNullable<Metadata['managedFields']>;
}

/** An operator's name as a writer. */
export function writerName({ name, deployment }: Operator): string {
  return deployment ?? `${name}-operator`;
}

/** Who else writes an object, by its `managedFields` and its marks. A loop is often a fight between two. */
export class Writers {
  private readonly objects = new Map<string, Writes>();

  constructor(private readonly context: CheckContext) {}

  observe(entry: ObjectEntry): void {
    const { resource, type, object } = entry;
    if (resource === events.id) return;
    const { managedFields = [], annotations, ownerReferences } = object.metadata;
    const key = nameOf(entry);
    const isMarked = isFromRelease(object) || ownerReferences?.some(({ kind }) => kind === 'ClusterVersion') === true;
    const isOfRelease = isMarked && annotations?.[CREATE_ONLY] !== 'true';
    if (type === 'DELETED' || (!isOfRelease && managedFields.length === 0)) this.objects.delete(key);
    else this.objects.set(key, { isOfRelease, managedFields });
  }

  /** `known` and whoever else has written the object since `since`. `known` have said that they did. */
  of(object: string, known: string[], since: number): string[] {
    const { isOfRelease = false, managedFields = [] } = this.objects.get(object) ?? {};
    const writerOf = (manager: string) => {
      const operator = this.context.operators.managing(manager);
      return operator ? writerName(operator) : manager;
    };
    const managers = managedFields.flatMap(({ manager, subresource, time }) => {
      const t = this.context.timeOf(time);
      return manager && manager !== STATUS_WRITER && !subresource && t !== undefined && t >= since ? manager : [];
    });
    const recent = [...new Set(managers.map(writerOf))];
    // A lone manager by another name, such as "operator", may be the writer that we know.
    const others = recent.length > 1 ? recent : recent.filter((name) => name.endsWith('-operator'));
    return [...new Set([...known, ...others, ...(isOfRelease ? [RELEASE_WRITER] : [])])];
  }
}

/** ", by a and b in turn", for a finding's first line. */
export function describeWriters(writers: string[]): string {
  if (writers.length === 0) return '';
  return `, by ${new Intl.ListFormat('en').format(writers)}${writers.length > 1 ? ' in turn' : ''}`;
}
