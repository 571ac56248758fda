import { isObject, type Entry, type ObjectEntry } from '../history/entries.js';
import { secrets } from '../kube/resources.js';
import type { Secret } from '../kube/types.js';
import { RECOVERY_TOKEN, REVISION_STATUS, revisionOfCopy } from '../openshift/names.js';
import type { OperatorIndex } from '../openshift/operators/operator-index.js';
import type { Operator } from '../openshift/operators/operator.js';

export interface TokenCopy {
  entry: ObjectEntry<Secret>;
  operator: Operator;
  revision: number;
  /** "Secret namespace/name" */
  name: string;
}

/** The entry as a revision's copy of the recovery token, if it is one. */
export function tokenCopyIn(entry: Entry, operators: OperatorIndex): TokenCopy | undefined {
  if (!isObject(entry, secrets)) return undefined;
  const { name, namespace, ownerReferences } = entry.object.metadata;
  const revision = revisionOfCopy(name, RECOVERY_TOKEN);
  const operator = revision === undefined ? undefined : operators.in(namespace);
  if (revision === undefined || !operator) return undefined;
  // Kubernetes names tokens of its own like this, with five random characters that may all be digits.
  const isOwned = ownerReferences?.some((owner) => owner.name === `${REVISION_STATUS}-${revision}`);
  return isOwned || revision < 10_000 ? { entry, operator, revision, name: `Secret ${namespace}/${name}` } : undefined;
}
