import { JSONStringify } from 'json-with-bigint';
import type { ScenarioOptions } from '../../core/engine/definition.js';
import { pathOf, type Ref, locatorOf } from '../../core/kube/resources.js';
import type { ImpliedAssertion } from './expectations.js';
import { notSaved, variableIn, WHAT_IS_HIDDEN, type Transcript, type Written } from './transcript.js';

const RESERVED = ['cluster', 'disrupt', 'expect', 'scenario', 'process'];
/** The kinds for which a namespace has a method. */
const METHODS: Record<string, string | undefined> = {
  secrets: 'secret',
  configmaps: 'configMap',
  services: 'service',
  'deployments.apps': 'deployment',
  'daemonsets.apps': 'daemonSet',
};

/** A value as a person would write it in TypeScript. */
function literal(value: unknown): string {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'string' && variableIn(value)) return `process.env.${variableIn(value)}`;
  if (typeof value !== 'object' || value === null) return JSONStringify(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  const keyOf = (key: string) =>
    key === '__proto__' ? `["${key}"]` : /^[a-z_]\w*$/i.test(key) ? key : JSON.stringify(key);
  const fields = Object.entries(value).filter(([, each]) => each !== undefined);
  return fields.length === 0
    ? '{}'
    : `{ ${fields.map(([key, each]) => `${keyOf(key)}: ${literal(each)}`).join(', ')} }`;
}

/** The lines of a scenario's body. */
class Body {
  readonly lines: string[] = [];
  private readonly names = new Map<string, string>();
  private readonly deleted = new Set<string>();

  write({ shown: action, labels, times }: Written): void {
    const { ref, irreversible } = action;
    const object = this.object(ref, labels);
    // The script has waited for that, in words of its own.
    if (this.deleted.delete(object) && action.verb !== 'create')
      this.lines.push(`await expect(${object}).toBeRecreated();`);
    if (action.verb === 'delete') this.deleted.add(object);
    const verb = action.verb === 'patch' && action.subresource ? 'patchStatus' : action.verb;
    const deletion = action.verb === 'delete' && {
      gracePeriodSeconds: action.options?.gracePeriodSeconds,
      propagationPolicy: action.options?.propagationPolicy?.replace('Background', '') || undefined,
      evict: action.evicts || undefined,
    };
    const options = literal({ ...deletion, irreversible });
    const content = action.verb === 'delete' ? [] : [literal(action.verb === 'patch' ? action.patch : action.object)];
    const call = `disrupt.${verb}(${[object, ...content, ...(options === '{}' ? [] : [options])].join(', ')})`;
    this.lines.push(times > 1 ? `await disrupt.repeat(() => ${call}, { times: ${times} });` : `await ${call};`);
  }

  expect(expectation: ImpliedAssertion): void {
    this.lines.push(`await ${this.assertion(expectation)};`);
  }

  private assertion(expectation: ImpliedAssertion): string {
    if (expectation.to === 'provokeSyncs') return `disrupt.provokeSyncs(${this.operator(expectation.operator)})`;
    if (expectation.to !== 'toHeal') return `expect(${this.operator(expectation.operator)}).${expectation.to}()`;
    const object = this.object(expectation.object);
    const by = expectation.by === undefined ? '' : `by: ${this.operator(expectation.by)}, `;
    return `expect(${object}).toHeal({ ${by}fieldManagers: ${literal(expectation.fieldManagers)} })`;
  }

  private operator(name: string): string {
    return this.declare(name, `${name}-operator`, `cluster.operator(${literal(name)})`);
  }

  private object(ref: Ref, labels?: object): string {
    const { resource, namespace, name } = ref;
    const method = METHODS[resource.id];
    if (labels) {
      const pods = literal({ ...locatorOf(ref), name: undefined, labels });
      return this.declare(pathOf(ref), 'pod', `await cluster.objects(${pods}).pick()`);
    }
    const handle = method
      ? `cluster.namespace(${literal(namespace)}).${method}(${literal(name)})`
      : `cluster.object(${literal(locatorOf(ref))})`;
    return this.declare(pathOf(ref), `${name}-${resource.kind}`, handle);
  }

  private declare(key: string, words: string, value: string): string {
    const known = this.names.get(key);
    if (known) return known;
    const stem = words
      .replace(/[^a-z0-9]+(.?)/gi, (_, letter: string) => letter.toUpperCase())
      .replace(/^(?=\d)/, 'the');
    const taken = [...RESERVED, ...this.names.values()];
    let name = stem;
    for (let number = 2; taken.includes(name); number++) name = `${stem}${number}`;
    this.names.set(key, name);
    this.lines.push(`const ${name} = ${value};`);
    return name;
  }
}

/** The same steps as TypeScript. A value that reports hide is left to the environment. */
export function specOf(
  id: string,
  options: ScenarioOptions,
  transcript: Transcript,
  expectations: ImpliedAssertion[],
): string {
  const body = new Body();
  for (const name of transcript.variables)
    body.lines.push(`cluster.blockedIf(!process.env.${name}, ${literal(`Set ${name} to ${WHAT_IS_HIDDEN}.`)});`);
  for (const entry of transcript.entries)
    if ('passed' in entry) body.lines.push(`cluster.blockedIf(true, ${literal(notSaved(entry.passed))});`);
  for (const written of transcript.writes) body.write(written);
  body.lines.push('');
  for (const expectation of expectations) body.expect(expectation);

  const all = Object.entries({
    ...options,
    irreversible: options.irreversible ?? transcript.whatStays(),
    exec: options.exec ?? (transcript.needsExec() || undefined),
  });
  return [
    'import { expect, scenario } from "ocp-recovery";',
    '',
    `scenario(${literal(id)}, {`,
    ...all.flatMap(([key, value]) => (value === undefined ? [] : `  ${key}: ${literal(value)},`)),
    '}, async ({ cluster, disrupt }) => {',
    ...body.lines.map((line) => line && `  ${line}`),
    '});',
    '',
  ].join('\n');
}
