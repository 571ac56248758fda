import { formatDuration } from '../base/durations.js';
import { count } from '../base/text.js';
import type { Drift, HealClaim } from '../history/entries.js';
import { describeObject } from '../kube/resources.js';
import { logCommandOf } from '../openshift/operators/operator.js';
import { type Check, notCollected, type Problem } from './check.js';
import { describeDrift, healingOf, lostKeysIn } from './healed.js';
import { type Repair, Repairs } from './repairs.js';

/** What an operator owns comes back as it was, or validly made anew, and stays so. Otherwise the operator says so. */
export const healsOrSaysSo: Check<'heals-or-says-so'> = {
  id: 'heals-or-says-so',
  start(context) {
    const { deadlines, operators } = context;
    const repairs = new Repairs(operators);
    const claims = new Map<string, HealClaim>();
    const healed = new Set<string>();
    /** An undo may take several requests, and the operator may clear its condition after the first. */
    const undoing = new Set<string>();
    const kept = new Set<string>();

    function problem({ object, operator }: HealClaim, since: number, what: string): Omit<Problem, 'key'> {
      const known = operators.named(operator ?? '');
      const see = known && logCommandOf(known);
      return {
        operator,
        object,
        since,
        message: `${object} ${what}\n  fault  ${context.when(since)}${see ? `\n  see    ${see}` : ''}`,
      };
    }

    function limitOf({ within, operator }: HealClaim, since: number): number {
      if (within !== undefined) return within;
      const hasSynced = operator === undefined || repairs.hasSynced(operator, since);
      return hasSynced ? deadlines.heal : Math.max(deadlines.heal, deadlines.resync);
    }

    function awaitRepair(claim: HealClaim, repair: Repair, from: number, wait: number): void {
      const { since, earlier } = repair;
      const { object, operator, managers, orSaySo } = claim;
      const judge = (elapsed: number) => {
        const { drift } = repair;
        const limit = limitOf(claim, since);
        const hasSaidSo = orSaySo && repairs.saidSince(operator, object).length > 0;
        if (hasSaidSo) kept.add(object);
        if (undoing.has(object)) return undefined;
        if (hasSaidSo || wait < limit) {
          awaitRepair(claim, repair, from, wait + deadlines.stillness + 1);
          return undefined;
        }
        if (!drift || (!claims.has(object) && repairs.size > 1)) return undefined;
        const silence = orSaySo ? `, and no condition of the ${operator} operator says so` : '';
        const what = `was not reconciled in ${formatDuration(elapsed)}${silence}: ${describeDrift(drift, earlier, managers)}.`;
        return { ...problem(claim, since, what), measured: formatDuration(elapsed), limit: formatDuration(limit) };
      };
      context.cancel(object);
      context.failAfter(object, from, wait, judge, operator);
    }

    function awaitRelapse(claim: HealClaim, { since, earlier }: Repair, drift: Drift, t: number): void {
      const what = `was repaired, but did not stay so: at ${context.when(t)} ${describeDrift(drift, earlier, claim.managers)}.`;
      context.keepWatching(t + deadlines.stillness, claim.operator);
      context.failAfter(claim.object, t, deadlines.stillness, () => problem(claim, since, what), claim.operator);
    }

    function judgeClaim(claim: HealClaim, t: number): void {
      const { object, managers, within = deadlines.heal } = claim;
      const repair = repairs.of(object);
      if (!repair?.drift || repair.isUndone) return;
      const healing = healingOf(repair.drift, repair.earlier, managers);
      if (healing === 'healed') {
        context.cancel(object);
        healed.add(object);
        kept.add(object);
      } else if (healed.has(object)) awaitRelapse(claim, repair, repair.drift, t);
      else if (healing === 'drifted') awaitRepair(claim, repair, repair.since, within);
      // New values are watched for a relapse, and then the fault is repeated. That takes our own time.
      else awaitRepair(claim, repair, t, within + deadlines.relapse + deadlines.request);
    }

    /** What an operator says it created owes its values even where no step says so. A write to anything else may be
     * the very reason why it cannot heal, so that holds only of a lone fault. */
    function judgeUnclaimed(drift: Drift): void {
      const { object } = drift;
      const repair = repairs.of(object);
      const operator = operators.allIn(/ (.*)\//.exec(object)?.[1])[0]?.name;
      if (!repair || repair.isUndone || !repairs.wasCreated(object) || !operator) return;
      // Twice the usual time, so that a scenario's own expectation speaks first.
      const claim = {
        object,
        operator,
        orSaySo: true,
        within: deadlines.recreate * 2,
        managers: drift.fields.flatMap(({ managers = [] }) => managers),
      };
      if (drift.isMissing || lostKeysIn(drift).length > 0)
        return awaitRepair(claim, repair, repair.since, claim.within);
      context.cancel(object);
      if (repair.first && (repair.first.isMissing || lostKeysIn(repair.first).length > 0)) kept.add(object);
    }

    return {
      observe(entry) {
        if (context.snapshot || context.judgesPast) return;
        repairs.observe(entry);
        if ('heal' in entry) {
          claims.set(entry.heal.object, entry.heal);
          judgeClaim(entry.heal, entry.t);
        } else if ('drift' in entry) {
          const claim = claims.get(entry.drift.object);
          if (claim) judgeClaim(claim, entry.t);
          else judgeUnclaimed(entry.drift);
        } else if ('write' in entry) {
          if (entry.write.purpose === 'undo') undoing.add(describeObject(entry.write));
          if (entry.write.purpose === 'fault') undoing.delete(describeObject(entry.write));
        } else if ('wrote' in entry && entry.wrote.purpose !== 'nudge') {
          // Whatever follows another write of ours may be its doing.
          for (const object of [entry.wrote.object, ...healed]) {
            context.cancel(object);
            claims.delete(object);
          }
          healed.clear();
        }
      },
      finish() {
        if (context.snapshot) return notCollected('what follows a disturbance, which no dump shows');
        if (kept.size === 0)
          return { verdict: 'not-applicable', message: "Nothing of an operator's own was left to heal." };
        return {
          verdict: 'passed',
          message: `${count(kept.size, 'disturbed object')} healed, or the operator said so.`,
        };
      },
    };
  },
};
