import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { freshFeeds } from '../../core/history/live/feeds.js';
import { History } from '../../core/history/live/history.js';
import { Recorder } from '../../core/history/live/recorder.js';
import { WarmFeeds } from '../../core/history/live/warm-feeds.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { Client } from '../../core/kube/client.js';
import { allResources, resourcesOfGroup } from '../../core/kube/discovery.js';
import { configMaps, namespaces, secrets } from '../../core/kube/resources.js';
import { deadlinesFor } from '../../core/openshift/deadlines.js';
import { OperatorIndex } from '../../core/openshift/operators/operator-index.js';
import { startProxy } from '../support/proxy.js';
import { soon, testLab } from '../support/test-lab.js';

const DEADLINES = deadlinesFor('lab');
const NEVER = Infinity;

let lab;
before(async () => (lab = await testLab({ topology: 'single' })));
after(() => lab.stop());

let made = 0;

/** A namespace with one ConfigMap, and a way to it through a proxy that counts requests. */
async function setUp(t, staleAfter = NEVER) {
  const namespace = `watched-${++made}`;
  await lab.client.create(namespaces, { metadata: { name: namespace } });
  const ref = { resource: configMaps, namespace, name: 'map' };
  await lab.client.create(configMaps, { metadata: { namespace, name: 'map' }, data: { value: 'first' } });
  const proxy = await startProxy(lab);
  const [requests, answered] = [[], []];
  proxy.before = ({ url }) => void requests.push(url);
  proxy.after = ({ url }) => void answered.push(url);
  // A frozen connection that was idle holds a request up for this long.
  const retryPolicy = { timeout: 3000, retryFor: 60_000 };
  const client = new Client({ server: proxy.url, credentials: async () => ({ headers: {} }) }, retryPolicy);
  const feeds = new WarmFeeds(freshFeeds(client, DEADLINES.watchRenewal), staleAfter);
  t.after(() => [feeds, client, proxy].forEach((each) => each.close()));

  /** Starts one scenario's recorder. `seen` has each value of the ConfigMap, in brackets if it was there at the start. */
  async function record() {
    const history = new History(new Scrubber(), 0);
    const seen = [];
    history.listen((_, { object, initial }) => {
      if (object?.metadata.name === 'map') seen.push(initial ? `(${object.data.value})` : object.data.value);
    });
    const recorder = new Recorder(feeds, history, DEADLINES, new OperatorIndex([]));
    await recorder.watch([configMaps, secrets].map((resource) => ({ resource, namespace })));
    await soon(() => assert.equal(answered.filter((url) => url.includes('timeoutSeconds=120')).length, lists()));
    return { recorder, seen, history };
  }
  async function write(value) {
    const { metadata } = await lab.client.patch(ref, { data: { value } });
    return { ref, receipt: metadata };
  }
  const lists = () => answered.filter((url) => !url.includes('watch=true')).length;
  return { namespace, client, proxy, requests, lists, feeds, record, write };
}

test('catching up takes one request for each watch, and delivers no change twice', async (t) => {
  const { requests, record, write } = await setUp(t);
  const { recorder, seen } = await record();
  const from = requests.length;
  await recorder.catchUp();
  assert.equal(requests.length - from, 2);

  await Promise.all([recorder.catchUp(), write('second').then(() => write('third'))]);
  await recorder.catchUp();
  assert.deepEqual(seen, ['(first)', 'second', 'third']);
});

test('catching up finds the changes that a frozen connection has swallowed, and replaces the other connections', async (t) => {
  const { namespace, proxy, record, write } = await setUp(t);
  const { recorder, seen, history } = await record();
  proxy.freeze();
  await write('second');
  await write('first');
  await recorder.catchUp();
  assert.deepEqual(seen, ['(first)', 'second', 'first']);

  await lab.client.create(secrets, { metadata: { namespace, name: 'late' } });
  await soon(() => assert.ok(history.view.get({ resource: secrets, namespace, name: 'late' })));
});

test("the next scenario starts from the present state with no request, and hears nothing of the last one's changes", async (t) => {
  const { requests, feeds, record, write } = await setUp(t);
  const first = await record();
  await first.recorder.catchUp();
  const undone = await write('undone');
  await soon(() => assert.equal(first.seen.at(-1), 'undone'));
  feeds.keep([undone]);
  first.recorder.stop();

  const from = requests.length;
  const second = await record();
  assert.equal(requests.length, from);
  await write('next');
  await second.recorder.catchUp();
  assert.deepEqual(second.seen, ['(undone)', 'next']);
  assert.deepEqual(first.seen, ['(first)', 'undone']);
});

const DOUBTS = {
  "it has not shown the cleanup's write": { lists: 1, ending: (feeds, undone) => feeds.keep([undone]) },
  'the cleanup does not say what it wrote': { lists: 2, ending: (feeds) => feeds.keep([{}]) },
  'the last scenario did not keep it': { lists: 2, ending: () => undefined },
  'it has not caught up lately': { lists: 2, ending: (feeds) => feeds.keep([]), staleAfter: 0 },
};

for (const [doubt, { lists: expected, ending, staleAfter }] of Object.entries(DOUBTS)) {
  test(`a watch is opened anew if ${doubt}`, async (t) => {
    const { proxy, lists, feeds, record, write } = await setUp(t, staleAfter);
    const first = await record();
    await first.recorder.catchUp();
    proxy.freeze();
    ending(feeds, await write('undone'));
    first.recorder.stop();

    const from = lists();
    const second = await record();
    assert.deepEqual(second.seen, ['(undone)']);
    assert.equal(lists() - from, expected);
  });
}

test('one request for all groups finds the resources that a request for each group finds', async (t) => {
  const { groups } = await lab.client.json('GET', '/apis');
  const oneByOne = await Promise.all(
    ['', ...groups.map(({ name }) => name)].map((name) => resourcesOfGroup(lab.client, name)),
  );
  const byId = (all) =>
    Object.fromEntries(all.map((each) => [each.resource.id, { ...each, verbs: new Set(each.verbs) }]));
  const { client, requests } = await setUp(t);
  assert.deepEqual(byId(await allResources(client)), byId(oneByOne.flat()));
  assert.deepEqual(requests, ['/apis', '/api/v1']);
});
