import { isDeepStrictEqual } from 'node:util';
import { JSONStringify } from 'json-with-bigint';
import { createPatch, Pointer } from 'rfc6902';
import { shellWord as word } from '../base/shell.js';
import { redact } from '../history/redact.js';
import type { Scrubber } from '../history/scrubber.js';
import { isPlainSetting, namesCredential } from '../history/secret-patterns.js';
import type { KubeObject } from '../kube/types.js';
import { secrets, type Ref, type Scope } from '../kube/resources.js';
import type { Action } from './action.js';
import { withHold } from './hold.js';

export function oc(verb: string, target: Scope | Ref, ...flags: string[]): string {
  const { resource, namespace } = target;

  const type = resource.id.includes('.') ? resource.id : resource.kind.toLowerCase();
  const name = 'name' in target ? target.name : undefined;
  // On its own, a name such as "--all" would be a flag.
  const object = name?.startsWith('-') ? [`${type}/${name}`] : [type, name ?? []].flat();
  return ['oc', verb, ...object, ...(namespace ? ['-n', namespace] : []), ...flags].map(word).join(' ');
}

/** Whether a value at this path is one that a command must not show. A scenario may have read it from the cluster. */
function isSecretPlace(ref: Ref, path: string[]): boolean {
  const [first = '', last = ''] = [path[0], path.findLast((key) => !/^(\d+|-)$/.test(key))];
  if (ref.resource.id === secrets.id && (first === 'data' || first === 'stringData')) return true;
  if (last === 'additionalSecrets' || last === 'kubectl.kubernetes.io/last-applied-configuration') return true;
  return namesCredential(last) || (last === 'value' && path.at(-3) === 'env');
}

/** Blanking a value gives nothing away. */
function withoutSecrets(ref: Ref, value: unknown, path: string[], scrubber: Scrubber): unknown {
  if (typeof value === 'string')
    return value && isSecretPlace(ref, path) ? scrubber.digest(value) : scrubber.scrubCommand(value);
  if (typeof value !== 'object' || value === null) return value;
  const isVariable = path.at(-2) === 'env' && 'name' in value && 'value' in value;
  if (isVariable && isPlainSetting(String(value.name), String(value.value))) return value;
  const entries = Object.entries(value).map(
    ([key, each]) => [key, withoutSecrets(ref, each, [...path, key], scrubber)] as const,
  );
  return Array.isArray(value) ? entries.map(([, each]) => each) : Object.fromEntries(entries);
}

function patchToShow(ref: Ref, patch: object, scrubber: Scrubber): unknown {
  if (!Array.isArray(patch)) return withoutSecrets(ref, patch, [], scrubber);
  return (patch as { path: string; value?: unknown }[]).map((operation) => {
    const path = operation.path.split('/').map((key) => key.replaceAll('~1', '/'));
    return { ...operation, value: withoutSecrets(ref, operation.value, path.slice(1), scrubber) };
  });
}

/** The same action, as it may be shown. */
export function hiddenForm(action: Action, scrubber: Scrubber): Action {
  if (action.verb === 'delete') return action;
  return action.verb === 'patch'
    ? { ...action, patch: patchToShow(action.ref, action.patch, scrubber) as object }
    : { ...action, object: withoutSecrets(action.ref, action.object, [], scrubber) as KubeObject };
}

/** What a person would type to do the same. */
export function commandFor(action: Action, scrubber: Scrubber): string {
  return commandForHidden(hiddenForm(action, scrubber));
}

/** As `commandFor`, given what `hiddenForm` has returned. */
export function commandForHidden(action: Action): string {
  const { ref } = action;
  if (action.verb === 'delete') {
    const { gracePeriodSeconds: grace, propagationPolicy: policy = 'Background' } = action.options ?? {};
    const flags = [
      ...(grace === undefined ? [] : [`--grace-period=${grace}`]),
      ...(grace === 0 ? ['--force'] : []),
      ...(policy === 'Background' ? [] : [`--cascade=${policy.toLowerCase()}`]),
    ];
    return oc('delete', ref, ...flags);
  }
  if (action.verb === 'create') {
    const object = { apiVersion: ref.resource.apiVersion, kind: ref.resource.kind, ...action.object };
    return `printf '%s' ${word(JSONStringify(object))} | oc create -f -`;
  }
  const patch = action.hold ? withHold(action.patch) : action.patch;
  const type = `--type=${Array.isArray(patch) ? 'json' : 'merge'}`;
  const subresource = action.subresource ? [`--subresource=${action.subresource}`] : [];
  return oc('patch', ref, ...subresource, type, '-p', JSONStringify(patch));
}

/** The values come from the cluster, so there is a command only if a recording would show each of them too. */
export function commandForChange(
  ref: Ref,
  from: KubeObject,
  to: KubeObject,
  scrubber: Scrubber,
  subresource?: 'status',
): string | undefined {
  const patch = createPatch(from, to);
  const published = redact(to, scrubber);
  const isPublic = (operation: { path: string; value?: unknown }) =>
    (operation.value ?? '') === '' ||
    isDeepStrictEqual(Pointer.fromJSON(operation.path).get(published), operation.value);
  return patch.every(isPublic) ? commandFor({ verb: 'patch', ref, patch, subresource }, scrubber) : undefined;
}

export function commandToDeleteAll(scope: Scope, selector: string | undefined): string {
  return oc(
    'delete',
    { resource: scope.resource, namespace: scope.namespace },
    selector ? `--selector=${selector}` : '--all',
  );
}

export function commandToRepeat(commands: string[], times: number, everyMs: number): string {
  // `oc` itself takes a good part of a second.
  const body =
    everyMs >= 1000 ? commands.map((command) => `${command}; sleep ${Math.round(everyMs / 1000)}`) : commands;
  return `for i in $(seq ${times}); do ${body.join('; ')}; done`;
}
