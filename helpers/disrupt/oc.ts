import { createPatch } from 'rfc6902';
import { redact } from '../history/redact.js';
import type { Scrubber } from '../history/scrubber.js';
import { secrets, type Ref, type Scope } from '../kube/resources.js';
import type { Action } from './action.js';
import { withHold } from './hold.js';

/** One word to a POSIX shell, whatever it holds. */
function word(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

function oc(verb: string, { resource, namespace }: Scope, ...rest: string[]): string {
  const type = resource.id.includes('.') ? resource.id : resource.kind.toLowerCase();
  return ['oc', verb, type, ...rest.slice(0, 1), ...(namespace ? ['-n', namespace] : []), ...rest.slice(1)]
    .map(word)
    .join(' ');
}

/** A patch may carry new values for a Secret. Blanking one gives nothing away. */
function withoutValues(patch: object, scrubber: Scrubber): object {
  const hide = (value: unknown): unknown => {
    if (typeof value === 'string') return value && scrubber.digest(value);
    return typeof value === 'object' && value
      ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, hide(each)]))
      : value;
  };
  if (Array.isArray(patch))
    return (patch as { path: string; value?: unknown }[]).map((op) =>
      /^(\/(data|stringData)|$)/.test(op.path) ? { ...op, value: hide(op.value) } : op,
    );
  const { data, stringData } = patch as Record<string, unknown>;
  return { ...patch, data: hide(data), stringData: hide(stringData) };
}

/** What a person would type to do the same. */
export function commandFor(action: Action, scrubber: Scrubber): string {
  const { ref } = action;
  if (action.verb === 'delete') return oc('delete', ref, ref.name);
  const isSecret = ref.resource.id === secrets.id;
  if (action.verb === 'create') {
    const object = { apiVersion: ref.resource.apiVersion, kind: ref.resource.kind, ...action.object };
    return `printf '%s' ${word(JSON.stringify(isSecret ? redact(object, scrubber) : object))} | oc create -f -`;
  }
  const whole = action.hold ? withHold(action.patch) : action.patch;
  const patch = isSecret ? withoutValues(whole, scrubber) : whole;
  const type = `--type=${Array.isArray(patch) ? 'json' : 'merge'}`;
  const subresource = action.subresource ? [`--subresource=${action.subresource}`] : [];
  return oc('patch', ref, ref.name, ...subresource, type, '-p', JSON.stringify(patch));
}

export function commandForHold(ref: Ref, patch: object, scrubber: Scrubber): string {
  return commandFor({ verb: 'patch', ref, patch, hold: true }, scrubber);
}

export function commandForChange(
  ref: Ref,
  from: object,
  to: object,
  scrubber: Scrubber,
  subresource?: 'status',
): string {
  return commandFor({ verb: 'patch', ref, patch: createPatch(from, to), subresource }, scrubber);
}

export function commandToDeleteAll(scope: Scope, selector: string | undefined): string {
  return oc('delete', scope, selector ? `--selector=${selector}` : '--all');
}

export function commandToRepeat(commands: string[], times: number, everyMs: number): string {
  // `oc` itself takes a good part of a second.
  const body =
    everyMs >= 1000 ? commands.map((command) => `${command}; sleep ${Math.round(everyMs / 1000)}`) : commands;
  return `for i in $(seq ${times}); do ${body.join('; ')}; done`;
}
