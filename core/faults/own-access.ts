import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../base/tree.js';
import type { Client } from '../kube/client.js';
import { dataOf, hasData } from '../kube/data.js';
import { ignoring } from '../kube/errors.js';
import { certificatesIn, pemBlocksIn } from '../kube/key-material.js';
import type { Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { resourceOf } from '../openshift/known-resources.js';
import { changedContent } from './fields.js';

const RBAC = 'rbac.authorization.k8s.io/v1';
/** What the journal and the Lease are made of. */
const OUR_RESOURCES = ['*', '*/*', 'secrets', 'leases'];

interface Identity {
  username?: string;
  groups?: string[];
}

interface Binding extends KubeObject {
  subjects?: { kind: string; name: string; namespace?: string }[];
  roleRef?: { name: string };
}

interface Webhook {
  failurePolicy?: string;
  namespaceSelector?: object;
  objectSelector?: object;
  rules?: { resources?: string[] }[];
}

function namesUs({ subjects = [] }: Binding, { username, groups = [] }: Identity): boolean {
  return subjects.some(({ kind, name, namespace }) => {
    // What every user is granted does not make an administrator.
    if (kind === 'Group') return groups.includes(name) && !name.startsWith('system:authenticated');
    return username === (kind === 'ServiceAccount' ? `system:serviceaccount:${namespace}:${name}` : name);
  });
}

function blockingWebhooks(object: KubeObject | undefined): Webhook[] {
  const isUnselective = (selector = {}) => Object.keys(selector).length === 0;
  return ((object as { webhooks?: Webhook[] } | undefined)?.webhooks ?? []).filter(
    ({ failurePolicy, namespaceSelector, objectSelector, rules = [] }) =>
      failurePolicy !== 'Ignore' &&
      isUnselective(namespaceSelector) &&
      isUnselective(objectSelector) &&
      rules.some(({ resources }) => resources?.some((each) => OUR_RESOURCES.includes(each))),
  );
}

/** Knows what our own access rests on. Whatever cuts that also cuts the undo. */
export class OwnAccess {
  private identity: Promise<Identity> | undefined;

  constructor(private readonly client: Client) {}

  /** What the write would take from us, if anything. `after` is absent for a deletion, and `current` for a creation. */
  async cutBy(ref: Ref, current: KubeObject | undefined, after: KubeObject | undefined): Promise<string | undefined> {
    const changes = current && after && changedContent(current, after);
    if (changes?.every(({ path }) => path[0] === 'metadata')) return undefined;
    const blocking = blockingWebhooks(after);
    if (blocking.length > 0 && !isDeepStrictEqual(blocking, blockingWebhooks(current)))
      return 'a webhook that fails would keep us from our journal';
    if (!current) return undefined;
    if (await this.servesOurLogin(ref)) return 'our own login is checked there';
    if (hasData(current))
      return (await this.holdsOurAuthority(ref, current)) ? 'our own login rests on its certificate' : undefined;
    return (await this.grantsOurRights(ref, current, after)) ? 'our own access rests on it' : undefined;
  }

  /** A token from `oc login` is good only while OpenShift's OAuth API server vouches for it. Its pods are replaced. */
  private async servesOurLogin({ resource, namespace, name }: Ref): Promise<boolean> {
    const { headers } = await this.client.connection.credentials(false);
    const isOAuth =
      namespace === 'openshift-oauth-apiserver' || /^(openshift-oauth-apiserver|webhook-authenticat)/.test(name);
    return isOAuth && resource.kind !== 'Pod' && String(headers.Authorization).includes('sha256~');
  }

  /** The signer of the CA that we trust, or the administrator's copy of the CA that has signed our certificate. */
  private async holdsOurAuthority({ namespace }: Ref, object: KubeObject): Promise<boolean> {
    const { ca = '', cert = '' } = await this.client.connection.credentials(false);
    const data = dataOf(object);
    const [ours] = certificatesIn(cert);
    if (namespace === 'openshift-config' && object.kind === 'ConfigMap')
      return Object.values(data)
        .flatMap(certificatesIn)
        .some((each) => ours?.checkIssued(each));
    const [held] = certificatesIn(data['tls.crt'] ?? '');
    return Boolean(held && data['tls.key'] && pemBlocksIn(ca).some((block) => block === held.toString().trim()));
  }

  private async grantsOurRights(
    { resource, namespace, name }: Ref,
    current: KubeObject,
    after: KubeObject | undefined,
  ): Promise<boolean> {
    const { kind, apiVersion } = resource;
    if (apiVersion !== RBAC && !/^(ServiceAccount|User|Group|(User)?OAuthAccessToken)$/.test(kind)) return false;
    const us = await (this.identity ??= this.identify());
    if (kind === 'ServiceAccount') return !after && us.username === `system:serviceaccount:${namespace}:${name}`;
    if (apiVersion !== RBAC)
      return [name, valueAt(current, ['userName'])].includes(us.username) || (us.groups?.includes(name) ?? false);
    // The server does not ask RBAC about this group.
    if (us.groups?.includes('system:masters')) return false;
    if (kind.endsWith('Binding')) return namesUs(current, us) && !(after && namesUs(after, us));
    const bindings = resourceOf(RBAC, `${kind}Binding`);
    const listed = await this.client.list<Binding>({ resource: bindings, namespace }).catch(ignoring(403));
    return listed?.items.some((binding) => binding.roleRef?.name === name && namesUs(binding, us)) ?? false;
  }

  /** Before Kubernetes 1.28, only OpenShift's own API can say who we are. */
  private async identify(): Promise<Identity> {
    const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
    const reviewed = await this.client
      .json<{ status: { userInfo: Identity } }>('POST', `/apis/${review.apiVersion}/selfsubjectreviews`, review)
      .catch(ignoring(403, 404));
    if (reviewed) return reviewed.status.userInfo;
    const user = await this.client
      .json<KubeObject & Identity>('GET', '/apis/user.openshift.io/v1/users/~')
      .catch(ignoring(403, 404));
    return { username: user?.metadata.name, groups: user?.groups };
  }
}
