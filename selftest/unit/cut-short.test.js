import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CutShortCases } from '../../cli/sweep/cut-short.js';

const [role, service] = [{ name: 'role' }, { name: 'service' }];
const caseOf = (target, name) => ({ target, name, mustHeal: true, patch: name === 'delete' ? undefined : {} });
const EARLY = { unrepaired: 'after a restart' };

async function groupsAfter(outcomes) {
  const cases = [...new Set(outcomes.map(([sweepCase]) => sweepCase))];
  const cutShort = new CutShortCases([...cases, { name: 'an input, which never ends', mustHeal: false }]);
  const groups = cutShort.groups();
  for (const [sweepCase, outcome] of outcomes) cutShort.note(sweepCase, outcome);
  return (await groups).map((group) => group.map(({ target, name }) => `${target.name} ${name}`));
}

test('early failures share a lab, except the deletion of an object that is also changed', async () => {
  const cases = [
    caseOf(role, 'strip-labels'),
    caseOf(role, 'drop-field'),
    caseOf(role, 'delete'),
    caseOf(service, 'delete'),
  ];
  assert.deepEqual(await groupsAfter(cases.map((sweepCase) => [sweepCase, EARLY])), [
    ['role strip-labels', 'role drop-field', 'service delete'],
    ['role delete'],
  ]);
});

test('a case that has had its whole deadline since needs no lab', async () => {
  const again = caseOf(role, 'delete');
  assert.deepEqual(
    await groupsAfter([
      [again, EARLY],
      [again, { unrepaired: 'untouched' }],
    ]),
    [],
  );
});

test('an early failure that comes after the others have been handed out is handed out later', async () => {
  const [first, late] = [caseOf(role, 'delete'), caseOf(service, 'delete')];
  const cutShort = new CutShortCases([first, late]);
  cutShort.note(first, EARLY);
  cutShort.note(late, { unrepaired: 'untouched' });
  assert.deepEqual(await cutShort.groups(), [[first]]);
  cutShort.note(late, EARLY);
  assert.deepEqual(await cutShort.groups(), [[late]]);
});
