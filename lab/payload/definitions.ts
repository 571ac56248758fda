import { text } from 'node:stream/consumers';
import { ApiError, hasStatus, isTransient } from '../../helpers/kube/errors.js';
import { pause } from '../../helpers/base/pause.js';
import { groupOf, pathOf, resource, type Resource } from '../../helpers/kube/resources.js';
import { Transport } from '../../helpers/kube/transport.js';
import type { LabApi } from '../api/lab-api.js';
import { clusterOperators, type Manifest } from '../api/resources.js';

const definitions = resource<Manifest>('apiextensions.k8s.io/v1', 'CustomResourceDefinition');

/** A custom resource, and the objects that it starts with. */
export interface CustomResource {
  resource: Resource;
  namespaced?: boolean;
  objects?: Record<string, { spec?: object; status?: object }>;
}

const open = (properties?: object) => ({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties });

/** Each controller of a real operator applies its own entries, which only merge in a list with keys. */
const keyedList = (...keys: string[]) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
  items: { ...open(Object.fromEntries(keys.map((key) => [key, { type: 'string' }]))), required: keys },
});

const LOG_LEVEL = { type: 'string', default: 'Normal', enum: ['', 'Normal', 'Debug', 'Trace', 'TraceAll'] };

const OPERATOR_SCHEMA = open({
  spec: open({ logLevel: LOG_LEVEL, operatorLogLevel: LOG_LEVEL }),
  status: open({
    conditions: keyedList('type'),
    nodeStatuses: keyedList('nodeName'),
    generations: keyedList('group', 'resource', 'namespace', 'name'),
  }),
});

const CLUSTER_OPERATOR_COLUMNS = [
  { name: 'Version', type: 'string', jsonPath: '.status.versions[?(@.name=="operator")].version' },
  ...['Available', 'Progressing', 'Degraded'].map((name) => ({
    name,
    type: 'string',
    jsonPath: `.status.conditions[?(@.type=="${name}")].status`,
  })),
];

function manifestOf({ resource: defined, namespaced }: CustomResource): Manifest {
  const { apiVersion, kind, plural } = defined;
  const group = groupOf(apiVersion);
  const isClusterOperator = defined === clusterOperators;
  const version = {
    name: apiVersion.slice(group.length + 1),
    served: true,
    storage: true,
    subresources: { status: {} },
    schema: { openAPIV3Schema: group === 'operator.openshift.io' ? OPERATOR_SCHEMA : open() },
    additionalPrinterColumns: isClusterOperator ? CLUSTER_OPERATOR_COLUMNS : [],
  };
  // The API server demands this annotation in groups under k8s.io.
  const annotations = { 'api-approved.kubernetes.io': 'unapproved, a stand-in' };
  return {
    metadata: { name: `${plural}.${group}`, ...(group.endsWith('.k8s.io') && { annotations }) },
    spec: {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, plural, singular: kind.toLowerCase(), shortNames: isClusterOperator ? ['co'] : [] },
      versions: [version],
    },
  };
}

/** By server-side apply, because the API server holds a POST to a new definition back for two seconds. */
async function applyObject({ client, signal }: LabApi, defined: Resource, name: string, spec: object): Promise<void> {
  const transport = new Transport(client.connection);
  const { apiVersion, kind } = defined;
  try {
    const response = await transport.send({
      method: 'PATCH',
      path: `${pathOf({ resource: defined, name })}?fieldManager=lab`,
      body: JSON.stringify({ apiVersion, kind, metadata: { name }, spec }),
      contentType: 'application/apply-patch+yaml',
      stream: false,
      signal,
    });
    const [status, reply] = [response.statusCode ?? 0, await text(response)];
    if (status >= 300) throw new ApiError(status, `Creating ${kind} ${name} answered ${status}: ${reply}`);
  } finally {
    transport.close();
  }
}

async function untilServed({ client, signal }: LabApi, defined: Resource): Promise<void> {
  for (const deadline = Date.now() + 60_000; ; await pause(30, signal)) {
    try {
      await client.list({ resource: defined }, { signal, retryFor: 0 });
      return;
    } catch (error) {
      if (!(hasStatus(error, 404) || isTransient(error)) || Date.now() > deadline) throw error;
    }
  }
}

/** Creates a minimal definition, which keeps every field, and then its objects. */
export async function define(cluster: LabApi, definition: CustomResource): Promise<void> {
  const { resource: defined, objects = {} } = definition;
  await cluster.create(definitions, manifestOf(definition));
  await untilServed(cluster, defined);
  await Promise.all(
    Object.entries(objects).map(async ([name, { spec = {}, status }]) => {
      await applyObject(cluster, defined, name, spec);
      if (status) await cluster.patch(defined, { metadata: { name } }, { status });
    }),
  );
}
