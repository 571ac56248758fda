import { JSONStringify } from 'json-with-bigint';
import { InputError } from '../base/errors.js';
import { configMaps, describeRef, namespaces, secrets, type Ref } from '../kube/resources.js';
import { isEncryptionKey } from '../openshift/encryption.js';
import { CONFIG_MANAGED, isSigningKeyMap, REVISION_STATUS, revisionOfCopy } from '../openshift/names.js';
import { apiServers, authentications } from '../openshift/resources.js';
import type { Action } from './action.js';
import type { FieldChange } from './fields.js';
import { JOURNAL_NAMESPACE } from './journal.js';

const API_SERVER = /^openshift-kube-apiserver(-operator)?$/;
/** What the API server serves with and admits clients by. A new one is in no existing kubeconfig. */
const TRUST: [namespace: RegExp, name: RegExp][] = [
  [/^openshift-config$/, /^admin-kubeconfig-client-ca$/],
  [/^kube-system$/, /^kubeadmin$/],
  [API_SERVER, /-serving-(signer|certkey|cert-certkey)$|^client-ca$/],
  [/^openshift-(etcd|config)$/, /^etcd-(signer|client|ca-bundle|serving-ca)$/],
];

/** What wedges an operator, or stops the API server for good. */
function wedges(action: Action): string | undefined {
  const { resource, namespace, name } = action.ref;
  if ((resource.id === namespaces.id ? name : namespace) === JOURNAL_NAMESPACE) return 'the undo journal lives there';
  if (resource.id === secrets.id && namespace === CONFIG_MANAGED && isEncryptionKey({ metadata: { name } }))
    return 'it holds a key without which stored data cannot be read';
  // The operators read these by name, in namespaces whose prefix OpenShift reserves.
  if (resource.id !== configMaps.id || !namespace?.startsWith('openshift-')) return undefined;
  if (isSigningKeyMap(name))
    return 'a bad or missing signing key is never repaired, and stops kube-apiserver or its tokens';
  const isRemoved = action.verb === 'delete' || (action.verb === 'patch' && action.hold);
  return isRemoved && revisionOfCopy(name, REVISION_STATUS)
    ? 'the operator does not recover from losing it'
    : undefined;
}

export function isTrustAnchor({ resource, namespace = '', name }: Ref): boolean {
  if (resource.id === namespaces.id) return TRUST.some(([place]) => place.test(name));
  return (
    [configMaps.id, secrets.id].includes(resource.id) &&
    TRUST.some(([place, named]) => place.test(namespace) && named.test(name))
  );
}

/** Whether it changes how the API server and its clients know each other. A label on such an object does not. */
export function breaksTrust({ ref, verb }: Action, changes: FieldChange[]): boolean {
  const replaces = (field: string) => changes.some(({ path, before }) => path[1] === field && before !== undefined);
  if (ref.resource.id === apiServers.id) return verb === 'delete' || replaces('clientCA') || replaces('servingCerts');
  if (ref.resource.id === authentications.id)
    return verb === 'delete' || changes.some(({ path }) => path[1] === 'type');
  return isTrustAnchor(ref) && (verb === 'delete' || changes.some(({ path }) => path[0] !== 'metadata'));
}

export function forbidden({ verb, ref }: Action, why: string): InputError {
  return new InputError(`No scenario may ${verb} ${describeRef(ref)}: ${why}.`);
}

/** Refuses what no consent covers, in a lab or anywhere else. */
export function refuseHarm(action: Action): void {
  const harm = wedges(action);
  if (harm) throw forbidden(action, harm);
}

export function isHiddenText(text: string): boolean {
  return /redacted:[0-9a-f]{12}|\[redacted\]/.test(text);
}

/** A digest or a blacked-out text stands for a value in a report. Written to a cluster, it would destroy that value. */
export function refuseDigests(action: Action): void {
  if (action.verb === 'delete') return;
  JSONStringify(action.verb === 'patch' ? action.patch : action.object, (_key, value: unknown) => {
    if (typeof value === 'string' && (isHiddenText(value) || isHiddenText(Buffer.from(value, 'base64').toString())))
      throw new InputError(
        `To ${action.verb} ${describeRef(action.ref)} would write a redacted value, which only stands for the real one. Read the value from the cluster instead.`,
      );
    return value;
  });
}
