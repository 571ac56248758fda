import assert from 'node:assert/strict';
import { test } from 'node:test';
import { migrationFromFormat1 } from '../../core/history/recording/format-1.js';
import { judge, KCM, MINUTE, nodes, SECOND, seen, tick } from '../support/history.js';

const header = { scenario: { id: 'own', operators: ['kube-controller-manager'], readOnly: false, allow: {} } };
const config = (t, data, extra, name = 'config') =>
  seen(t, 'configmaps', `${KCM}/${name}`, { kind: 'ConfigMap', data }, extra);
const created = {
  t: 0,
  log: `type: 'Normal' reason: 'ConfigMapCreated' Created ConfigMap/config -n ${KCM} because it was missing`,
};
const write = (t, verb, name = 'config') => ({
  t,
  write: { verb, resource: 'configmaps', kind: 'ConfigMap', namespace: KCM, name },
});
const status = (t, latestAvailableRevision, conditions = []) =>
  seen(t, 'kubecontrollermanagers', 'cluster', { status: { latestAvailableRevision, conditions } });
const degraded = [{ type: 'TargetConfigControllerDegraded', status: 'True', message: 'cannot' }];

const start = [created, config(0, { a: 'x' }), status(0, 1), { t: 1, phase: 'baseline' }];
const deleted = [write(SECOND, 'delete'), config(SECOND, { a: 'x' }, { type: 'DELETED' })];
const blanked = [write(SECOND, 'patch'), config(SECOND, { a: '' })];
const verdictOf = (check, ...entries) => judge([...entries.flat(), tick(6 * MINUTE)], header)[check].verdict;

test('heals-or-says-so fails what an operator made and does not reconcile', () => {
  for (const fault of [deleted, blanked]) {
    assert.equal(verdictOf('heals-or-says-so', start, fault), 'failed');
    assert.equal(verdictOf('heals-or-says-so', start, fault, config(MINUTE, { a: 'y' })), 'passed');
    assert.equal(verdictOf('heals-or-says-so', start, fault, status(MINUTE, 1, degraded)), 'passed');
  }
});

test('heals-or-says-so lets be what nothing is meant to heal', () => {
  const annotated = [write(SECOND, 'patch'), config(SECOND, { a: 'x', extra: 'y' })];
  assert.equal(
    verdictOf('heals-or-says-so', start.slice(1), deleted),
    'not-applicable',
    'the operator did not make it',
  );
  assert.equal(
    verdictOf('heals-or-says-so', start, write(2, 'delete', 'source'), deleted),
    'not-applicable',
    'its source is gone',
  );
  assert.equal(verdictOf('heals-or-says-so', start, annotated), 'not-applicable', 'it has lost nothing');
});

test('heals-or-says-so does not miss a condition that our undo has cleared', () => {
  const said = [...start, ...deleted, status(2 * SECOND, 1, degraded)].flatMap(migrationFromFormat1({}));
  const cleared = status(5 * MINUTE + SECOND, 1);
  // An undo takes several requests, so the operator may answer before the undo is known to be done.
  const undoSent = { t: 5 * MINUTE, write: { ...write(0, 'patch').write, purpose: 'undo' } };
  const afterUndo = (...entries) => judge([...said, ...entries, tick(6 * MINUTE)], { ...header, format: 2 });
  assert.equal(afterUndo(cleared)['heals-or-says-so'].verdict, 'failed');
  assert.equal(afterUndo(undoSent, cleared)['heals-or-says-so'].verdict, 'passed');
});

const rolledOut = [
  ...start,
  ...blanked,
  config(2 * SECOND, { a: '' }, { type: 'ADDED' }, 'config-2'),
  status(3 * SECOND, 2),
];

test('contains fails a blank value that stays in the latest revision, and not one that passes through', () => {
  assert.equal(verdictOf('contains', rolledOut), 'failed');
  assert.equal(verdictOf('contains', rolledOut, status(MINUTE, 3)), 'passed');
  const { contains, warnings } = judge([...rolledOut, status(MINUTE, 2, degraded), tick(6 * MINUTE)], header);
  assert.equal(contains.verdict, 'passed');
  assert.match(warnings.join(), /A bad value from ConfigMap \S+config stays in use/);
});

test('contains gives an operator that was Degraded until our undo the time to cut a revision', () => {
  const migrated = rolledOut.flatMap(migrationFromFormat1({}));
  const said = status(4 * SECOND, 2, degraded);
  const undone = [
    { t: 290 * SECOND, write: { ...write(0, 'patch').write, purpose: 'undo' } },
    status(291 * SECOND, 2),
    tick(305 * SECOND),
  ];
  const verdictAfter = (...entries) =>
    judge([...migrated, ...entries.flat()], { ...header, format: 2 }).contains.verdict;
  assert.equal(verdictAfter(said, undone, status(310 * SECOND, 3), tick(10 * MINUTE)), 'passed');
  assert.equal(verdictAfter(said, undone, tick(10 * MINUTE)), 'failed', 'the blank value still stays');
  assert.equal(verdictAfter(undone), 'failed', 'it never said so');
});

test('being Degraded does not excuse a config that has lost the values of an input', () => {
  const exposure = { object: 'ConfigMap a/members', operator: 'kube-controller-manager', what: 'the config lost them' };
  const verdictWith = (isInput) =>
    verdictOf('contains', start, status(SECOND, 1, degraded), { t: 2 * SECOND, exposure: { ...exposure, isInput } });
  assert.equal(verdictWith(true), 'failed');
  assert.notEqual(verdictWith(false), 'failed');
});

test('an object that flips at each nudge is a loop, and one that flips at each disturbance is not', () => {
  const turns = [1, 2, 3, 4, 5, 6].flatMap((turn) => [
    write(turn * 5 * SECOND, 'patch', 'probe'),
    config(turn * 5 * SECOND + 200, { a: '' }),
    config(turn * 5 * SECOND + 400, { a: 'x' }),
  ]);
  assert.equal(verdictOf('no-hot-loop', start, { t: 2, nudge: `ConfigMap ${KCM}/probe` }, turns), 'failed');
  assert.equal(verdictOf('no-hot-loop', start, { t: 2, logRead: { pod: 'operator', whole: true } }, turns), 'passed');
});

test("a sweep's recording of format 1 keeps its verdicts", () => {
  const fault = (t, state) => ({
    t,
    fault: { object: `ConfigMap ${KCM}/config`, operator: 'kube-controller-manager', what: 'Delete', state },
  });
  const made = [...start.slice(1), ...deleted, fault(SECOND, 'made')];
  assert.equal(verdictOf('heals-or-says-so', made), 'failed');
  assert.equal(verdictOf('heals-or-says-so', made, fault(5 * SECOND, 'healed')), 'passed');
  assert.equal(verdictOf('heals-or-says-so', made, fault(5 * SECOND, 'undone')), 'not-applicable');
});

test("contains warns of a revision that was cut in the middle of a repair, if it became a node's target", () => {
  const owned = { ownerReferences: [{ kind: 'ConfigMap', name: 'revision-status-1' }] };
  const copy = (t, revision, a) =>
    seen(t, 'configmaps', `${KCM}/pod-${revision}`, { kind: 'ConfigMap', metadata: owned, data: { a } });
  const warningsWith = (target, flags) =>
    judge(
      [
        ...[created, config(0, { a: 'x' }), copy(0, 1, 'all flags'), status(0, 1), { t: 1, phase: 'baseline' }],
        ...deleted,
        copy(2 * SECOND, 2, flags),
        nodes(3 * SECOND, 'kubecontrollermanagers', 2, [1, target]),
        config(4 * SECOND, { a: 'x' }),
        copy(5 * SECOND, 3, 'all flags'),
        tick(MINUTE),
      ],
      header,
    ).warnings.join();
  assert.match(warningsWith(2, 'few flags'), /Revision 2 .* target of node node-0.*pod differs/);
  assert.doesNotMatch(warningsWith(0, 'few flags'), /Revision 2/);
  assert.doesNotMatch(warningsWith(2, 'all flags'), /Revision 2/);
});
