import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { dump, load } from 'js-yaml';
import { withoutIdleEvents, withoutIdleEventText } from '../../core/history/dump/idle-events.js';
import { assertExit, cli } from '../support/cli.js';
import { event, listOf, SECOND, TIMESTAMP } from '../support/dumps.js';
import { scratch } from '../support/scratch.js';

const asOcWrites = (items, lineWidth = 80) =>
  dump(listOf(...items), { noArrayIndent: true, sortKeys: true, noRefs: true, lineWidth });
const idle = (ago) => event('openshift-etcd', 'Pulled', 'The image is present', ago * SECOND);

test('leaving idle Events unparsed keeps what parsing them all would keep', () => {
  const words = fc.constantFrom('new', 'revision', 'Updated', 'é', '\n', '\n- ', '\n  reason: Pulled\n', 'kind: Event');
  const events = fc.array(
    fc.tuple(
      fc.constantFrom('Pulled', 'SecretUpdated', 'LeaderElection', 'RevisionTriggered', 'Odd reason'),
      fc.array(words, { maxLength: 6 }).map((some) => some.join(' ')),
      fc.nat(20),
    ),
    { maxLength: 20 },
  );
  fc.assert(
    fc.property(events, fc.constantFrom(10, 80), (all, lineWidth) => {
      const items = all.map(([reason, message, ago]) => event('openshift-etcd', reason, message, ago * SECOND));
      const text = asOcWrites(items, lineWidth);
      assert.deepEqual(withoutIdleEvents(load(withoutIdleEventText(text)).items), withoutIdleEvents(load(text).items));
    }),
    { seed: 14, numRuns: 300 },
  );
});

test('of idle Events, the latest and the last are parsed', () => {
  const items = [idle(5), idle(1), idle(3), idle(4)];
  assert.deepEqual(load(withoutIdleEventText(asOcWrites(items))).items, [items[1], items[3]]);
});

test('damage among idle Events is named, with its line', async () => {
  const lines = asOcWrites([5, 4, 3, 2, 1].map(idle)).split('\n');
  const at = lines.findIndex((line, index) => index > 20 && line.startsWith('  message:'));
  for (const damaged of ['  message: "\0\0\0"', '}{']) {
    const events = lines.with(at, damaged).join('\n');
    const folder = scratch({ timestamp: TIMESTAMP, 'namespaces/openshift-etcd/core/events.yaml': events });
    const ended = await cli(['check', folder]);
    assertExit(ended, 2);
    assert.match(ended.output, new RegExp(`events.yaml, line ${at + 1}: truncated or unreadable`));
  }
});
