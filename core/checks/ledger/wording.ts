import { formatDuration } from '../../base/durations.js';
import { count } from '../../base/text.js';
import type { OperatorIndex } from '../../openshift/operators/operator-index.js';
import { logCommandOf } from '../../openshift/operators/operator.js';
import type { Account } from './account.js';

const MOST_LISTED = 20;
const WHAT_TO_SAY =
  'No operator is known to manage it. Say what you expect: toHeal() or toStay() in a spec, "heals" or "stays" in a script.';

export function atLine(line: string | undefined): string {
  return line ? `\n  at     ${line}` : '';
}

/** "Secret ns/csr-signer recovered in 2 s." */
export function describeAccount(account: Account): string {
  return `${account.fault.object} ${account.standing().shown}.`;
}

/** An account that keeps a scenario from passing, with where to look next. */
export function describeFailure(account: Account, operators: OperatorIndex): string {
  const { kind, sentAt, line, operator = '', isOwed } = account.fault;
  const known = operators.named(operator);
  const logs = isOwed && known ? logCommandOf(known) : undefined;
  const lines = [
    describeAccount(account),
    kind === 'damage' && !isOwed && `  hint   ${WHAT_TO_SAY}`,
    `  fault  +${formatDuration(sentAt)}`,
    logs && `  see    ${logs}`,
  ];
  return lines.filter(Boolean).join('\n') + atLine(line);
}

/** One account for each object and verb: of a loop of writes, the last one that says most. */
export function principalAccounts(accounts: readonly Account[]): Account[] {
  const weight = (account: Account) =>
    ['set-up', 'resolved', 'pending', 'open', 'failed'].indexOf(account.standing().outcome);
  const chosen = new Map<string, Account>();
  for (const account of accounts) {
    const key = `${account.fault.kind} ${account.fault.verb} ${account.fault.object}`;
    const known = chosen.get(key);
    // A stimulus that was answered is not made doubtful by a later one, such as the setting's way back.
    const isAnswered =
      account.fault.kind === 'stimulus' &&
      known?.standing().outcome === 'resolved' &&
      account.standing().outcome === 'open';
    if (!known || (weight(account) >= weight(known) && !isAnswered)) chosen.set(key, account);
  }
  return [...chosen.values()];
}

/** What came of each fault, between two sentences. A single fault stands in the first line, and several below it. */
export function summarizeAccounts(opening: string, accounts: readonly Account[], closing = ''): string {
  const principal = principalAccounts(accounts);
  const sentences = principal.map(describeAccount);
  if (sentences.length === 1) return [opening, ...sentences, closing].filter(Boolean).join(' ');
  const resolved = principal.filter((account) => account.standing().outcome === 'resolved');
  const verb = resolved.some(({ fault }) => fault.kind === 'stimulus') ? 'dealt with' : 'recovered from';
  const owed = principal.filter((account) => account.standing().outcome !== 'set-up').length;
  const setUp = owed < principal.length ? `, besides ${principal.length - owed} that it was not asked to repair` : '';
  const tally = `The cluster ${verb} ${resolved.length} of ${count(owed, 'fault')}${setUp}.`;
  const more = sentences.length > MOST_LISTED ? [`and ${sentences.length - MOST_LISTED} more`] : [];
  const listed = [...sentences.slice(0, MOST_LISTED), ...more].map((sentence) => `  fault  ${sentence}`);
  return [[opening || tally, closing].filter(Boolean).join(' '), ...listed].join('\n');
}
