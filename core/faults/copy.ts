import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../base/tree.js';
import type { KubeObject, Secret } from '../kube/types.js';
import { patched } from './fields.js';

export const TOKEN_ACCOUNT = 'kubernetes.io/service-account.name';
export const TOKEN_ACCOUNT_UID = 'kubernetes.io/service-account.uid';

/** The server derives a Job's selector and these labels from its UID, and refuses those of another. */
const WITHOUT_JOB_UID = { labels: { 'controller-uid': null, 'batch.kubernetes.io/controller-uid': null } };

function withoutJobUid(job: KubeObject): KubeObject {
  // A Job without labels of its own is given those of its pods.
  const isDefault = isDeepStrictEqual(job.metadata.labels, valueAt(job, ['spec', 'template', 'metadata', 'labels']));
  const metadata = isDefault ? { labels: null } : WITHOUT_JOB_UID;
  return patched(job, { metadata, spec: { selector: null, template: { metadata: WITHOUT_JOB_UID } } });
}

/** The object as it could be created anew. The server ignores `status` unless it is part of the content. */
export function copyOf(object: KubeObject): KubeObject {
  const { name, generateName, namespace, labels, annotations, ownerReferences, finalizers } =
    object.metadata as KubeObject['metadata'] & { generateName?: string };
  const metadata = { name, generateName, namespace, labels, annotations, ownerReferences, finalizers };
  const copy = { ...object, metadata };
  if (object.apiVersion === 'v1' && object.kind === 'Pod')
    return patched(copy, { spec: { ephemeralContainers: null } });
  if (object.apiVersion === 'batch/v1' && object.kind === 'Job' && !valueAt(object, ['spec', 'manualSelector']))
    return withoutJobUid(copy);
  return copy;
}

/** A token Secret without its token, for the token controller to fill. The account may have a new UID by then. */
export function shellOf({ type, metadata }: Secret): Secret {
  const { name, namespace, labels, annotations, ownerReferences } = metadata;
  const stale = { [TOKEN_ACCOUNT_UID]: null, 'kubectl.kubernetes.io/last-applied-configuration': null };
  return patched(
    { type, metadata: { name, namespace, labels, annotations, ownerReferences } },
    { metadata: { annotations: stale } },
  );
}
