import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Activity, isAtRest, needsNudgeToRepair, needsNudgeToRest } from '../../core/engine/activity.js';
import { proofOfWait, proofOfWindow } from '../../core/engine/evidence.js';
import { LiveState } from '../../core/engine/live-state.js';
import { Waiter } from '../../core/engine/waiter.js';
import { Judge } from '../../core/checks/judge.js';
import { History } from '../../core/history/live/history.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { deadlinesFor } from '../../core/openshift/deadlines.js';
import { MINUTE, SECOND } from '../support/history.js';

const deadlines = deadlinesFor('cluster');

describe('what a wait proves', () => {
  // One letter for each state: true or false, and a capital where it was our doing.
  const samplesOf = (letters) =>
    letters.split('').map((letter) => ({ holds: /t/i.test(letter), isOurs: /[TF]/.test(letter) }));
  for (const [letters, shows] of Object.entries({
    Ft: 'reaction',
    Tft: 'reaction',
    FtFt: 'reaction',
    FtT: 'reaction',
    T: 'nothing',
    Ttt: 'nothing',
    FT: 'nothing',
    FtFTt: 'nothing',
  }))
    test(`${letters}: ${shows}`, () => assert.equal(proofOfWait(samplesOf(letters)).shows, shows));
});

test('a window proves something only of an object that is not as we left it', () => {
  assert.deepEqual(
    [[true], [true, true], [true, false], [false], []].map((each) => proofOfWindow(each).shows),
    ['nothing', 'nothing', 'held', 'held', 'held'],
  );
});

describe('nudges', () => {
  const pulse = (sinceWrite, sinceNudge, stillFor) => ({
    sinceWrite: sinceWrite * SECOND,
    sinceNudge: sinceNudge * SECOND,
    stillFor: stillFor * SECOND,
  });
  const NEVER = Infinity;
  for (const [what, state, expected] of [
    ['just after the write', pulse(1, NEVER, NEVER), { repair: false, pass: true, rest: true, isAtRest: false }],
    [
      'a throttled operator still has time',
      pulse(25, NEVER, NEVER),
      { repair: false, pass: true, rest: true, isAtRest: false },
    ],
    ['it has had its time', pulse(30, NEVER, NEVER), { repair: true, pass: true, rest: true, isAtRest: false }],
    [
      'it has answered a nudge with a write',
      pulse(40, 6, 5),
      { repair: false, pass: false, rest: true, isAtRest: false },
    ],
    ['it has had nothing to write', pulse(60, 15, 20), { repair: false, pass: false, rest: false, isAtRest: true }],
    ['a pass is never cut short', pulse(600, 500, 550), { repair: true, pass: false, rest: false, isAtRest: true }],
  ])
    test(what, () => {
      const [repair, pass] = ['ClusterOperator', 'ClusterVersion'].map((source) =>
        needsNudgeToRepair(state, { source }, deadlines),
      );
      assert.deepEqual(
        { repair, pass, rest: needsNudgeToRest(state, deadlines), isAtRest: isAtRest(state, deadlines) },
        expected,
      );
    });
});

test('an operator that is done is either at rest or nudged again, even if it wrote in the millisecond of the nudge', () => {
  for (const stillFor of [MINUTE - 1, MINUTE, MINUTE + 1]) {
    const done = { sinceWrite: 2 * MINUTE, sinceNudge: MINUTE, stillFor, queues: 'done' };
    assert.notEqual(isAtRest(done, deadlines), needsNudgeToRest(done, deadlines), `still for ${stillFor} ms`);
  }
});

describe('a wait, on a clock that the test drives', () => {
  /** `isTrue` gets the time. The API is out of reach during `outage`. */
  async function wait(options, isTrue, [from, to] = []) {
    let time = 0;
    const pause = (ms) => {
      time += ms;
      if (time === from || time === to) history.note({ outage: time === from });
      return Promise.resolve();
    };
    const history = new History(new Scrubber(), 0, true, { now: () => time, pause });
    const judge = new Judge({ t: 0, startedAt: new Date().toISOString() }, []);
    history.listen((entry) => judge.observe(entry));
    const monitor = {
      history,
      judge,
      deadlines,
      stopping: new AbortController(),
      catchUp: () => Promise.resolve(),
      unlessStopped: (work) => work,
    };
    const waiter = new Waiter(monitor, new LiveState(history, judge), { awaiting: () => undefined });
    const step = {};
    const expectation = {
      subject: 'it',
      expected: 'to be so',
      scopes: [],
      within: '2m',
      test: () => ({ holds: isTrue(time), seen: 'so' }),
      ...options,
    };
    const verdict = await waiter.wait(expectation, step).then(
      () => 'met',
      (error) => error.verdict ?? Promise.reject(error),
    );
    return [verdict, Math.round(time / SECOND), step.pausedMs];
  }

  for (const [what, expected, ...args] of [
    ['ends as soon as it is true', ['met', 90, undefined], {}, (time) => time >= 90 * SECOND],
    ['fails at its deadline', ['failed', 120, undefined], {}, () => false],
    ['is blocked, if it is a precondition', ['blocked', 120, undefined], { otherwise: 'blocked' }, () => false],
    ['stands still in an outage', ['met', 170, MINUTE], {}, (time) => time >= 170 * SECOND, [10 * SECOND, 70 * SECOND]],
    [
      'starts its steady state anew after a relapse',
      ['met', 50, undefined],
      { steadyFor: '30s' },
      (time) => time < 10 * SECOND || time >= 20 * SECOND,
    ],
    [
      'fails what never stays so',
      ['failed', 120, undefined],
      { steadyFor: '30s' },
      (time) => time % (20 * SECOND) < 10 * SECOND && time < 120 * SECOND,
    ],
  ])
    test(what, async () => assert.deepEqual(await wait(...args), expected));
});

test('the stillness after a nudge counts from when it has landed', () => {
  const activity = new Activity({ hasSynced: () => true });
  activity.noteNudge('o', 1000);
  activity.observe({ t: 11_000, wrote: { object: 'Pod n/p', purpose: 'nudge' } });
  const isAtRestAt = (now) => isAtRest(activity.pulseOf({ name: 'o', namespaces: ['n'] }, now), { stillness: 15_000 });
  assert.deepEqual([isAtRestAt(20_000), isAtRestAt(26_000)], [false, true]);
});

test("an operator's last write is known after others' writes, until they are very many", () => {
  const activity = new Activity({ hasSynced: () => false });
  const create = (namespace, name) =>
    activity.observe({
      t: 1000,
      type: 'ADDED',
      resource: 'configmaps',
      object: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name, uid: name } },
    });
  const createElsewhere = (from, to) => {
    for (let n = from; n < to; n++) create('elsewhere', `map-${n}`);
  };
  const lastWritten = () => activity.pulseOf({ name: 'o', namespaces: ['n'] }, 2000).lastWritten;
  createElsewhere(0, 1500);
  create('n', 'config');
  createElsewhere(1500, 3000);
  assert.equal(lastWritten(), 'ConfigMap n/config');
  createElsewhere(3000, 10_000);
  assert.equal(lastWritten(), 'nothing');
});
