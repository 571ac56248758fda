import pRetry from 'p-retry';
import { InputError } from '../core/base/errors.js';
import { quote } from '../core/base/text.js';
import { hasStatus, ignoring } from '../core/kube/errors.js';
import { groupOf, pathOf } from '../core/kube/resources.js';
import { waitForObject } from '../core/kube/watch.js';
import type { LabApi } from './api/lab-api.js';
import { describeManifest, type Manifest, type PublishedStatus } from './api/resources.js';
import { isTrue } from './api/values.js';
import type { Checkout } from './payload/checkout.js';
import { definedKind, groupKindOf, isDefinition } from './payload/definitions.js';
import type { Installation, PayloadEntry } from './payload/installation.js';

/** No probe is run, so a webhook's pod is Ready before it listens. */
const UNTIL_WEBHOOK_LISTENS = { retries: Infinity, factor: 1, minTimeout: 1000, maxRetryTime: 30_000 };

export function definesKindOf({ manifests }: Checkout, object: Manifest): boolean {
  return manifests.some((each) => isDefinition(each) && definedKind(each) === groupKindOf(object));
}

/**
 * Gives a bundle's running operator something to do: the user's inputs of its kinds, or else its examples. An example
 * may be refused, since some are only sketches, or meet a webhook of the operand, which never answers here. The client of
 * `impatient` must not retry by itself. Returns what was created.
 */
export async function createCustomResources(
  installation: Installation,
  impatient: LabApi,
  given: Manifest[],
  examples: Manifest[],
  progress: (line: string) => void,
): Promise<PayloadEntry[]> {
  const silent = new Set<string | undefined>();
  const webhookIn = ({ message }: Error) => /webhook "(.*?)"/.exec(message)?.[1];
  const shouldRetry = ({ error }: { error: Error }) => hasStatus(error.cause, 500) && !silent.has(webhookIn(error));
  const created: PayloadEntry[] = [];
  for (const entry of await installation.entriesOf(given.length > 0 ? given : examples)) {
    const onFailedAttempt = (attempt: { error: Error; attemptNumber: number }) => {
      if (attempt.attemptNumber === 1 && shouldRetry(attempt))
        progress(`Waiting for a webhook. ${quote(attempt.error.message, 400)}`);
    };
    try {
      await pRetry(() => installation.create([entry], impatient), {
        ...UNTIL_WEBHOOK_LISTENS,
        shouldRetry,
        onFailedAttempt,
      });
      created.push(entry);
    } catch (error) {
      if (given.length > 0 || !(error instanceof InputError)) throw error;
      if (hasStatus(error.cause, 500)) silent.add(webhookIn(error));
      progress(`An example is left out. ${quote(error.message, 400)}`);
    }
  }
  return created;
}

/** The garbage collector looks for new kinds every 30 s. */
const COLLECTION = 60_000;

const BAD_IF_TRUE = /(Degraded|Progressing|Failing|Error)$/;

/**
 * Deletes each example that has a condition False which is True of another: it needs something that only its user has,
 * such as a password, and would keep the operator retrying. Returns the rest.
 */
export async function dropStuckExamples(
  { client, signal }: LabApi,
  examples: PayloadEntry[],
  progress: (line: string) => void,
): Promise<PayloadEntry[]> {
  const refOf = ({ resource, manifest: { metadata } }: PayloadEntry) => ({
    resource,
    namespace: metadata.namespace,
    name: metadata.name,
  });
  const reports = await Promise.all(
    examples.map(async (entry) => {
      const conditions = ((await client.get(refOf(entry), { signal })) as PublishedStatus | undefined)?.status
        ?.conditions;
      return {
        entry,
        conditions: Array.isArray(conditions) ? conditions.filter(({ type }) => !BAD_IF_TRUE.test(type)) : [],
      };
    }),
  );
  const isTrueOfAnother = (kind: string, type: string) =>
    reports.some(({ entry, conditions }) => entry.resource.kind === kind && isTrue({ status: { conditions } }, type));
  const stuck = reports.flatMap(({ entry, conditions }) => {
    const cause = conditions.find(
      ({ type, status }) => status === 'False' && isTrueOfAnother(entry.resource.kind, type),
    );
    return cause ? { entry, cause } : [];
  });
  if (stuck.length === examples.length) return examples;
  for (const { entry, cause } of stuck) {
    progress(
      `An example is left out. ${quote(`${describeManifest(entry.manifest)} has ${cause.type}=False: ${cause.message ?? ''}`, 400)}`,
    );
    await client
      .json('DELETE', pathOf(refOf(entry)), { propagationPolicy: 'Foreground' }, { signal })
      .catch(ignoring(404));
  }
  // Otherwise a sweep would plan cases for what the operator had made for them.
  for (const { entry } of stuck) await waitForObject(client, refOf(entry), (object) => !object, COLLECTION, signal);
  return examples.filter((example) => !stuck.some(({ entry }) => entry === example));
}

/** As the suite's config file describes an operator. `namespaces` are those that the operator has created. */
export function describeOperator(checkout: Checkout, resources: PayloadEntry[], namespaces: string[]): object {
  const { namespace = 'default', name } = checkout.deployment.metadata;
  const shipped = checkout.manifests.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name);
  const placeOf = ({ manifest: { metadata } }: PayloadEntry) => ({
    namespace: metadata.namespace,
    name: metadata.name,
  });
  const [first] = resources;
  return {
    name: checkout.name,
    namespaces: [...new Set([namespace, ...namespaces, ...shipped])],
    deployment: { namespace, name },
    config: first && { apiVersion: first.resource.apiVersion, kind: first.resource.kind, ...placeOf(first) },
    related: resources.map((each) => ({
      group: groupOf(each.resource.apiVersion),
      resource: each.resource.plural,
      ...placeOf(each),
    })),
  };
}
