import { formatDuration } from '../base/durations.js';
import { count } from '../base/text.js';
import { notCollected, type Check } from './check.js';
import { Damage } from './ledger/damage.js';
import { describeFailure } from './ledger/wording.js';

/**
 * What an operator keeps comes back as it was, or validly made anew, and stays so. Otherwise the operator says so. The
 * ledger judges that, and this check ends the scenario as soon as no later step could change the ledger's answer.
 */
export const healsOrSaysSo: Check<'heals-or-says-so'> = {
  id: 'heals-or-says-so',
  start(context) {
    const { ledger, operators, snapshot, isScript } = context;
    const damages = () => ledger.accounts.filter((account) => account instanceof Damage);

    return {
      observe(entry) {
        if (!('tick' in entry || 'heal' in entry || 'stepsEnded' in entry)) return;
        for (const damage of damages()) {
          // A later line of a spec may still give the object more time. A script may be waiting for it without end.
          const isFinal = damage.claim !== undefined || isScript || ledger.stepsEndedAt !== undefined;
          const { outcome, overdue } = damage.standing();
          if (!isFinal || outcome !== 'failed') continue;
          const { object, sentAt, operator = '' } = damage.fault;
          context.fail({
            key: object,
            object,
            since: sentAt,
            operator: ledger.involved.has(operator) ? operator : undefined,
            message: describeFailure(damage, operators),
            ...(overdue && { measured: formatDuration(overdue.ms), limit: formatDuration(overdue.limit) }),
          });
        }
      },
      finish() {
        if (snapshot) return notCollected('what follows a disturbance, which no dump shows');
        const kept = damages().filter(
          (damage) => damage.standing().outcome === 'resolved' || damage.reports().length > 0,
        );
        const objects = new Set(kept.map(({ fault }) => fault.object));
        if (objects.size === 0)
          return { verdict: 'not-applicable', message: "Nothing of an operator's own was seen to heal." };
        return {
          verdict: 'passed',
          message: `${count(objects.size, 'disturbed object')} healed, or the operator said so.`,
        };
      },
    };
  },
};
