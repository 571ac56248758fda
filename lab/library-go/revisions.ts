import { pause } from '../../core/base/pause.js';
import { configMaps, secrets, type Ref, type Resource } from '../../core/kube/resources.js';
import { together } from '../api/loop.js';
import { configMap } from '../api/resources.js';
import { apply, sameData, type Stored, type StoredContent } from './apply.js';
import type { Controller, SyncContext } from './controller.js';

/** The real operators take 6 to 34 s, mostly throttled by their own client. */
const BUILD_TIME = 250;
const READY = 'operator.openshift.io/revision-ready';
const TOKEN_TYPE = 'kubernetes.io/service-account-token';

/** An object in the operand's namespace, of which each revision has a numbered copy. */
export interface RevisionInput {
  resource: Resource<Stored>;
  name: string;
  optional?: boolean;
}

export const requiredConfigMap = (name: string): RevisionInput => ({ resource: configMaps, name });
export const requiredSecret = (name: string): RevisionInput => ({ resource: secrets, name });
export const optionalSecret = (name: string): RevisionInput => ({ resource: secrets, name, optional: true });

/** Where a faulty operator departs from a healthy one. */
export interface RevisionQuirks {
  /** What becomes of a service account token. By default, an inert copy, and only of a filled one. */
  copyToken?: ((source: Stored) => StoredContent) | undefined;
  /** A reason for a revision although no input has changed. */
  pretext?: (() => string | undefined) | undefined;
}

/** Opaque and without the account's annotations, so that the token controller leaves it alone. */
export function inertCopy({ data }: Stored): StoredContent {
  return { type: 'Opaque', data };
}

function guardedCopy(source: Stored): StoredContent {
  const { namespace, name } = source.metadata;
  if (!source.data?.token) throw new Error(`secret ${namespace}/${name} doesn't have a token yet`);
  return inertCopy(source);
}

export function exactCopy({ type, data, immutable, metadata: { annotations, finalizers } }: Stored): StoredContent {
  return { type, data, immutable, metadata: { annotations, finalizers } };
}

function refOf({ component }: SyncContext, { resource, name }: RevisionInput, revision?: number): Ref<Stored> {
  return {
    resource,
    namespace: component.operandNamespace,
    name: revision === undefined ? name : `${name}-${revision}`,
  };
}

function read(context: SyncContext, input: RevisionInput): Stored | undefined {
  const source = context.cluster.get(refOf(context, input));
  if (!source && !input.optional) throw new Error(`${input.resource.kind.toLowerCase()} "${input.name}" not found`);
  return source;
}

function difference(context: SyncContext, input: RevisionInput, latest: number): string[] {
  const source = read(context, input);
  const copy = context.cluster.get(refOf(context, input, latest));
  const kind = input.resource.kind.toLowerCase();
  const subject = `${input.optional ? 'optional' : 'required'} ${kind}/${input.name}`;
  if (!source) return copy ? [`${subject} has been deleted`] : [];
  if (!copy) return [input.optional ? `${subject} has been created` : `${kind} "${input.name}-${latest}" not found`];
  return sameData(source, copy) ? [] : [`${subject} has changed`];
}

/** A failure leaves the revision half made, as the real operator does, and the next attempt reuses it. */
async function build(
  context: SyncContext,
  inputs: RevisionInput[],
  quirks: RevisionQuirks,
  revision: number,
  reason: string,
) {
  const { cluster, component, signal } = context;
  const labels = { 'operator.openshift.io/controller-instance-name': `${component.name}-RevisionController` };
  const record = configMap(component.operandNamespace, `revision-status-${revision}`);
  const data = { revision: String(revision), reason };
  const owner = await apply(context, record, { metadata: { labels, annotations: { [READY]: 'false' } }, data });
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: record.name, uid: owner.metadata.uid ?? '' }];
  const copy = async (input: RevisionInput) => {
    const source = read(context, input);
    if (!source) return;
    const content = source.type === TOKEN_TYPE ? (quirks.copyToken ?? guardedCopy)(source) : exactCopy(source);
    const metadata = { ...content.metadata, labels, ownerReferences };
    await apply(context, refOf(context, input, revision), { ...content, metadata });
  };
  const copyAll = (resource: Resource) => inputs.filter((input) => input.resource === resource).map(copy);
  await together([...copyAll(configMaps), pause(revision > 1 ? BUILD_TIME : 0, signal)]);
  await together(copyAll(secrets));
  await cluster.patch(configMaps, owner, { metadata: { annotations: { [READY]: 'true' } } });
}

/** Cuts a revision whenever an input differs from its copy in the latest one. */
export function revisionController(inputs: RevisionInput[], quirks: RevisionQuirks = {}): Controller {
  return {
    name: 'RevisionController',
    async sync(context) {
      const { cluster, status, events } = context;
      const latest = status.latestRevision;
      const complete = (input: RevisionInput) => input.optional || cluster.get(refOf(context, input))?.data;
      if (latest === 0 && !inputs.every(complete)) return;
      const differences = inputs.flatMap((input) => difference(context, input, latest));
      const reason = (latest === 0 ? differences[0] : differences.join(',')) || quirks.pretext?.();
      if (!reason) return;
      const announcement = `new revision ${latest + 1} triggered by ${JSON.stringify(reason)}`;
      events.record('StartingNewRevision', announcement);
      await build(context, inputs, quirks, latest + 1, reason);
      await status.update({ latestAvailableRevision: latest + 1 });
      events.record('RevisionTriggered', announcement);
    },
  };
}
