import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { CORE_SCHEMA, load, YAMLException } from 'js-yaml';
import { InputError, messageOf } from '../base/errors.js';
import { decodeText } from '../base/decode.js';
import { DEADLINE_NAMES, type DeadlineName, type Deadlines } from '../openshift/deadlines.js';
import type { OperatorDescription } from '../openshift/operators/operator.js';
import { SHARED_NAMESPACES } from '../openshift/operators/overrides.js';
import { parseDuration } from '../base/durations.js';
import { LAW_NAMES } from '../report/grid/laws.js';
import type { KnownFailure } from '../sweep/known-failures.js';

export interface Config {
  /** Absolute folders. */
  scenarios: string[];
  deadlines: Partial<Deadlines>;
  ignoreOperators: string[];
  operators?: OperatorDescription[];
  knownFailures?: KnownFailure[];
}

/** With none of these, a run would only spin or give up at once. */
const AT_LEAST_A_SECOND: DeadlineName[] = ['request', 'outage', 'watchRenewal', 'lease'];

function mapping(value: unknown, key: string, allowed: string[]): Record<string, unknown> {
  if (value === undefined || value === null) return {};
  if (typeof value !== 'object' || Array.isArray(value))
    throw new Error(`${key ? `"${key}"` : 'it'} must be a mapping, with the keys ${allowed.join(', ')}.`);
  const unknown = Object.keys(value).find((each) => !allowed.includes(each));
  if (unknown !== undefined)
    throw new Error(`there is no key "${key && `${key}.`}${unknown}". The keys are: ${allowed.join(', ')}.`);
  return value as Record<string, unknown>;
}

function names(value: unknown, key: string): string[] {
  const list: unknown[] = Array.isArray(value) ? value : [value ?? []].flat();
  if (!list.every((each): each is string => typeof each === 'string' && each !== ''))
    throw new Error(`"${key}" must be a list of names.`);
  return list;
}

function deadline([name, value]: [string, unknown]): [string, number] {
  try {
    const ms = parseDuration(typeof value === 'string' ? value : JSON.stringify(value));
    if (ms < 1000 && AT_LEAST_A_SECOND.includes(name as DeadlineName)) throw new Error('It must be 1s or more.');
    return [name, ms];
  } catch (error) {
    throw new Error(`"deadlines.${name}": ${messageOf(error)}`);
  }
}

function folder(name: string, file: string): string {
  const path = resolve(dirname(file), name);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`"scenarios" names ${path}, which is not a folder.`);
  return path;
}

function name(value: unknown, key: string): string {
  if (typeof value !== 'string' || !/^\S+$/.test(value)) throw new Error(`"${key}" must be a name.`);
  return value;
}

function operator(value: unknown, index: number): OperatorDescription {
  const key = `operators[${index}]`;
  const given = mapping(value, key, ['name', 'namespaces', 'deployment', 'config', 'lock']);
  const described: OperatorDescription = { name: name(given.name, `${key}.name`) };
  if (given.namespaces) described.namespaces = names(given.namespaces, `${key}.namespaces`);
  if (given.lock) described.lock = name(given.lock, `${key}.lock`);
  if (given.deployment) {
    const deployment = mapping(given.deployment, `${key}.deployment`, ['namespace', 'name']);
    described.deployment = {
      namespace: name(deployment.namespace, `${key}.deployment.namespace`),
      name: name(deployment.name, `${key}.deployment.name`),
    };
  }
  if (given.config) {
    const config = mapping(given.config, `${key}.config`, ['apiVersion', 'kind', 'namespace', 'name']);
    described.config = {
      apiVersion: name(config.apiVersion, `${key}.config.apiVersion`),
      kind: name(config.kind, `${key}.config.kind`),
      namespace: config.namespace ? name(config.namespace, `${key}.config.namespace`) : undefined,
      name: name(config.name, `${key}.config.name`),
    };
    if (!/^[A-Z][A-Za-z0-9]*$/.test(described.config.kind))
      throw new Error(`"${key}.config.kind" must be spelt as in the object, such as IngressController.`);
  }
  const shared = described.namespaces?.find((namespace) => SHARED_NAMESPACES.includes(namespace));
  if (shared) throw new Error(`"${key}.namespaces" names ${shared}, which the whole cluster shares.`);
  if (Object.keys(described).length === 1)
    throw new Error(`"${key}" needs a deployment, namespaces, a config or a lock.`);
  return described;
}

function operators(value: unknown): OperatorDescription[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) throw new Error('"operators" must be a list, each entry with a name and a deployment.');
  const described = value.map(operator);
  const twice = described.find((each, index) => described.findIndex((other) => other.name === each.name) !== index);
  if (twice) throw new Error(`"operators" has two entries named "${twice.name}".`);
  return described;
}

function knownFailure(value: unknown, index: number): KnownFailure {
  const key = `knownFailures[${index}]`;
  const given = mapping(value, key, ['object', 'disturbance', 'law', 'reason']);
  const text = (field: string, otherwise?: string): string => {
    const found = given[field] ?? otherwise;
    if (typeof found !== 'string' || !found.trim()) throw new Error(`"${key}" needs its "${field}", as text.`);
    return found;
  };
  const law = LAW_NAMES.find((each) => each === given.law);
  if (given.law !== undefined && !law) throw new Error(`"${key}.law" must be one of ${LAW_NAMES.join(', ')}.`);
  return { object: text('object'), disturbance: text('disturbance', '*'), law, reason: text('reason') };
}

function knownFailures(value: unknown): KnownFailure[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) throw new Error('"knownFailures" must be a list, each entry with an object and a reason.');
  return value.map(knownFailure);
}

/** The file of `--config`: YAML or JSON. */
export function readConfig(file: string | undefined): Config {
  if (file === undefined) return { scenarios: [], deadlines: {}, ignoreOperators: [] };
  try {
    const document = mapping(load(decodeText(readFileSync(file)), { schema: CORE_SCHEMA }), '', [
      'scenarios',
      'deadlines',
      'ignoreOperators',
      'operators',
      'knownFailures',
    ]);
    return {
      scenarios: names(document.scenarios, 'scenarios').map((name) => folder(name, file)),
      deadlines: Object.fromEntries(
        Object.entries(mapping(document.deadlines, 'deadlines', DEADLINE_NAMES)).map(deadline),
      ),
      ignoreOperators: names(document.ignoreOperators, 'ignoreOperators'),
      operators: operators(document.operators),
      knownFailures: knownFailures(document.knownFailures),
    };
  } catch (error) {
    if (error instanceof YAMLException)
      throw new InputError(
        `The config ${file} is not valid YAML or JSON, at line ${(error.mark?.line ?? 0) + 1}: ${error.reason}.`,
      );
    throw new InputError(
      (error as NodeJS.ErrnoException).code
        ? `Cannot read the config ${file}: ${messageOf(error)}`
        : `In the config ${file}, ${messageOf(error)}`,
    );
  }
}

/** The files in a folder that look like a config with scenarios. */
export function configFilesIn(folder: string): string[] {
  const namesScenarios = (file: string) => {
    try {
      return readConfig(join(folder, file)).scenarios.length > 0;
    } catch {
      return false;
    }
  };
  return readdirSync(folder).filter(
    (file) => /\.(ya?ml|json)$/.test(file) && !file.includes('-lock.') && namesScenarios(file),
  );
}
