import type { Deployment, Pod } from '../../../core/kube/types.js';
import { LEADER_ANNOTATION } from '../../../core/openshift/leader-record.js';
import { ENCRYPTION_CONFIG, isLeaderLock, isSigningKeyMap } from '../../../core/openshift/names.js';
import type { Operator } from '../../../core/openshift/operators/operator.js';
import { belongsToRevision } from '../../../core/openshift/revisions.js';
import type { Found } from './target.js';

/** Records, and what Kubernetes derives from other objects. */
const TRANSIENT =
  /^(ControllerRevision|EndpointSlice|Endpoints|Job|Lease|Node|PersistentVolume(Claim)?|ReplicaSet|StorageVersionMigration)$/;

/** The cluster's settings that are no configuration to vary, each with the reason. */
const NO_SETTINGS: Record<string, string | undefined> = {
  FeatureGate: 'An operator exits when its feature gates change, and a feature set cannot be turned off.',
  ClusterVersion: 'A change of it is an upgrade, which cannot be called off.',
  ClusterOperator: "It is another operator's report.",
};

/** What comes and goes by design, or is Kubernetes' own. It is no target. */
export function isIncidental({ object, ref }: Found): boolean {
  const { name, annotations = {}, ownerReferences = [], deletionTimestamp, managedFields = [] } = object.metadata;
  if (TRANSIENT.test(ref.resource.kind)) return true;
  if (deletionTimestamp || belongsToRevision(object) || LEADER_ANNOTATION in annotations) return true;
  if (ref.resource.kind === 'Pod') {
    const { spec, status } = object as Pod;
    const isMirror = 'kubernetes.io/config.mirror' in annotations;
    return isMirror || ownerReferences.length > 0 || spec?.restartPolicy !== 'Always' || status?.phase !== 'Running';
  }
  const isApiServers = managedFields.some(({ manager, subresource }) => manager === 'kube-apiserver' && !subresource);
  return (
    ref.resource.kind === 'ConfigMap' &&
    (isLeaderLock(name) || ['kube-root-ca.crt', 'ocp-recovery-lab'].includes(name) || isApiServers)
  );
}

function isNeededToRun(
  { ref, object }: Found,
  { home, deployment }: Operator,
  running: Deployment | undefined,
): boolean {
  const pod = running?.spec?.template.spec;
  const account = pod?.serviceAccountName ?? 'default';
  const { subjects } = object as { subjects?: { name: string; namespace?: string }[] };
  if (Array.isArray(subjects)) return subjects.some(({ name, namespace }) => name === account && namespace === home);
  const needed: Record<string, (string | undefined)[] | undefined> = {
    Deployment: [deployment],
    ServiceAccount: [account],
    ConfigMap: pod?.volumes?.map(({ configMap }) => configMap?.name),
    Secret: pod?.volumes?.map(({ secret }) => secret?.secretName),
  };
  return ref.namespace === home && (needed[ref.resource.kind]?.includes(ref.name) ?? false);
}

/** Why an object is not swept although the evidence points to it. `running` is the operator's Deployment. */
export function whyExcluded(found: Found, operator: Operator, running: Deployment | undefined): string | undefined {
  const { ref, object } = found;
  if (isNeededToRun(found, operator, running)) return 'The operator needs it in order to run.';
  if (isSigningKeyMap(ref.name)) return 'A bad or missing signing key is never repaired.';
  if (ref.name.startsWith(ENCRYPTION_CONFIG) || ref.name.startsWith('encryption-key-'))
    return 'Without it, stored data cannot be read.';
  if (object.metadata.annotations?.['release.openshift.io/create-only'] === 'true')
    return 'The release makes it once, and then leaves it to the administrator.';
  if ('generateName' in object.metadata) return 'Its name is generated, so a repair makes another object.';
  if (ref.resource.kind === 'CustomResourceDefinition') return 'Objects would be lost with its schema.';
  return NO_SETTINGS[ref.resource.kind];
}
