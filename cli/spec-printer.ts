import { JSONStringify } from 'json-with-bigint';
import type { ScenarioOptions } from '../core/engine/definition.js';

const RESERVED = ['cluster', 'disrupt', 'expect', 'scenario', 'process'];

/** A piece of TypeScript. Wherever it stands among values, it is printed as it is. */
export class Code {
  constructor(readonly text: string) {}
}

/** A value as a person would write it in TypeScript. */
function literal(value: unknown): string {
  if (value instanceof Code) return value.text;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return JSONStringify(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  const fields = fieldsIn(value);
  return fields.length === 0 ? '{}' : `{ ${fields.join(', ')} }`;
}

function fieldsIn(object: object): string[] {
  const printKey = (key: string) =>
    key === '__proto__' ? `["${key}"]` : /^[a-z_]\w*$/i.test(key) ? key : JSON.stringify(key);
  return Object.entries(object).flatMap(([key, value]) =>
    value === undefined ? [] : `${printKey(key)}: ${literal(value)}`,
  );
}

/** @example call('cluster.operator', 'dns') // cluster.operator("dns") */
export function call(callee: string, ...args: unknown[]): Code {
  return new Code(`${callee}(${args.map(literal).join(', ')})`);
}

/** Options to spread among a call's arguments: none at all if they are empty. */
export function unlessEmpty(options: object): object[] {
  return fieldsIn(options).length === 0 ? [] : [options];
}

export function expectation(subject: Code, matcher: string, ...args: unknown[]): Code {
  return call(`expect(${subject.text}).${matcher}`, ...args);
}

export function awaited({ text }: Code): Code {
  return new Code(`await ${text}`);
}

export function callback({ text }: Code): Code {
  return new Code(`() => ${text}`);
}

/** Prints a spec with one scenario, for the steps of a script, of a recorded shell, or of a sweep's case. */
export class SpecPrinter {
  private readonly lines: string[] = [];
  private readonly constants = new Map<string, Code>();

  add({ text }: Code): void {
    this.lines.push(`${text};`);
  }

  addBlankLine(): void {
    this.lines.push('');
  }

  /** The constant for `key`. It is declared when it is first asked for, with a name that is made from `words`. */
  constant(key: string, words: string, value: Code): Code {
    const known = this.constants.get(key);
    if (known) return known;
    const stem = words
      .replace(/[^a-z0-9]+(.?)/gi, (_, letter: string) => letter.toUpperCase())
      .replace(/^(?=\d)/, 'the');
    const taken = [...RESERVED, ...[...this.constants.values()].map(({ text }) => text)];
    let name = stem;
    for (let number = 2; taken.includes(name); number++) name = `${stem}${number}`;
    this.constants.set(key, new Code(name));
    this.lines.push(`const ${name} = ${value.text};`);
    return new Code(name);
  }

  print(id: string, options: ScenarioOptions): string {
    return [
      'import { expect, scenario } from "ocp-recovery";',
      '',
      `scenario(${literal(id)}, {`,
      ...fieldsIn(options).map((field) => `  ${field},`),
      '}, async ({ cluster, disrupt }) => {',
      ...this.lines.map((line) => line && `  ${line}`),
      '});',
      '',
    ].join('\n');
  }
}
