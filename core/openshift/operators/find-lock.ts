import type { KubeEvent, KubeObject } from '../../kube/types.js';
import { leaderIn } from '../leader-record.js';
import { stemOf } from './operator.js';

/** A lock, and who has held it. */
interface LockSighting {
  name: string;
  holder: string;
}

/** No dump holds a Lease, but an Event names one whenever its holder changes. */
function sightingIn(object: KubeObject): LockSighting | undefined {
  if (object.kind === 'Event') {
    const { reason, message, involvedObject } = object as KubeEvent;
    const name = reason === 'LeaderElection' ? involvedObject?.name : undefined;
    return name === undefined ? undefined : { name, holder: String(message) };
  }
  const record = object.kind === 'Lease' || object.kind === 'ConfigMap' ? leaderIn(object) : undefined;
  return record && { name: object.metadata.name, holder: String(record.holderIdentity) };
}

/** The name of an operator's leader lock, among the objects of the namespace in which it runs. */
export function findLock(name: string, deployment: string, inHome: KubeObject[]): string | undefined {
  const sightings = inHome.flatMap((object) => sightingIn(object) ?? []);
  const held = sightings.find(({ holder }) => holder.startsWith(`${deployment}-`));
  if (held) return held.name;
  // On the host's network the holder is a node's name, and in early releases a bare UUID.
  const isNamesake = (lock: LockSighting) => stemOf(lock.name.replace(/-(lock|leader)$/, '')) === stemOf(name);
  return sightings.find(isNamesake)?.name;
}
