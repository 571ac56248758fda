import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Narrowing } from '../dist/helpers/sweep/narrowing.js';

const casesOf = (traits) =>
  traits.map((trait, index) => ({
    ...trait,
    id: `case-${index}`,
    name: `way-${index % 3}`,
    target: { role: 'owned', ref: { resource: { kind: 'Role' } } },
  }));

/** Narrows `cases` down, where `breaksLaw` says whether a group of them does. */
async function narrow(cases, breaksLaw) {
  const seen = { trials: 0, blamed: [], cleared: [], unexplained: 0 };
  const run = async (some) => {
    seen.trials++;
    const isTroubled = breaksLaw(some);
    const decided = some.length === 1 || !isTroubled ? some : [];
    (isTroubled ? seen.blamed : seen.cleared).push(...decided);
    const possible = some.filter((each) => !decided.includes(each));
    const likely = possible.filter(({ looksGuilty }) => looksGuilty);
    return { isTroubled, neededQuiet: false, decided, possible, likely };
  };
  await new Narrowing({ run, unexplained: () => seen.unexplained++ }).examine(cases, false);
  return seen;
}

const anyGuilty = (some) => some.some(({ isGuilty }) => isGuilty);

test('each case is decided once, and the guilty alone are blamed, however the evidence misleads', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.record({ isGuilty: fc.boolean(), looksGuilty: fc.boolean() }), { maxLength: 40 }),
      async (traits) => {
        const cases = casesOf(traits);
        const { blamed, cleared, unexplained } = await narrow(cases, anyGuilty);
        assert.deepEqual(new Set(blamed), new Set(cases.filter(({ isGuilty }) => isGuilty)));
        assert.equal(new Set([...blamed, ...cleared]).size, cases.length);
        assert.equal(blamed.length + cleared.length, cases.length);
        assert.equal(unexplained, 0);
      },
    ),
    { seed: 13 },
  ));

test('one culprit among 128 takes two trials for each halving at most', async () => {
  const cases = casesOf(Array.from({ length: 128 }, (_, index) => ({ isGuilty: index === 77 })));
  const { trials, blamed } = await narrow(cases, anyGuilty);
  assert.deepEqual(blamed, [cases[77]]);
  assert.ok(trials <= 15, `${trials} trials`);
});

test('what only two cases together cause is reported once, and neither is blamed', async () => {
  const cases = casesOf(Array.from({ length: 8 }, () => ({})));
  const { blamed, unexplained } = await narrow(cases, (some) => some.includes(cases[0]) && some.includes(cases[3]));
  assert.deepEqual({ blamed, unexplained }, { blamed: [], unexplained: 1 });
});
