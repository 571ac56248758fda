import type { ScenarioOptions } from '../../core/engine/definition.js';
import { pathOf, type Ref, locatorOf } from '../../core/kube/resources.js';
import { awaited, call, callback, Code, expectation, SpecPrinter, unlessEmpty } from '../spec-printer.js';
import { notSaved, variableIn, WHAT_IS_HIDDEN, type Declared, type Transcript, type Written } from './transcript.js';

/** What the runner does by itself after a script, as calls of the public API, so that a saved spec says it in words. */
export type ImpliedAssertion =
  | { to: 'toHeal'; object: Ref; by: string | undefined; fieldManagers: string[] }
  | { to: 'toFinishEncrypting' | 'provokeSyncs'; operator: string };

/** The kinds for which a namespace has a method. */
const METHODS: Record<string, string | undefined> = {
  secrets: 'secret',
  configmaps: 'configMap',
  services: 'service',
  'deployments.apps': 'deployment',
  'daemonsets.apps': 'daemonSet',
};

function withVariables(value: unknown): unknown {
  if (typeof value === 'string' && variableIn(value)) return new Code(`process.env.${variableIn(value)}`);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withVariables);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withVariables(inner)]));
}

class ScriptSpec extends SpecPrinter {
  private readonly deleted = new Set<string>();

  blockIf(condition: string, reason: string): void {
    this.add(call('cluster.blockedIf', new Code(condition), reason));
  }

  addWrite({ shown: action, labels, times }: Written): void {
    const { ref, irreversible } = action;
    const object = this.object(ref, labels);
    // The script has waited for that, in words of its own.
    if (this.deleted.delete(object.text) && action.verb !== 'create')
      this.add(awaited(expectation(object, 'toBeRecreated')));
    if (action.verb === 'delete') this.deleted.add(object.text);
    const verb = action.verb === 'patch' && action.subresource ? 'patchStatus' : action.verb;
    const deletion = action.verb === 'delete' && {
      gracePeriodSeconds: action.options?.gracePeriodSeconds,
      propagationPolicy: action.options?.propagationPolicy?.replace('Background', '') || undefined,
      evict: action.evicts || undefined,
    };
    const content =
      action.verb === 'delete' ? [] : [withVariables(action.verb === 'patch' ? action.patch : action.object)];
    const write = call(`disrupt.${verb}`, object, ...content, ...unlessEmpty({ ...deletion, irreversible }));
    this.add(awaited(times > 1 ? call('disrupt.repeat', callback(write), { times }) : write));
  }

  addDeclared({ matcher, ref }: Declared): void {
    this.add(awaited(expectation(this.object(ref), matcher)));
  }

  addImplied(implied: ImpliedAssertion): void {
    if (implied.to === 'toHeal') {
      const by = implied.by === undefined ? undefined : this.operator(implied.by);
      const { fieldManagers } = implied;
      this.add(awaited(expectation(this.object(implied.object), 'toHeal', { by, fieldManagers })));
    } else if (implied.to === 'provokeSyncs')
      this.add(awaited(call('disrupt.provokeSyncs', this.operator(implied.operator))));
    else this.add(awaited(expectation(this.operator(implied.operator), implied.to)));
  }

  private operator(name: string): Code {
    return this.constant(name, `${name}-operator`, call('cluster.operator', name));
  }

  private object(ref: Ref, labels?: object): Code {
    const { resource, namespace, name } = ref;
    const method = METHODS[resource.id];
    if (labels) {
      const pods = call('cluster.objects', { ...locatorOf(ref), name: undefined, labels });
      return this.constant(pathOf(ref), 'pod', awaited(call(`${pods.text}.pick`)));
    }
    const handle = method
      ? call(`${call('cluster.namespace', namespace).text}.${method}`, name)
      : call('cluster.object', locatorOf(ref));
    return this.constant(pathOf(ref), `${name}-${resource.kind}`, handle);
  }
}

/** The same steps as TypeScript. It is blocked until each hidden value is set, and each step that it lacks is filled in. */
export function specOf(
  id: string,
  options: ScenarioOptions,
  transcript: Transcript,
  implied: ImpliedAssertion[],
): string {
  const spec = new ScriptSpec();
  for (const name of transcript.variables) spec.blockIf(`!process.env.${name}`, `Set ${name} to ${WHAT_IS_HIDDEN}.`);
  for (const entry of transcript.entries) if ('passed' in entry) spec.blockIf('true', notSaved(entry.passed));
  for (const [line, text] of [...transcript.assertions].sort(([a], [b]) => a - b))
    spec.blockIf('true', `Line ${line} of the script asserts: ${text}. Say that with expect(), and remove this line.`);
  for (const entry of transcript.entries) {
    if ('action' in entry) spec.addWrite(entry);
    else if ('matcher' in entry) spec.addDeclared(entry);
  }
  spec.addBlankLine();
  const declared = transcript.entries.flatMap((entry) => ('matcher' in entry ? pathOf(entry.ref) : []));
  for (const assertion of implied)
    if (assertion.to !== 'toHeal' || !declared.includes(pathOf(assertion.object))) spec.addImplied(assertion);
  return spec.print(id, {
    ...options,
    irreversible: options.irreversible ?? transcript.whatStays(),
    exec: options.exec ?? (transcript.needsExec() || undefined),
  });
}
