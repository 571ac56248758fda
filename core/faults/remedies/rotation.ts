import { configMaps, secrets } from '../../kube/resources.js';
import type { Secret } from '../../kube/types.js';
import { keyIdOf, NEXT_KEY, publicKeyOf } from '../../openshift/key-rotation.js';
import { ACTIVE_SIGNING_KEY, BOUND_SIGNING_KEYS } from '../../openshift/names.js';
import { kubeApiServer } from '../../openshift/operators/overrides.js';
import { parsesAsSigningKey } from '../../openshift/signing-key.js';
import { waitForObject } from '../../kube/watch.js';
import type { EntryOf } from '../journal.js';
import { commandFor } from '../oc.js';
import { receiptFor } from '../receipt.js';
import { signingKeyId } from '../token-probe.js';
import { readCurrent, type UndoContext, type Undone } from './context.js';

const { namespace, config } = kubeApiServer;
const ACTIVE_KEY = { resource: secrets, namespace, name: ACTIVE_SIGNING_KEY };
const PUBLISHED_KEYS = { resource: configMaps, namespace, name: BOUND_SIGNING_KEYS };

/**
 * Finishes a rotation of the token signing key. kube-apiserver reads the active key only when it starts, so without a
 * rollout the old key goes on signing, and the cluster renews its pull Secrets without end.
 */
export async function finishRotation(context: UndoContext, { uid }: EntryOf<'rotation'>): Promise<Undone | undefined> {
  const { client, options, scrubber, deadline, rolloutDeadline = deadline } = context;
  const { signal } = options;
  const patch = { spec: { forceRedeploymentReason: `a new signing key, ${new Date().toISOString()}` } };
  const command = commandFor({ verb: 'patch', ref: config, patch }, scrubber);
  const unfinished = (why: string): Undone => {
    signal?.throwIfAborted();
    return {
      outcome: 'left',
      note: `The old key goes on signing, as ${why}. Once the new key is active, run: ${command}`,
    };
  };

  const old = await readCurrent(context, NEXT_KEY);
  if (old?.metadata.uid === uid && publicKeyOf(old) === publicKeyOf(await readCurrent(context, ACTIVE_KEY)))
    return undefined;
  const hasKey = (secret: Secret | undefined) => publicKeyOf(secret) !== undefined;
  if (!(await waitForObject(client, NEXT_KEY, hasKey, deadline, signal)))
    return unfinished('the operator has made no new one');
  const next = publicKeyOf(await readCurrent(context, NEXT_KEY));
  if ((await signingKeyId(client, signal)) === keyIdOf(next)) return undefined;

  const published = Object.values((await client.get(PUBLISHED_KEYS, { signal }))?.data ?? {});
  if (!published.every(parsesAsSigningKey)) return unfinished('kube-apiserver would not start with the published keys');
  const isPromoted = (secret: Secret | undefined) => publicKeyOf(secret) === next;
  if (!(await waitForObject(client, ACTIVE_KEY, isPromoted, rolloutDeadline, signal)))
    return unfinished('the operator has not promoted the new one');

  context.announce?.('patch', config);
  const receipt = receiptFor(config, await client.patch(config, patch, options));
  const note = 'Started a rollout of kube-apiserver, so that the new key signs. It is still running';
  return { outcome: 'left', note, command, receipt };
}
