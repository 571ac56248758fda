import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { CORE_SCHEMA, load, YAMLException } from 'js-yaml';
import { z } from 'zod';
import { InputError, messageOf } from '../../core/base/errors.js';
import { decodeText } from '../../core/base/decode.js';
import { DEADLINE_NAMES, type DeadlineName, type Deadlines } from '../../core/openshift/deadlines.js';
import { SHARED_NAMESPACES } from '../../core/openshift/operators/overrides.js';
import { parseDuration } from '../../core/base/durations.js';
import { plain } from '../../core/base/text.js';
import { LAW_NAMES } from '../../core/report/grid/laws.js';

/** With none of these, a run would only spin or give up at once. */
const AT_LEAST_A_SECOND: DeadlineName[] = ['request', 'outage', 'watchRenewal', 'lease'];
/** A few lines of nested YAML aliases can stand for billions of values. */
const MOST_VALUES = 100_000;

/** A key that is left empty counts as absent. */
function mapping<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape).join(', ');
  const withoutEmpty = (value: unknown) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, each ?? undefined]))
      : value;
  const error = ({ code }: { code?: string }) =>
    code === 'unrecognized_keys' ? `The keys are: ${keys}` : `must be a mapping, with the keys ${keys}`;
  return z.preprocess(withoutEmpty, z.strictObject(shape, { error }));
}

const name = z.string('must be a name').regex(/^\S+$/);
const text = z.string('must be given, as text').regex(/\S/);
const names = z.preprocess(
  (value) => (typeof value === 'string' ? [value] : value),
  z.array(z.string('must be a name').min(1), 'must be a list of names'),
);

function deadline(key: DeadlineName) {
  return z.union([z.string(), z.number()], 'must be a duration, such as 90s').transform((value, context) => {
    try {
      const ms = parseDuration(String(value));
      if (ms >= 1000 || !AT_LEAST_A_SECOND.includes(key)) return ms;
      context.addIssue('must be 1s or more');
    } catch (error) {
      context.addIssue(messageOf(error));
    }
    return z.NEVER;
  });
}

const operator = mapping({
  name,
  namespaces: names
    .superRefine((namespaces, context) => {
      const shared = namespaces.find((namespace) => SHARED_NAMESPACES.includes(namespace));
      if (shared) context.addIssue(`names ${shared}, which the whole cluster shares`);
    })
    .optional(),
  deployment: mapping({ namespace: name, name }).optional(),
  config: mapping({
    apiVersion: name,
    kind: name.regex(/^[A-Z][A-Za-z0-9]*$/, 'must be spelt as in the object, such as IngressController'),
    namespace: name.optional(),
    name,
  }).optional(),
  lock: name.optional(),
}).refine(
  ({ namespaces, deployment, config, lock }) => namespaces ?? deployment ?? config ?? lock,
  'needs a deployment, namespaces, a config or a lock',
);

const knownCase = mapping({
  object: text,
  disturbance: text.default('*'),
  law: z.enum(LAW_NAMES, `must be one of ${LAW_NAMES.join(', ')}`).optional(),
  reason: text,
});

/** YAML reads 4.20 as the number 4.2, so a number with one decimal is ambiguous. */
const release = z
  .union([z.string(), z.number()])
  .refine(
    (value) => typeof value === 'string' || /^\d+\.\d\d$/.test(String(value)),
    'must be in quotes, such as "4.20"',
  )
  .transform(String);

const knownScenario = mapping({
  id: name,
  release: z.preprocess((value) => [value].flat(), z.array(release)).optional(),
  reason: text,
});

/** An entry with an `object` is about a sweep's cases, and any other about a scenario. */
const knownFailure = z.unknown().transform((entry, context) => {
  const isScenario = typeof entry === 'object' && entry !== null && !('object' in entry);
  const { data, error } = (isScenario ? knownScenario : knownCase).safeParse(entry);
  for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
  return data ?? z.NEVER;
});

const schema = mapping({
  /** Folders, which `readConfig` makes absolute. */
  scenarios: names.default([]),
  deadlines: mapping(Object.fromEntries(DEADLINE_NAMES.map((key) => [key, deadline(key).optional()])))
    .transform((given): Partial<Deadlines> =>
      Object.fromEntries(Object.entries(given).filter(([, ms]) => ms !== undefined)),
    )
    .default({}),
  ignoreOperators: names.default([]),
  operators: z
    .array(operator, 'must be a list, each entry with a name and a deployment')
    .superRefine((all, context) => {
      const twice = all.find((each, index) => all.findIndex((other) => other.name === each.name) !== index);
      if (twice) context.addIssue(`has two entries named "${twice.name}"`);
    })
    .default([]),
  junit: mapping({
    suite: text.optional(),
    jiraComponent: text.regex(/^[^"\]]*$/, 'must hold no " or ]').optional(),
  }).optional(),
  knownFailures: z.array(knownFailure, 'must be a list, each entry with an id or an object, and a reason').default([]),
}).transform(({ knownFailures, ...others }) => ({
  ...others,
  knownFailures: knownFailures.filter((known) => 'object' in known),
  knownScenarios: knownFailures.filter((known) => 'id' in known),
}));

export type Config = z.infer<typeof schema>;

function describeIssue(issue: z.core.$ZodIssue): string {
  const { path, message } = issue;
  if (issue.code === 'unrecognized_keys')
    return `there is no key "${z.core.toDotPath([...path, ...issue.keys.slice(0, 1)])}". ${message}.`;
  const key = path.length > 0 ? `"${z.core.toDotPath(path)}"` : 'it';
  return message.endsWith('.') ? `${key}: ${message}` : `${key} ${message}.`;
}

function refuseOversized(document: unknown): void {
  const values = [document];
  for (const value of values) {
    if (typeof value === 'object' && value !== null) for (const each of Object.values(value)) values.push(each);
    if (values.length > MOST_VALUES)
      throw new Error(`there are over ${MOST_VALUES} values, with its aliases expanded.`);
  }
}

function folder(name: string, file: string): string {
  const path = resolve(dirname(file), name);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`"scenarios" names ${path}, which is not a folder.`);
  return path;
}

/** The file of `--config`: YAML or JSON. */
export function readConfig(file: string | undefined): Config {
  if (file === undefined) return schema.parse({});
  try {
    const document = load(decodeText(readFileSync(file)), { schema: CORE_SCHEMA }) ?? {};
    refuseOversized(document);
    const { data, error } = schema.safeParse(document);
    if (data) return { ...data, scenarios: data.scenarios.map((each) => folder(each, file)) };
    // A misspelt key also leaves the right one missing.
    const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0];
    throw new Error(issue && describeIssue(issue));
  } catch (error) {
    if (error instanceof YAMLException)
      throw new InputError(
        `The config ${file} is not valid YAML or JSON, at line ${(error.mark?.line ?? 0) + 1}: ${error.reason}.`,
      );
    throw new InputError(
      (error as NodeJS.ErrnoException).code
        ? `Cannot read the config ${file}: ${messageOf(error)}`
        : plain(`In the config ${file}, ${messageOf(error)}`),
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
