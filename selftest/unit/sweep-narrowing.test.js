import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Narrowing } from '../../dist/helpers/sweep/narrowing.js';

const casesOf = (traits) =>
  traits.map((trait, index) => ({
    ...trait,
    id: `case-${index}`,
    name: `way-${index % 3}`,
    target: { role: 'owned', ref: { resource: { kind: 'Role' } } },
  }));

const panicAt = (line) => ({
  check: 'no-panic',
  proof: ['Observed a panic', 'panic({})', `\t/src/sync.go:${line} +0x1`],
});
const UNHEALED = { check: 'heals-or-says-so' };

/** Narrows `cases` down, where `problemsOf` says what a group of them breaks. */
async function narrow(cases, problemsOf, mayGoOn = false, postpones = false) {
  const seen = { trials: [], blamed: [], cleared: new Set(), unexplained: 0 };
  const run = async (some, _withQuiet, atOnce) => {
    seen.trials.push({ size: some.length, atOnce });
    const problems = problemsOf(some);
    const isUnhealed = (each) => some.length > 1 && each.staysBroken;
    const decided = some.length === 1 || problems.length === 0 ? some.filter((each) => !isUnhealed(each)) : [];
    for (const each of decided) {
      assert.ok(!seen.blamed.includes(each), `${each.id} ran again after its failure`);
      seen.cleared.delete(each);
      if (problems.length > 0) seen.blamed.push(each);
      else seen.cleared.add(each);
    }
    const possible = some.filter((each) => !decided.includes(each));
    const likely = possible.filter(({ looksGuilty }) => looksGuilty);
    const unhealed = some.filter(isUnhealed);
    return { problems, neededQuiet: false, mayGoOn, decided, unhealed, possible, likely };
  };
  const isUnproven = (each) => seen.cleared.has(each);
  const narrowing = new Narrowing({ run, isUnproven, unexplained: () => seen.unexplained++ });
  if (postpones) {
    seen.postponed = await narrowing.examineAllButUnhealed(cases);
    await narrowing.oneByOne(seen.postponed);
  } else await narrowing.examine(cases, false);
  return seen;
}

function faultsOf(some) {
  const panics = some.flatMap(({ panicsAt }) => (panicsAt ? panicAt(panicsAt) : []));
  return some.length === 1 && some[0].staysBroken ? [...panics, UNHEALED] : panics.slice(0, 1);
}

test('each case is decided, and the guilty alone are blamed, however the evidence misleads', () => {
  const rarely = (arbitrary) => fc.option(arbitrary, { freq: 2, nil: undefined });
  const traits = fc.record({
    panicsAt: rarely(fc.integer({ min: 0, max: 3 })),
    staysBroken: rarely(fc.boolean()),
    looksGuilty: fc.boolean(),
  });
  return fc.assert(
    fc.asyncProperty(
      fc.array(traits, { maxLength: 40 }),
      fc.boolean(),
      fc.boolean(),
      async (all, mayGoOn, postpones) => {
        const cases = casesOf(all);
        const { blamed, cleared, unexplained } = await narrow(cases, faultsOf, mayGoOn, postpones);
        assert.deepEqual(new Set(blamed), new Set(cases.filter((each) => each.panicsAt || each.staysBroken)));
        assert.equal(blamed.length + cleared.size, cases.length);
        assert.equal(unexplained, 0);
      },
    ),
    { seed: 13, numRuns: 500 },
  );
});

test('one culprit among 128 takes two trials for each halving at most', async () => {
  const cases = casesOf(Array.from({ length: 128 }, (_, index) => ({ panicsAt: Number(index === 77) })));
  const { trials, blamed } = await narrow(cases, faultsOf);
  assert.deepEqual(blamed, [cases[77]]);
  assert.ok(trials.length <= 15, `${trials.length} trials`);
});

test('a batch goes on at once without the likeliest cause of a panic, which is tried afterwards', async () => {
  const cases = casesOf([{}, { panicsAt: 1, looksGuilty: true }, {}, {}]);
  const { trials } = await narrow(cases, faultsOf, true);
  assert.deepEqual(trials, [
    { size: 4, atOnce: false },
    { size: 3, atOnce: true },
    { size: 1, atOnce: false },
  ]);
});

test('what merely did not heal can be left for later, and the cause of a panic cannot', async () => {
  const cases = casesOf([{ staysBroken: true }, { panicsAt: 1, staysBroken: true, looksGuilty: true }, {}, {}]);
  const { postponed, blamed } = await narrow(cases, faultsOf, true, true);
  assert.deepEqual(postponed, [cases[0]]);
  assert.deepEqual(blamed, [cases[1], cases[0]]);
});

for (const mayGoOn of [false, true]) {
  const when = mayGoOn ? 'in a batch that goes on' : 'in a batch that stops';

  test(`a panic that only two cases together cause is reported once, and another failure does not explain it, ${when}`, async () => {
    const cases = casesOf([{}, { staysBroken: true, looksGuilty: true }, {}, { panicsAt: 2 }, {}, {}, {}, {}]);
    const problemsOf = (some) => (some.includes(cases[0]) && some.includes(cases[7]) ? [panicAt(1)] : faultsOf(some));
    const { blamed, unexplained } = await narrow(cases, problemsOf, mayGoOn);
    assert.deepEqual(new Set(blamed), new Set([cases[1], cases[3]]));
    assert.equal(unexplained, 1);
  });

  test(`a likely case that passes alone by luck is tried once more, ${when}`, async () => {
    const cases = casesOf([{ panicsAt: 1, looksGuilty: true }, {}, { staysBroken: true }, {}]);
    let timesAlone = 0;
    const isLucky = (some) => some.length === 1 && some[0] === cases[0] && timesAlone++ === 0;
    const { blamed, unexplained } = await narrow(cases, (some) => (isLucky(some) ? [] : faultsOf(some)), mayGoOn);
    assert.deepEqual(new Set(blamed), new Set([cases[0], cases[2]]));
    assert.equal(unexplained, 0);
  });
}
