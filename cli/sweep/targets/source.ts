import pLimit from 'p-limit';
import type { Action } from '../../../core/faults/action.js';
import { Guard } from '../../../core/faults/guard.js';
import { remedyFor } from '../../../core/faults/remedy.js';
import { usersOf } from '../../../core/history/live/audit-log.js';
import { redact } from '../../../core/history/redact.js';
import type { Scrubber } from '../../../core/history/scrubber.js';
import type { Client } from '../../../core/kube/client.js';
import { allResources } from '../../../core/kube/discovery.js';
import { ApiError } from '../../../core/kube/errors.js';
import { describeRef, describeScope, pods, type Resource } from '../../../core/kube/resources.js';
import { schemaOf, type Schema } from '../../../core/kube/schema.js';
import type { KubeObject } from '../../../core/kube/types.js';
import { resourceOf } from '../../../core/openshift/known-resources.js';
import { CONFIG_MANAGED } from '../../../core/openshift/names.js';
import { discoverOperators } from '../../../core/openshift/operators/discover.js';
import { OperatorIndex } from '../../../core/openshift/operators/operator-index.js';
import type { Operator, OperatorDescription } from '../../../core/openshift/operators/operator.js';
import { isOperatorPod } from '../../../core/openshift/pods.js';
import type { ReachedCluster } from '../../../core/engine/rehearsal/plan.js';
import { announcedBy, announcedIn } from './announced.js';
import { Requests } from './requests.js';
import type { Found, Spared } from './target.js';

/** What there is to go by in choosing one operator's targets. */
export interface Survey {
  inventory: Found[];
  /** The kinds that could not be listed, and why. */
  unlisted: Spared[];
  /** "Created Kind namespace/name" or "Updated ...". */
  announced: Set<string>;
  requests: Requests;
}

/** A live cluster or a dump, as far as planning goes. It only reads. */
export interface PlanSource {
  operators: OperatorIndex;
  survey(operator: Operator): Promise<Survey>;
  schemaOf(resource: Resource): Promise<Schema | undefined>;
  /** Throws an InputError if the write would be refused. */
  admit(action: Action, object: KubeObject): Promise<unknown>;
}

function foundOf(resource: Resource, object: KubeObject, hasStatus = true): Found {
  const ref = { resource, namespace: object.metadata.namespace, name: object.metadata.name };
  return { ref, name: describeRef(ref), object, hasStatus };
}

const byName = (a: Found, b: Found) => a.name.localeCompare(b.name, 'en');

const AT_ONCE = 8;
/** Records, credentials, and what a cluster has thousands of. */
const NOT_LISTED =
  /^(Event|APIRequestCount|CertificateSigningRequest|IPAddress|Image|Project|PackageManifest|.*OAuth.*Token)$/;

/** Where an operator's inputs are, besides its own namespaces. */
function namespacesToRead(operator: Operator, requests: Requests): string[] {
  return [...new Set([...operator.namespaces, 'openshift-config', CONFIG_MANAGED, ...requests.namespaces()])];
}

async function takeInventory(
  client: Client,
  namespaces: string[],
  signal: AbortSignal,
): Promise<Pick<Survey, 'inventory' | 'unlisted'>> {
  const served = (await allResources(client, signal)).filter(
    ({ resource, verbs }) => verbs.includes('patch') && !NOT_LISTED.test(resource.kind),
  );
  const inventory: Found[] = [];
  const unlisted: Spared[] = [];
  await pLimit(AT_ONCE).map(served, async ({ resource: { apiVersion, kind, plural }, namespaced, hasStatus }) => {
    const resource = resourceOf(apiVersion, kind, plural);
    for (const namespace of namespaced ? namespaces : [undefined]) {
      try {
        const { items } = await client.list({ resource, namespace }, { signal, retryFor: 2000 });
        inventory.push(...items.map((object) => foundOf(resource, object, hasStatus)));
      } catch (error) {
        if (!(error instanceof ApiError) || error.status === 401) throw error;
        unlisted.push({
          object: describeScope({ resource, namespace }),
          reason: `They could not be listed: ${error.message}`,
        });
      }
    }
  });
  return { inventory: inventory.sort(byName), unlisted };
}

/** Only a lab has an audit log. */
export function liveSource(
  { client, operators, cluster, scrubber, signal }: ReachedCluster,
  auditLog: string | undefined,
): PlanSource {
  const guard = new Guard(client, cluster.lab);
  return {
    operators,
    schemaOf: (resource) => schemaOf(client, resource, signal),
    admit: (action, object) => guard.admit(action, object),
    async survey(operator) {
      const requests = await Requests.of(auditLog ? await usersOf(client, operator) : [], auditLog);
      const { inventory, unlisted } = await takeInventory(client, namespacesToRead(operator, requests), signal);
      // This teaches the scrubber what the plan must not give away.
      for (const { object } of inventory) redact(object, scrubber);
      const ownPods = inventory.filter(
        ({ ref, object }) =>
          ref.resource.id === pods.id && ref.namespace === operator.home && isOperatorPod(object, operator),
      );
      const announced = await announcedBy(
        client,
        operator,
        ownPods.map(({ object }) => object),
        signal,
      );
      return { inventory, unlisted, announced, requests };
    },
  };
}

/** A dump has no schemas, and does not say who we are. */
export function dumpSource(objects: KubeObject[], descriptions: OperatorDescription[], scrubber: Scrubber): PlanSource {
  const all = objects
    .flatMap((object) =>
      object.apiVersion && object.kind ? foundOf(resourceOf(object.apiVersion, object.kind), object) : [],
    )
    .sort(byName);
  for (const { object } of all) redact(object, scrubber);
  const requests = new Requests();
  return {
    operators: new OperatorIndex(discoverOperators(objects, descriptions)),
    schemaOf: () => Promise.resolve(undefined),
    admit: (action, object) => Promise.resolve().then(() => remedyFor(action, object)),
    survey(operator) {
      const namespaces = namespacesToRead(operator, requests);
      const inReach = all.filter(({ ref }) => ref.namespace === undefined || namespaces.includes(ref.namespace));
      const events = inReach.filter(({ ref }) => ref.resource.kind === 'Event').map(({ object }) => object);
      const inventory = inReach.filter(({ ref }) => !NOT_LISTED.test(ref.resource.kind));
      return Promise.resolve({ inventory, unlisted: [], announced: announcedIn([], events, operator), requests });
    },
  };
}
