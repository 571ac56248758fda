import { z } from 'zod';

// What is kept of each kind. A dump has to be held until its end, and may have been edited by hand, so only what the
// checks read is kept, and its types are made sure of. Go writes null for what is absent.

const optional = <T extends z.ZodType>(type: T) => type.nullish().transform((value) => value ?? undefined);
/** YAML reads an unquoted True or 12 as something other than text. */
const scalar = z.union([
  z.string(),
  z.number().transform(String),
  z.boolean().transform((is) => (is ? 'True' : 'False')),
]);
const text = optional(scalar);
const number = optional(z.coerce.number());
const texts = optional(
  z.record(
    z.string(),
    scalar.nullable().transform((value) => value ?? ''),
  ),
);
const some = <T extends z.ZodRawShape>(shape: T) => optional(z.object(shape));
const many = <T extends z.ZodRawShape>(shape: T) => optional(z.array(z.object(shape)));
const fields = (type: typeof text | typeof number, names: string) =>
  Object.fromEntries(names.split(' ').map((name) => [name, type]));

const identity = { name: z.string(), ...fields(text, 'namespace uid resourceVersion creationTimestamp') };
const metadata = z.object({
  ...identity,
  generation: number,
  deletionTimestamp: text,
  labels: texts,
  annotations: texts,
  ownerReferences: many({ ...fields(text, 'apiVersion kind name uid'), controller: optional(z.boolean()) }),
  managedFields: many(fields(text, 'manager operation subresource time')),
});
const STATUSES = new Map(['True', 'False', 'Unknown'].map((status) => [status.toLowerCase(), status]));
const conditions = many({
  type: scalar.default(''),
  status: optional(scalar.transform((typed) => STATUSES.get(typed.trim().toLowerCase()) ?? typed)),
  ...fields(text, 'reason message lastTransitionTime lastHeartbeatTime lastUpdateTime'),
});
const state = some({
  running: some({ startedAt: text }),
  waiting: some(fields(text, 'reason message')),
  terminated: some({ exitCode: number, ...fields(text, 'reason message startedAt finishedAt') }),
});
const containers = many({
  name: scalar,
  ready: optional(z.boolean()),
  restartCount: z.coerce.number().default(0),
  state,
  lastState: state,
});
const workload = {
  spec: some({ replicas: number, selector: some({ matchLabels: texts }) }),
  status: optional(z.looseObject({ conditions })),
};
const subject = some(fields(text, 'apiVersion kind namespace name uid'));
const typed = { apiVersion: z.string(), kind: z.string() };
const kindOf = (shape: z.ZodRawShape) => z.object({ ...typed, metadata, ...shape });

/** Both API groups' Events become those of the core group. A recorder of the newer kind counts in `series`. */
const event = z
  .object({
    metadata: z.object(identity),
    type: text,
    reason: text,
    message: text,
    note: text,
    count: number,
    deprecatedCount: number,
    series: some({ count: number, lastObservedTime: text }),
    eventTime: text,
    firstTimestamp: text,
    deprecatedFirstTimestamp: text,
    lastTimestamp: text,
    deprecatedLastTimestamp: text,
    involvedObject: subject,
    regarding: subject,
    source: some({ component: text }),
    deprecatedSource: some({ component: text }),
    reportingController: text,
  })
  .transform((all) => ({
    apiVersion: 'v1',
    kind: 'Event',
    metadata: all.metadata,
    type: all.type,
    reason: all.reason,
    message: all.message ?? all.note,
    count: all.series?.count ?? (all.count || all.deprecatedCount || undefined),
    firstTimestamp: all.firstTimestamp ?? all.deprecatedFirstTimestamp ?? all.eventTime,
    lastTimestamp: all.series?.lastObservedTime ?? all.lastTimestamp ?? all.deprecatedLastTimestamp ?? all.eventTime,
    involvedObject: all.involvedObject ?? all.regarding,
    source: { component: all.source?.component ?? all.deprecatedSource?.component ?? all.reportingController },
  }));

const configuration = kindOf({
  spec: some(fields(text, 'managementState operatorLogLevel logLevel')),
  status: some({
    conditions,
    latestAvailableRevision: number,
    latestAvailableRevisionReason: text,
    nodeStatuses: many({ nodeName: text, ...fields(number, 'currentRevision targetRevision lastFailedRevision') }),
  }),
});

const SHAPES = new Map<string, z.ZodType>(
  Object.entries({
    ' ConfigMap': kindOf({ data: texts, binaryData: texts }),
    ' Secret': kindOf({ type: text, data: texts }),
    ' Service': kindOf({}),
    ' Event': event,
    'events.k8s.io Event': event,
    ' Node': kindOf({ spec: some({ unschedulable: optional(z.boolean()) }), status: some({ conditions }) }),
    ' Pod': kindOf({
      spec: some({ nodeName: text, restartPolicy: text, containers: many({ name: text }) }),
      status: some({ phase: text, conditions, containerStatuses: containers, initContainerStatuses: containers }),
    }),
    'apps DaemonSet': kindOf(workload),
    'apps Deployment': kindOf(workload),
    'coordination.k8s.io Lease': kindOf({ spec: some(fields(text, 'holderIdentity acquireTime renewTime')) }),
    'config.openshift.io ClusterOperator': kindOf({
      status: some({
        conditions,
        relatedObjects: many(fields(text, 'group resource namespace name')),
        versions: many(fields(text, 'name version')),
      }),
    }),
    'config.openshift.io ClusterVersion': kindOf({
      spec: some({
        clusterID: text,
        overrides: many({ ...fields(text, 'kind namespace name'), unmanaged: optional(z.boolean()) }),
      }),
      status: some({
        conditions,
        desired: some({ version: text }),
        history: many(fields(text, 'state version startedTime completionTime')),
      }),
    }),
    'machineconfiguration.openshift.io MachineConfigPool': kindOf({ status: some({ conditions }) }),
    'hypershift.openshift.io HostedCluster': kindOf({ status: some({ conditions }) }),
    'hypershift.openshift.io HostedControlPlane': kindOf({ status: some({ conditions }) }),
    'config.openshift.io Infrastructure': kindOf({
      status: some({
        ...fields(text, 'infrastructureName platform controlPlaneTopology'),
        platformStatus: some({ type: text }),
      }),
    }),
  }),
);

export const NEEDED_KINDS = [...new Set([...SHAPES.keys()].map((key) => key.replace(/.* /, '')))];
const NEEDED_RESOURCES = new Set([...SHAPES.keys()].map((key) => `${key.toLowerCase()}s`));

/** Where operators keep their configuration resources. `moreGroups` are a user's. The exception holds network probes. */
function isConfigGroup(group: string, moreGroups: string[]): boolean {
  return /^(?!controlplane\.)(.*\.)?operator\.openshift\.io$/.test(group) || moreGroups.includes(group);
}

export function isNeededResource(group: string, plural: string, moreGroups: string[]): boolean {
  return NEEDED_RESOURCES.has(`${group} ${plural}`) || isConfigGroup(group, moreGroups);
}

export const isNeededKind = (kind: unknown) => NEEDED_KINDS.includes(String(kind));

/** Undefined for a kind that no check reads. */
export function shapeOf(group: string, kind: string, moreGroups: string[]): z.ZodType | undefined {
  return SHAPES.get(`${group} ${kind}`) ?? (isConfigGroup(group, moreGroups) ? configuration : undefined);
}
