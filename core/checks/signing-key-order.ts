import { count } from '../base/text.js';
import { isObject, type ObjectEntry } from '../history/entries.js';
import { isPerson, lastWriteOf, OUR_MANAGER } from '../kube/managed-fields.js';
import { configMaps, isAtLeast, secrets } from '../kube/resources.js';
import { ACTIVE_SIGNING_KEY, BOUND_SIGNING_KEYS, PUBLIC_KEY, revisionOfCopy } from '../openshift/names.js';
import { kubeApiServer } from '../openshift/operators/overrides.js';
import type { OperatorConfig } from '../openshift/resources.js';
import { nodesOf } from '../openshift/revisions.js';
import { notCollected, type Check } from './check.js';

const MOST_REMEMBERED = 200;

/** Two watches may deliver in any order, but one etcd numbers the writes of both. */
function isEarlier(entry: ObjectEntry, other: ObjectEntry): boolean {
  const [version, otherVersion] = [entry, other].map(({ object }) => object.metadata.resourceVersion);
  return version && otherVersion ? !isAtLeast(version, otherVersion) : entry.t <= other.t;
}

const positionsIn = (entry: ObjectEntry<OperatorConfig> | undefined) =>
  nodesOf(entry?.object)
    .map((node) => `${node.nodeName} ${node.currentRevision}`)
    .join();

/** A token signed with a key that some node lacks is refused by that node, so the key must reach all nodes first. */
export const signingKeyOrder: Check<'signing-key-order'> = {
  id: 'signing-key-order',
  start(context) {
    /** Each version of the operator's resource in which a node had moved. */
    const moves: ObjectEntry<OperatorConfig>[] = [];
    /** The public keys by file name: of each revision, and under 0 the list from which those are cut. */
    const keys = new Map<number, Record<string, string>>();
    let active: string | undefined;
    let promotions = 0;
    let unclear: string | undefined;

    function judge(promotion: ObjectEntry, key: string) {
      const published = Object.entries(keys.get(0) ?? {});
      // A recorded value may have a note after its digest. Where the digests cannot be compared, the newest file is meant.
      const [file] = published.find(([, value]) => value.split(' ')[0] === key) ?? published.at(-1) ?? [];
      const nodes = nodesOf(moves.findLast((move) => isEarlier(move, promotion))?.object);
      if (!file || nodes.length === 0 || nodes.some(({ currentRevision = 0 }) => !keys.has(currentRevision))) {
        unclear = 'A signing key came into use, but the keys that the nodes had then were not seen.';
        return undefined;
      }
      const isComparable = key.startsWith('redacted:');
      const has = (held: Record<string, string> = {}) =>
        isComparable ? Object.values(held).some((value) => value.split(' ')[0] === key) : file in held;
      const lacking = nodes.filter(({ currentRevision = 0 }) => !has(keys.get(currentRevision)));
      const [node] = lacking;
      const object = `Secret ${kubeApiServer.namespace}/${ACTIVE_SIGNING_KEY}`;
      return (
        node && {
          operator: kubeApiServer.name,
          object,
          since: promotion.t,
          message: `${object} got a new key at ${context.when(promotion.t)}, while node ${node.nodeName} was on revision ${node.currentRevision}, which lacks it; expected every node to have the key first.`,
          measured: `${lacking.length} of ${count(nodes.length, 'node')} without the key`,
          limit: '0',
        }
      );
    }

    return {
      observe(entry) {
        if (!('resource' in entry) || entry.type === 'DELETED') return;
        const { name, namespace } = entry.object.metadata;
        if (isObject(entry, kubeApiServer.config.resource)) {
          if (positionsIn(entry) !== positionsIn(moves.at(-1))) moves.push(entry);
          if (moves.length > MOST_REMEMBERED) moves.shift();
        }
        if (namespace !== kubeApiServer.namespace) return;
        if (isObject(entry, configMaps)) {
          const revision = name === BOUND_SIGNING_KEYS ? 0 : revisionOfCopy(name, BOUND_SIGNING_KEYS);
          if (revision !== undefined) keys.set(revision, entry.object.data ?? {});
        }
        if (!isObject(entry, secrets) || name !== ACTIVE_SIGNING_KEY) return;
        const key = entry.object.data?.[PUBLIC_KEY];
        const isPromotion = key && active && key !== active && !entry.initial;
        active = key || active;
        const writer = lastWriteOf(entry.object)?.manager;
        if (!isPromotion || writer === OUR_MANAGER || isPerson(writer)) return;
        promotions++;
        if (entry.afterGap) unclear = 'A signing key came into use during a gap in the watch.';
        context.failAfter(`promotion ${promotions}`, entry.t, 0, () => judge(entry, key));
      },
      finish() {
        if (context.snapshot) return notCollected('a change of the signing key, which no dump shows');
        if (promotions === 0)
          return { verdict: 'not-applicable', message: 'No signing key was seen to come into use.' };
        if (unclear) return { verdict: 'inconclusive', message: unclear };
        return { verdict: 'passed', message: 'Every node had the new signing key before it came into use.' };
      },
    };
  },
};
