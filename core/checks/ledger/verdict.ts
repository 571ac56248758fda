import { count, firstLine } from '../../base/text.js';
import type { Decision, Finding } from '../../base/verdict.js';
import type { Judge } from '../judge.js';
import type { Account, MetAssertion } from './account.js';
import type { Ledger } from './ledger.js';
import { atLine, describeAccount, describeFailure, summarizeAccounts } from './wording.js';

const inconclusive = (reason: string): Decision => ({ verdict: 'inconclusive', reason });
const having = ({ accounts }: Ledger, ...outcomes: string[]): Account[] =>
  accounts.filter((account) => outcomes.includes(account.standing().outcome));

/** The findings of the checks, with those of the scenario's own in place of their namesakes. */
function findingsIn(judge: Judge): Finding[] {
  const own = judge.ledger.ending?.ownFindings ?? [];
  return [...judge.finish().findings.filter(({ check }) => own.every((other) => other.check !== check)), ...own];
}

function failureIn(ledger: Ledger): string | undefined {
  const [failed] = having(ledger, 'failed');
  if (failed) return describeFailure(failed, ledger.operators);
  const lapsed = ledger.assertions.find(({ lapse }) => lapse?.mustLast);
  return (
    lapsed && `"${lapsed.title}" was met, but did not last: in the end ${lapsed.lapse?.seen}.${atLine(lapsed.line)}`
  );
}

/** Why the last assertion does not help, as a sentence to append. */
function remarkOn(assertion: MetAssertion | undefined): string {
  if (!assertion) return '';
  const { title, proof, lapse, line } = assertion;
  const why = proof.shows === 'nothing' ? proof.why : lapse && `it did not last: in the end ${lapse.seen}`;
  return why ? `\n  note   "${title}" was met, but ${why}.${atLine(line)}` : '';
}

/** With no fault there is nothing to recover from. Such a scenario only asks how the cluster is, and claims no more. */
function decideWithoutFaults({ ledger, header }: Judge, checks: string): Decision {
  const { readOnly, isScript } = header.scenario ?? {};
  const { assertions, hasNudged } = ledger;
  if ((readOnly || isScript) && assertions.length > 0)
    return { verdict: 'passed', reason: `Nothing was disturbed. Every expectation was met, and ${checks}.` };
  const held = assertions.find(({ proof, lapse }) => proof.shows === 'held' && !lapse);
  if (hasNudged && held)
    return { verdict: 'passed', reason: `The operator was only made to sync. "${held.title}" was met, and ${checks}.` };
  return inconclusive(`The scenario ${readOnly ? 'expected' : 'disturbed'} nothing, so it proves nothing.`);
}

function decideOnFaults(ledger: Ledger, checks: string): Decision {
  const [unsettled] = [
    ...having(ledger, 'open').filter(({ fault }) => fault.kind === 'damage' || fault.kind === 'node'),
    ...having(ledger, 'pending'),
  ];
  if (unsettled) return inconclusive(describeFailure(unsettled, ledger.operators));
  const resolved = having(ledger, 'resolved');
  if (resolved.length === 0) {
    const why = summarizeAccounts('Nothing shows that the cluster recovered, reacted or held.', ledger.accounts);
    const hint =
      ledger.involved.size === 0 &&
      '\n  hint   No operator is known to read what was written. Name one with "disturbs".';
    return inconclusive(why + (remarkOn(ledger.assertions.at(-1)) || hint || ''));
  }
  if (!ledger.hasBeenQuiet)
    return inconclusive('No quiet period followed the last fault, so a later failure may have been missed.');
  const missed = ledger.repairedByUs
    .map((object) => ledger.damageIn(object))
    .find((damage) => damage && !damage.fault.isShared && resolved.includes(damage) && !damage.isClosed);
  if (missed)
    return inconclusive(`${describeAccount(missed)} Yet the cleanup had to repair it, so the recovery was not whole.`);
  return { verdict: 'passed', reason: summarizeAccounts('', ledger.accounts, `After that, ${checks}.`) };
}

/** Evidence of a failure outranks everything, and missing evidence outranks a pass. */
function decideOnRecovery(judge: Judge): Decision {
  const { ledger, kept } = judge;
  const findings = findingsIn(judge);
  const failed = findings.filter(({ verdict }) => verdict === 'failed').sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
  if (failed[0]) return { verdict: 'failed', reason: failed[0].message };
  if (!ledger.ending) return inconclusive('The history ends before its scenario did.');
  if (ledger.ending.stop) return ledger.ending.stop;

  const failure = failureIn(ledger);
  if (failure) return { verdict: 'failed', reason: failure };
  const unproven = findings.find(({ check, verdict }) => kept.has(check) && verdict !== 'passed');
  if (unproven) return inconclusive(`${unproven.check} could not be judged. ${unproven.message}`);
  const checks = `${count(findings.filter(({ verdict }) => verdict === 'passed').length, 'check')} held`;
  return ledger.accounts.length === 0 ? decideWithoutFaults(judge, checks) : decideOnFaults(ledger, checks);
}

/** The verdict of a scenario whose history the judge has seen, be that a live one or a recording. */
export function decide(judge: Judge): Decision {
  const { verdict, reason } = decideOnRecovery(judge);
  const objection = judge.availability.objection();
  if (objection && (verdict === 'passed' || (verdict === 'inconclusive' && objection.verdict === 'failed')))
    return objection;
  const downtime = judge.availability.remark()?.text;
  if (!downtime) return { verdict, reason };
  // The first line of any other verdict is its cause.
  if (verdict !== 'passed') return { verdict, reason: `${reason}\n  note   ${downtime}` };
  return { verdict, reason: `${firstLine(reason)} ${downtime}${reason.slice(firstLine(reason).length)}` };
}
