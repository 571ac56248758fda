import { isObject, onsetOf, type ObjectEntry } from '../history/entries.js';
import { count } from '../base/text.js';
import { secrets } from '../kube/resources.js';
import type { Secret } from '../kube/types.js';
import { formatDuration } from '../base/durations.js';
import { ENCRYPTION_CONFIG, revisionOfCopy } from '../openshift/names.js';
import { logCommandOf, type Operator } from '../openshift/operators/operator.js';
import { notCollected, type Check } from './check.js';

interface Chain {
  config?: { content: string; entry: ObjectEntry<Secret> } | undefined;
  copies: Map<number, string>;
  /** When the config moved ahead of its copies. */
  aheadSince?: number | undefined;
}

/** The stalled operator reports Available, not Progressing and not Degraded. The missing copy is the only sign. */
export const encryptionProgresses: Check<'encryption-progresses'> = {
  id: 'encryption-progresses',
  start(context) {
    const chains = new Map<Operator, Chain>();
    const limit = context.deadlines.encryptionRevision;
    let sawSecrets = false;
    let slowest = 0;

    /** For a config that was there before us. Without managedFields, only a first config's age is known. */
    function writtenAt({ t, initial, object: { metadata } }: ObjectEntry<Secret>, isFirst: boolean): number {
      if (!initial) return t;
      const stamp = isFirst ? metadata.creationTimestamp : metadata.managedFields?.[0]?.time;
      return context.timeOf(stamp) ?? (context.snapshot ? Infinity : t);
    }

    function compare(operator: Operator, chain: Chain, now: ObjectEntry): void {
      const { config, copies } = chain;
      context.cancel(operator.name);
      if (!config || copies.get(Math.max(...copies.keys())) === config.content) {
        if (chain.aheadSince !== undefined && !now.initial) slowest = Math.max(slowest, now.t - chain.aheadSince);
        chain.aheadSince = undefined;
        return;
      }
      const written = writtenAt(config.entry, copies.size === 0);
      const since = (chain.aheadSince = now.initial ? written : (chain.aheadSince ?? written));
      context.failAfter(
        operator.name,
        since,
        limit,
        (elapsed) => {
          const level = context.configOf(operator)?.spec?.operatorLogLevel || 'Normal';
          return {
            operator: operator.name,
            object: `Secret ${operator.namespace}/${ENCRYPTION_CONFIG}`,
            since: Math.min(since, onsetOf(config.entry)),
            message:
              `Secret ${operator.namespace}/${ENCRYPTION_CONFIG} changed at ${context.when(since)}, and the ${operator.name} operator (log level ${level}) ` +
              `cut no revision with it in ${formatDuration(elapsed)}; expected an ${ENCRYPTION_CONFIG}-N within ${formatDuration(limit)}.\n` +
              `  see    ${logCommandOf(operator)}`,
            measured: `none in ${formatDuration(elapsed)}`,
            limit: formatDuration(limit),
          };
        },
        operator.name,
      );
    }

    return {
      observe(entry) {
        if (!isObject(entry, secrets)) return;
        const { name, namespace } = entry.object.metadata;
        const operator = context.operators.in(namespace);
        if (!operator?.encrypts.length || namespace !== operator.namespace) return;
        sawSecrets = true;
        const revision = revisionOfCopy(name, ENCRYPTION_CONFIG);
        if (name !== ENCRYPTION_CONFIG && revision === undefined) return;
        const chain: Chain = chains.get(operator) ?? { copies: new Map() };
        chains.set(operator, chain);
        const content = entry.object.data?.[ENCRYPTION_CONFIG] ?? '';
        if (revision !== undefined) {
          if (entry.type === 'DELETED') chain.copies.delete(revision);
          else chain.copies.set(revision, content);
        } else if (entry.type === 'DELETED') chain.config = undefined;
        else if (chain.config?.content !== content) chain.config = { content, entry };
        compare(operator, chain, entry);
      },
      finish() {
        if (!sawSecrets) return notCollected("the API servers' Secrets");
        if (chains.size === 0)
          return { verdict: 'not-applicable', message: `No API server has an ${ENCRYPTION_CONFIG}.` };
        const [waiting] = [...chains]
          .filter(([, chain]) => chain.aheadSince !== undefined)
          .map(([operator]) => operator.namespace);
        if (waiting)
          return {
            verdict: 'inconclusive',
            message: `Secret ${waiting}/${ENCRYPTION_CONFIG} has no revision yet, and is not known to be ${formatDuration(limit)} old.`,
          };
        const message = `Each ${ENCRYPTION_CONFIG} reached a revision, in ${count(chains.size, 'API server')}.`;
        return {
          verdict: 'passed',
          message,
          ...(slowest > 0 && { measured: `${formatDuration(slowest)} at most`, limit: formatDuration(limit) }),
        };
      },
    };
  },
};
