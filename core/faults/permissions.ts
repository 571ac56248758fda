import type { Client } from '../kube/client.js';
import { configMaps, groupOf, leases, namespaces, pods, secrets, type Scope } from '../kube/resources.js';
import type { Action } from './action.js';
import { JOURNAL_NAMESPACE } from './journal.js';
import type { Remedy } from './remedy.js';

/** The attributes of a SelfSubjectAccessReview. */
export interface Permission {
  verb: string;
  group: string;
  resource: string;
  subresource?: string;
  namespace?: string | undefined;
}

const VERBS_TO_UNDO: Record<Remedy, string[]> = {
  recreate: ['create'],
  revert: ['patch'],
  remove: ['delete'],
  token: ['create', 'delete'],
  hold: ['create', 'delete'],
  none: [],
};

function on({ resource, namespace }: Scope, ...verbs: string[]): Permission[] {
  return verbs.map((verb) => ({ verb, group: groupOf(resource.apiVersion), resource: resource.plural, namespace }));
}

export function toWatch(scope: Scope): Permission[] {
  return on(scope, 'list', 'watch');
}

export function toReadLogs(namespace: string): Permission[] {
  return on({ resource: pods, namespace }, 'get').map((permission) => ({ ...permission, subresource: 'log' }));
}

export function toPerform(
  action: Pick<Action, 'ref' | 'verb'> & { subresource?: string },
  remedy: Remedy,
): Permission[] {
  const { ref, verb, subresource } = action;
  const writes = on(ref, verb, ...VERBS_TO_UNDO[remedy]);
  return [
    ...on(ref, 'get'),
    ...writes.map((permission) => (subresource ? { ...permission, subresource } : permission)),
  ];
}

export const TO_KEEP_A_JOURNAL = [
  ...on({ resource: namespaces }, 'get', 'list', 'watch', 'create', 'delete'),
  ...on(
    { resource: leases, namespace: JOURNAL_NAMESPACE },
    'get',
    'list',
    'watch',
    'create',
    'update',
    'patch',
    'delete',
  ),
  ...[configMaps, secrets].flatMap((resource) =>
    on({ resource, namespace: JOURNAL_NAMESPACE }, 'list', 'create', 'update', 'delete'),
  ),
];

/** One line per resource: "get, delete secrets in some-namespace". */
export function describePermissions(permissions: Permission[]): string[] {
  const verbs = new Map<string, Set<string>>();
  for (const { verb, group, resource, subresource, namespace } of permissions) {
    const target = `${resource}${group && `.${group}`}${subresource ? `/${subresource}` : ''}${namespace ? ` in ${namespace}` : ''}`;
    verbs.set(target, (verbs.get(target) ?? new Set<string>()).add(verb));
  }
  return [...verbs].map(([target, each]) => `${[...each].join(', ')} ${target}`);
}

/** Asks the API server what we may do, each question once. */
export class AccessReviews {
  private readonly answers = new Map<string, Promise<boolean>>();

  constructor(
    private readonly client: Client,
    private readonly signal: AbortSignal,
  ) {}

  async missing(permissions: Permission[]): Promise<Permission[]> {
    if (await this.allows({ verb: '*', group: '*', resource: '*' })) return [];
    const missing: Permission[] = [];
    for (const permission of permissions) if (!(await this.allows(permission))) missing.push(permission);
    return missing;
  }

  private allows(resourceAttributes: Permission): Promise<boolean> {
    const key = JSON.stringify(resourceAttributes);
    const review = {
      apiVersion: 'authorization.k8s.io/v1',
      kind: 'SelfSubjectAccessReview',
      spec: { resourceAttributes },
    };
    const answer =
      this.answers.get(key) ??
      this.client
        .json<{ status: { allowed: boolean } }>(
          'POST',
          '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
          review,
          { signal: this.signal },
        )
        .then(({ status }) => status.allowed);
    this.answers.set(key, answer);
    return answer;
  }
}
