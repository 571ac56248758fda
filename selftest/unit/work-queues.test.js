import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { describe, test } from 'node:test';
import { createCredentials } from '../../lab/control-plane/credentials.js';
import { MetricsReader } from '../../lab/fault-proxy/metrics.js';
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

test('metrics are read from a controller that may not review tokens, as that of service-ca may not', async (t) => {
  const { serving, authorities, metricsClient } = await createCredentials([]);
  const tls = {
    cert: serving.cert,
    key: serving.key,
    ca: authorities.client.cert,
    requestCert: true,
    rejectUnauthorized: false,
  };
  const server = createTlsServer(tls, ({ socket }, response) => {
    const isAdmin = socket.authorized && socket.getPeerCertificate().subject.O === 'system:masters';
    response.writeHead(isAdmin ? 200 : 401).end(isAdmin ? 'workqueue_adds_total{name="q"} 3\n' : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  const container = { name: 'c', ports: () => [port], dial: () => Promise.resolve(connect(port, '127.0.0.1')) };
  const read = (certificate) => new MetricsReader(container, { token: 't', certificate }).read();
  assert.equal(await read(undefined), undefined);
  assert.equal((await read(metricsClient)).get('name="q"').added, 3);
});
