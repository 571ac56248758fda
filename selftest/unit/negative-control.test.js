// A list of known traps is always short of one, so this generates scenarios and runs them against model operators.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { runOnModel } from '../support/model-history.js';
import { scenarios, UNSOUND } from '../support/random-scenarios.js';

const SEED = 31;

function holdsOf(arbitrary, behaviour, numRuns, isRight) {
  const property = fc.asyncProperty(arbitrary, async (scenario) => {
    const { verdict, reason, replayed } = await runOnModel(scenario, behaviour);
    assert.ok(isRight(verdict, scenario), `${verdict}: ${reason}`);
    assert.doesNotMatch(reason, /own code threw/);
    assert.equal(replayed, verdict, 'its history alone gives the same verdict');
  });
  return fc.assert(property, { seed: SEED, numRuns, includeErrorInReport: true });
}

test('a sound operator never fails, and passes each scenario that damages it', () =>
  holdsOf(scenarios, 'sound', 500, (verdict, { hasDamage }) =>
    hasDamage ? verdict === 'passed' : verdict !== 'failed',
  ));

const withDamage = scenarios.filter(({ hasDamage }) => hasDamage);
for (const behaviour of UNSOUND)
  test(`an operator whose repairs are ${behaviour} never passes a scenario with damage in it`, () =>
    holdsOf(withDamage, behaviour, 300, (verdict) => verdict !== 'passed'));
