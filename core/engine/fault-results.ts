import { Damage } from '../checks/ledger/damage.js';
import type { Ledger } from '../checks/ledger/ledger.js';
import { principalAccounts } from '../checks/ledger/wording.js';
import type { FaultResult } from '../report/results.js';

/** The ledger's accounts, as results.json has them. `clean` makes a text fit to publish. */
export function faultResults({ accounts }: Ledger, clean: (text: string) => string): FaultResult[] {
  return principalAccounts(accounts).map((account) => {
    const { kind, object, verb, sentAt } = account.fault;
    const { outcome, shown, resolvedAt } = account.standing();
    return {
      kind,
      object: clean(object),
      verb,
      outcome: outcome === 'pending' ? 'open' : outcome,
      ...(account instanceof Damage && { state: account.state, nudgedAt: account.nudgedAt }),
      shown: clean(`${object} ${shown}.`),
      at: sentAt,
      ms: resolvedAt === undefined ? undefined : Math.max(0, resolvedAt - sentAt),
    };
  });
}

/** Wall time from the first fault until all were resolved, each awaited reaction had come, and the operators had settled. */
export function recoveryTime({ accounts, assertions }: Ledger, settledAt: number): number | undefined {
  const first = accounts[0]?.fault.sentAt;
  if (first === undefined) return undefined;
  const resolved = accounts.map((account) => account.standing().resolvedAt ?? 0);
  const reactions = assertions.map(({ proof }) => (proof.shows === 'reaction' ? (proof.at ?? 0) : 0));
  return [...resolved, ...reactions, settledAt].reduce((a, b) => Math.max(a, b), first) - first;
}
