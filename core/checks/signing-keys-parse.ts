import { isObject, onsetOf, type ObjectEntry } from '../history/entries.js';
import { count } from '../base/text.js';
import { signingKeyState } from '../history/redact.js';
import { configMaps } from '../kube/resources.js';
import type { ConfigMap } from '../kube/types.js';
import { isSigningKeyMap } from '../openshift/names.js';
import { kubeApiServer } from '../openshift/operators/overrides.js';
import { revisionsInUse } from '../openshift/revisions.js';
import { notCollected, type Check } from './check.js';

/** kube-apiserver loads each entry as a file, and one bad file stops it. Entries are never removed or repaired. */
export const signingKeysParse: Check<'signing-keys-parse'> = {
  id: 'signing-keys-parse',
  start(context) {
    /** The latest version of each ConfigMap that has not been judged, since its revision is not in use. */
    const unjudged = new Map<string, ObjectEntry<ConfigMap>>();
    const states = new Map<string, ReturnType<typeof signingKeyState>>();
    const firstBad = new Map<string, number>();
    const judged = new Set<string>();

    function judge(entry: ObjectEntry<ConfigMap>): void {
      const { name, namespace } = entry.object.metadata;
      const revision = /-(\d+)$/.exec(name)?.[1];
      if (revision && !revisionsInUse(context.configOf(kubeApiServer)).has(Number(revision))) return;
      unjudged.delete(name);
      judged.add(name);
      for (const [file, value] of Object.entries(entry.object.data ?? {})) {
        if (!states.has(value)) states.set(value, signingKeyState(value));
        if (states.get(value) !== 'invalid') continue;
        const since = firstBad.get(file + value) ?? onsetOf(entry);
        firstBad.set(file + value, since);
        const what = value.trim() === '' ? 'is empty' : 'holds no RSA or ECDSA key';
        context.fail({
          key: `${name} ${file}`,
          operator: kubeApiServer.name,
          object: `ConfigMap ${namespace}/${name}`,
          since,
          message: `Signing key ${file} in ConfigMap ${namespace}/${name} ${what}${Number.isFinite(since) ? ` (since ${context.when(since)})` : ''}; expected a public key, without which kube-apiserver cannot start.`,
        });
      }
    }

    return {
      observe(entry) {
        if (isObject(entry, kubeApiServer.config.resource)) for (const each of unjudged.values()) judge(each);
        if (!isObject(entry, configMaps)) return;
        const { name, namespace } = entry.object.metadata;
        if (namespace !== kubeApiServer.namespace || !isSigningKeyMap(name)) return;
        if (entry.type === 'DELETED') {
          unjudged.delete(name);
          return;
        }
        unjudged.set(name, entry);
        judge(entry);
      },
      finish() {
        const seen = [...states.values()];
        if (judged.size === 0) return notCollected('the ConfigMaps of token signing keys');
        if (seen.length === 0)
          return { verdict: 'inconclusive', message: 'The ConfigMaps of token signing keys hold no key at all.' };
        if (seen.includes('unknown'))
          return { verdict: 'inconclusive', message: 'A signing key was too long to be recorded.' };
        return {
          verdict: 'passed',
          message: `Every signing key parses, in ${count(judged.size, 'ConfigMap')}.`,
          measured: `0 bad of ${count(seen.length, 'key')}`,
          limit: '0',
        };
      },
    };
  },
};
