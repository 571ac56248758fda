import { describeRef, leases, type Ref } from '../kube/resources.js';
import type { Duration } from '../openshift/deadlines.js';
import type { Operator } from '../openshift/operators/operator.js';
import { clusterVersion, conditionOf } from '../openshift/resources.js';
import { settled } from '../openshift/settled.js';
import { gapBetweenNudges, isAtRest, needsNudgeToRest, worksInPasses } from './activity.js';
import type { Driver, ScenarioState, Wait } from './driver.js';
import { exposuresOf, garbledIn } from './exposure.js';
import { whyOperandIsIdle } from './operand-leaders.js';

/** Why the operator has not settled, if so. A lab's rollout harms nobody, and is not worth minutes after each fault. */
function whyUnsettled(state: ScenarioState, operator: Operator, skipsRollout: boolean): string | undefined {
  const { now, before, time } = state;
  const garbled = garbledIn(now, operator);
  if (garbled) return `${describeRef(garbled)} still holds a garbled value`;
  if (worksInPasses(operator) && conditionOf(now.get(clusterVersion), 'Progressing')?.status === 'True')
    return 'its pass is not over';
  const { holds, seen } = settled(now, operator, time, skipsRollout);
  return whyOperandIsIdle(now, before, operator) ?? (holds ? undefined : seen);
}

/** "the dns operator", or "the dns and ingress operators". */
export function describeOperators(operators: Operator[]): string {
  const names = new Intl.ListFormat('en').format(operators.map(({ name }) => name));
  return `the ${names} operator${operators.length > 1 ? 's' : ''}`;
}

/** The `nudges` of a wait for one operator to come to rest. */
export function nudgesToRest({ deadlines }: Driver, operator: Operator): Wait['nudges'] {
  return (state) => (needsNudgeToRest(state.pulseOf(operator), deadlines) ? [operator] : []);
}

/** Whether the operator is at rest after our write. One that keeps trying has had its chance, and the checks judge whether that is a loop. */
export function hasDealtWithWrite({ deadlines }: Driver, operator: Operator, state: ScenarioState): boolean {
  const pulse = state.pulseOf(operator);
  return (isAtRest(pulse, deadlines) && !state.isUndecided) || pulse.sinceWrite >= deadlines.recreate;
}

/**
 * The wait for these operators to settle, and to write nothing more however often they are nudged. The nudging goes on
 * for `lasting` ms, counted from when the last of them has settled, so a long rollout uses up none of that time.
 */
export function waitToGoQuiet(driver: Driver, operators: Operator[], lasting: number, within?: Duration): Wait {
  const { deadlines, cluster } = driver;
  const skipsRollout = cluster.lab && lasting === 0;
  const usual = cluster.lab ? Math.min(deadlines.settle, deadlines.revision + deadlines.degraded) : deadlines.settle;
  let settledAt: number | undefined;

  function needsNudge(state: ScenarioState, operator: Operator): boolean {
    const pulse = state.pulseOf(operator);
    const isEarly =
      settledAt !== undefined &&
      state.time - settledAt < lasting - (pulse.queues ? deadlines.relapse : deadlines.stillness);
    // Some controllers would not see for a minute that their input is back.
    const isStuck = pulse.sinceNudge >= deadlines.nudge && whyUnsettled(state, operator, skipsRollout) !== undefined;
    return (
      (isEarly && pulse.sinceNudge >= gapBetweenNudges(pulse, deadlines)) ||
      isStuck ||
      needsNudgeToRest(pulse, deadlines)
    );
  }

  return {
    subject: describeOperators(operators),
    expected: 'to go quiet',
    operator: operators.length === 1 ? operators[0] : undefined,
    scopes: operators.flatMap(({ namespace, staticPods }) =>
      namespace && !staticPods ? { resource: leases, namespace } : [],
    ),
    within: within ?? `${usual + lasting}ms`,
    proves: 'held',
    nudges: (state) => operators.filter((operator) => needsNudge(state, operator)),
    test(state) {
      for (const operator of operators) {
        const why = whyUnsettled(state, operator, skipsRollout);
        if (why === undefined) continue;
        settledAt = undefined;
        return { holds: false, seen: operators.length > 1 ? `${operator.name} has not settled: ${why}` : why };
      }
      settledAt ??= state.time;
      const pulses = operators.map((operator) => state.pulseOf(operator)).sort((a, b) => a.stillFor - b.stillFor);
      return {
        holds: pulses.every((pulse) => isAtRest(pulse, deadlines)) && state.time - settledAt >= lasting,
        seen: `${operators.length > 1 ? 'they have' : 'it has'} settled, and last wrote ${pulses[0]?.lastWritten}`,
      };
    },
  };
}

/** Tells the `contains` check where an object's bad values are in use. The operator must be at rest. */
export function noteExposures(driver: Driver, operator: Operator, ref: Ref, isInput: boolean): void {
  const original = driver.state.original(ref);
  for (const exposure of original ? exposuresOf(driver.state, operator, ref, original, isInput) : [])
    driver.note({ exposure: { object: describeRef(ref), operator: operator.name, isInput, ...exposure } });
}
