import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { describe, test } from 'node:test';
import { WorkQueues } from '../../lab/fault-proxy/work-queues.js';

const METRICS = ['adds_total', 'work_duration_seconds_count', 'retries_total'];

/** Serves one page for each scrape, and then the last one again. A page is [added, finished, delayed]. */
async function outcomeOf(t, ...pages) {
  let scrapes = 0;
  const server = createServer((_, response) => {
    const page = pages[Math.min(scrapes++, pages.length - 1)];
    response.end(page.map((value, index) => `workqueue_${METRICS[index]}{name="q"} ${value}\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  const container = { name: 'c', ports: () => [port], dial: () => Promise.resolve(connect(port, '127.0.0.1')) };
  const queues = new WorkQueues({ containers: () => [container], busyAt: () => 0, scraper: { token: 't' } });
  return [await queues.untilDone(t.signal), scrapes];
}

describe('an operator', { concurrency: true }, () => {
  test('is done when its queue is empty at two looks', async (t) =>
    assert.deepEqual(await outcomeOf(t, [9, 9, 0]), ['done', 2]));

  test('is waited for while it works off what it had', async (t) =>
    assert.deepEqual(await outcomeOf(t, [9, 7, 0], [9, 7, 0], [9, 8, 0], [9, 9, 0]), ['done', 4]));

  test('is done although periodic syncs never let its queue empty', async (t) =>
    assert.deepEqual(await outcomeOf(t, [9, 8, 0], [10, 9, 0], [11, 10, 0], [12, 11, 0]), ['done', 3]));

  test('is not waited for over a controller that it never started', async (t) =>
    assert.deepEqual(await outcomeOf(t, [1, 0, 0]), ['done', 2]));

  test('is not done when it has put work off', async (t) =>
    assert.equal((await outcomeOf(t, [9, 9, 0], [10, 10, 1]))[0], 'put off'));

  test('says nothing without workqueue metrics', async (t) => assert.equal((await outcomeOf(t, []))[0], 'unknown'));
});
