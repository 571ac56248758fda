import { InputError } from '../../core/base/errors.js';
import { groupBy } from '../../core/base/group-by.js';
import { familyOf, type Case } from './cases.js';
import type { OmittedCases } from './known-failures.js';
import { FAULT_NAMES } from './operator-faults/fault-cases.js';
import type { Trigger } from './operator-faults/triggers.js';
import type { CaseFilter, SweepPlan } from './plan.js';

/** Every case that a repair could have. Which of them it does have is known only once it has been watched. */
export function faultCasesOf({ target }: Trigger): OmittedCases {
  return { object: target.name, disturbances: FAULT_NAMES };
}

/** What is dropped is noted as omitted, so that no known failure counts as fixed because its case did not run. */
function keeping(
  plan: SweepPlan,
  keepsCase: (sweepCase: Case) => boolean,
  keepsTrigger: (trigger: Trigger) => boolean,
): SweepPlan {
  const otherCases = plan.cases.filter((each) => !keepsCase(each));
  const otherTriggers = plan.triggers.filter((trigger) => !keepsTrigger(trigger));
  return {
    ...plan,
    cases: plan.cases.filter(keepsCase),
    triggers: plan.triggers.filter(keepsTrigger),
    omitted: [
      ...plan.omitted,
      ...otherCases.map(({ target, name }) => ({ object: target.name, disturbances: [name] })),
      ...otherTriggers.map(faultCasesOf),
    ],
  };
}

/** The plans of one shard. The cases of all plans are dealt out in turn. */
export function plansOfShard(plans: SweepPlan[], { index, total }: { index: number; total: number }): SweepPlan[] {
  const selected = plans.flatMap(({ cases }) => cases);
  const ours = new Set(selected.filter((_, place) => place % total === index - 1));
  // A repair goes with its case, and the others with the first shard.
  const isOurs = ({ base }: Trigger) => (base && selected.includes(base) ? ours.has(base) : index === 1);
  return plans.map((plan) => keeping(plan, (sweepCase) => ours.has(sweepCase), isOurs));
}

/** One case of each kind of object and disturbance, and none of the operator's own faults. A repair tests more than an input. */
export function quickPlan(plan: SweepPlan): SweepPlan {
  const alike = groupBy(plan.cases, (sweepCase) => `${sweepCase.target.ref.resource.id} ${familyOf(sweepCase)}`);
  const chosen = new Set([...alike.values()].map((cases) => cases.find(({ mustHeal }) => mustHeal) ?? cases[0]));
  return keeping(
    plan,
    (sweepCase) => chosen.has(sweepCase),
    () => false,
  );
}

/** A mistyped `--only` would test less than was asked for, and a mistyped `--exclude` would disturb what was to be spared. */
export function refuseIdlePatterns(plans: SweepPlan[], filter: CaseFilter): void {
  for (const flag of ['only', 'exclude'] as const) {
    const idle = filter[flag].find((pattern) => !plans.some((plan) => plan.hasMatchFor(pattern, flag)));
    if (idle !== undefined)
      throw new InputError(`No case matches --${flag} ${idle}. To see the cases, leave it out and add --dry-run.`);
  }
}
