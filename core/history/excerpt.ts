import type { Scrubber } from './scrubber.js';

/** Which fields to keep. `true` keeps a whole value, scrubbed; a list's items each take its shape. */
interface Shape {
  [field: string]: Shape | true;
}

/** Identifiers that the checks go by. A Secret's value may well equal one of them. */
const IDENTIFIERS = new Set([
  'apiVersion',
  'kind',
  'name',
  'namespace',
  'uid',
  'resourceVersion',
  'nodeName',
  'containerID',
  'bootID',
  'type',
  'status',
  'reason',
]);

function whole(...fields: string[]): Shape {
  return Object.fromEntries(fields.map((field) => [field, true]));
}

const CONTAINER = whole('name', 'image');
const POD_SPEC: Shape = {
  ...whole('nodeName', 'restartPolicy', 'serviceAccountName'),
  containers: CONTAINER,
  initContainers: CONTAINER,
};
const CONTAINER_STATE = whole('reason', 'message', 'startedAt', 'finishedAt');
const STATES = { waiting: CONTAINER_STATE, running: CONTAINER_STATE, terminated: CONTAINER_STATE };
const CONTAINER_STATUS: Shape = { name: true, containerID: true, state: STATES, lastState: STATES };

/** What checks, discovery and readers need of an object of any kind. Numbers and booleans beside these stay too. */
const NEEDED: Shape = {
  spec: {
    ...POD_SPEC,
    ...whole('managementState', 'logLevel', 'operatorLogLevel', 'selector', 'clusterID', 'serviceAccountIssuer'),
    ...whole('holderIdentity', 'acquireTime', 'renewTime'),
    template: { metadata: whole('labels'), spec: POD_SPEC },
    strategy: whole('type'),
    updateStrategy: whole('type'),
    encryption: whole('type'),
    overrides: whole('kind', 'group', 'namespace', 'name'),
    taints: whole('key', 'effect'),
  },
  status: {
    ...whole('phase', 'reason', 'message', 'startTime', 'version', 'latestAvailableRevisionReason'),
    ...whole('infrastructureName', 'platform', 'controlPlaneTopology', 'infrastructureTopology'),
    conditions: whole(
      'type',
      'status',
      'reason',
      'message',
      'lastTransitionTime',
      'lastUpdateTime',
      'lastHeartbeatTime',
    ),
    relatedObjects: whole('group', 'resource', 'namespace', 'name'),
    generations: whole('group', 'resource', 'namespace', 'name'),
    versions: whole('name', 'version'),
    nodeStatuses: whole('nodeName', 'lastFailedTime', 'lastFailedReason', 'lastFailedRevisionErrors'),
    containerStatuses: CONTAINER_STATUS,
    initContainerStatuses: CONTAINER_STATUS,
    nodeInfo: whole('bootID'),
    desired: whole('version'),
    history: whole('state', 'version', 'startedTime', 'completionTime'),
    platformStatus: { type: true, aws: { resourceTags: whole('key') } },
  },
};

export function scrubDeep(value: unknown, scrubber: Scrubber, field = ''): unknown {
  if (typeof value === 'string') return IDENTIFIERS.has(field) && !value.includes(' ') ? value : scrubber.scrub(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => scrubDeep(item, scrubber));
  const clean: Record<string, unknown> = {};
  for (const [key, item] of Object.entries(value)) if (key !== '__proto__') clean[key] = scrubDeep(item, scrubber, key);
  return clean;
}

function pick(value: unknown, shape: Shape, scrubber: Scrubber): unknown {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? undefined : value;
  if (Array.isArray(value)) return value.map((item) => pick(item, shape, scrubber) ?? null);
  const picked: Record<string, unknown> = {};
  for (const [key, item] of Object.entries(value)) {
    if (key === '__proto__') continue;
    const inner = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (inner === true) picked[key] = scrubDeep(item, scrubber, key);
    else if (inner) picked[key] = pick(item, inner, scrubber);
    else if (typeof item === 'number' || typeof item === 'boolean') picked[key] = item;
  }
  return picked;
}

/** The part of an object's content that may be published. A list of where secrets lie would always be short of one. */
export function excerptOf(content: object, scrubber: Scrubber): object {
  return pick(content, NEEDED, scrubber) as object;
}
