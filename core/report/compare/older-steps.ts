import { parseDuration } from '../../base/durations.js';
import type { ScenarioResult, Step } from '../results.js';

/** Which nudges a run needs depends on its timing and its version, and none is a part of the scenario. */
const OWN_NUDGE = /^(Nudge the .* operator|Create a ConfigMap to nudge .*)$/;

function msOf(text = ''): number | undefined {
  return /^([\d.]+ (ms|s|min|h) ?)+$/.test(text) ? parseDuration(text.replace('min', 'm')) : undefined;
}

/**
 * Results from before 0.3.0 have no `faults`, and their steps have only titles and printed times. To compare one of
 * those with any other result, both are read in this way: each action and each wait is known by its title.
 */
export function knownByTitles(result: ScenarioResult): ScenarioResult {
  const identified = (step: Step): Step => ({
    ...step,
    assertion: step.title,
    measuredMs: step.measuredMs ?? msOf(step.measured),
    limitMs: step.limitMs ?? msOf(step.limit),
  });
  const steps = result.steps.filter(({ kind, title }) => kind !== 'cleanup' && !OWN_NUDGE.test(title));
  return { ...result, faults: [], steps: steps.map(identified) };
}
