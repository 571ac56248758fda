import { JSONStringify } from 'json-with-bigint';
import { isHiddenText } from '../disrupt/harm.js';
import type { ScenarioOptions } from '../engine/definition.js';
import { describeRef, pathOf, pods, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { locatorOf, type Expectation } from './expectations.js';
import type { TranscriptEntry, Written } from './transcript.js';

/** These differ from one rollout to the next. */
const PASSING_LABELS = /hash$|generation$|revision$|controller-uid$/;
const RESERVED = ['cluster', 'disrupt', 'expect', 'scenario', 'process'];

/** A value as a person would write it in TypeScript. `hidden` gives the expression for a value that may not be shown. */
function literal(value: unknown, hidden: () => string = () => '"[redacted]"'): string {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'string' && isHiddenText(value)) return hidden();
  if (typeof value !== 'object' || value === null) return JSONStringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, hidden)).join(', ')}]`;
  const keyOf = (key: string) =>
    key === '__proto__' ? `["${key}"]` : /^[a-z_]\w*$/i.test(key) ? key : JSON.stringify(key);
  const fields = Object.entries(value).filter(([, each]) => each !== undefined);
  return fields.length === 0
    ? '{}'
    : `{ ${fields.map(([key, each]) => `${keyOf(key)}: ${literal(each, hidden)}`).join(', ')} }`;
}

/** The labels of a pod whose name its controller has made up, and which the next run will not find. */
function labelsToPick({ resource }: Ref, pod: KubeObject | undefined): object | undefined {
  const { generateName, labels = {} } = (pod?.metadata ?? {}) as { generateName?: string; labels?: object };
  const lasting = Object.entries(labels).filter(([key]) => !PASSING_LABELS.test(key));
  return resource.id === pods.id && generateName && lasting.length > 0 ? Object.fromEntries(lasting) : undefined;
}

/** The lines of a scenario's body. */
class Body {
  readonly lines: string[] = [];
  readonly variables: string[] = [];
  private readonly names = new Map<string, string>();
  private readonly deleted = new Set<string>();

  write({ action, shown, before, times }: Written): void {
    const { ref, irreversible } = action;
    const object = this.object(ref, before);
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
    const content = action.verb === 'delete' ? [] : [literal(shown, () => this.variable())];
    const call = `disrupt.${verb}(${[object, ...content, ...(options === '{}' ? [] : [options])].join(', ')})`;
    this.lines.push(times > 1 ? `await disrupt.repeat(() => ${call}, { times: ${times} });` : `await ${call};`);
  }

  expect(expectation: Expectation): void {
    this.lines.push(`await ${this.assertion(expectation)};`);
  }

  private assertion(expectation: Expectation): string {
    if (expectation.to === 'toKeep') return 'expect(cluster).toKeep()';
    if ('operator' in expectation)
      return `expect(${this.operator(expectation.operator)}).${expectation.to}(${expectation.to === 'toGoQuiet' ? '{ for: "quiet" }' : ''})`;
    const object = this.object(expectation.object);
    if (expectation.to === 'toBeRecreated') return `expect(${object}).toBeRecreated({ within: "leaderLock" })`;
    const by = expectation.by === undefined ? '' : `by: ${this.operator(expectation.by)}, `;
    return `expect(${object}).toHeal({ ${by}fieldManagers: ${literal(expectation.fieldManagers)} })`;
  }

  private variable(): string {
    this.variables.push(`HIDDEN_VALUE_${this.variables.length + 1}`);
    return `process.env.${this.variables.at(-1)}`;
  }

  private operator(name: string): string {
    return this.declare(name, `${name}-operator`, `cluster.operator(${literal(name)})`);
  }

  private object(ref: Ref, before?: KubeObject): string {
    const labels = labelsToPick(ref, before);
    const locator = locatorOf(ref);
    if (!labels)
      return this.declare(pathOf(ref), `${ref.name}-${ref.resource.kind}`, `cluster.object(${literal(locator)})`);
    return this.declare(
      pathOf(ref),
      'pod',
      `await cluster.objects(${literal({ ...locator, name: undefined, labels })}).pick()`,
    );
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
  entries: TranscriptEntry[],
  expectations: Expectation[],
): string {
  const body = new Body();
  const lasting = entries.flatMap((entry) =>
    'action' in entry && entry.action.irreversible ? describeRef(entry.action.ref) : [],
  );
  for (const entry of entries) {
    if ('action' in entry) body.write(entry);
    else
      body.lines.push(
        `cluster.blockedIf(true, ${literal(`${entry.passed} could not be saved. Put its oc command here.`)});`,
      );
  }
  body.lines.push('');
  for (const expectation of expectations) body.expect(expectation);

  const guards = body.variables.map(
    (name) =>
      `cluster.blockedIf(!process.env.${name}, "Set ${name} to the value that reports hide, in base64 for a Secret's data.");`,
  );
  const irreversible =
    options.irreversible ?? (lasting.length > 0 ? `${[...new Set(lasting)].join(', ')} stays changed.` : undefined);
  return [
    'import { expect, scenario } from "ocp-recovery";',
    '',
    `scenario(${literal(id)}, ${literal({ ...options, irreversible })}, async ({ cluster, disrupt }) => {`,
    ...[...guards, ...body.lines].map((line) => line && `  ${line}`),
    '});',
    '',
  ].join('\n');
}
