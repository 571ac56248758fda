import { setTimeout } from 'node:timers/promises';
import { Client } from '../dist/helpers/kube/client.js';
import { assertExit, configWith, run, startRun } from '../selftest/support/cli.js';
import { CONFIRM, JOURNAL, secret } from '../selftest/support/test-lab.js';
import { startShell } from './shell.js';
import { secondsFor } from './timing.js';

const BLANK = '[{"op": "replace", "path": "/data/token", "value": ""}]';
const PATCHES = { ours: 3000, bare: 1000, oc: 100 };
/** Longer than a watch lasts at the lab's pace, so that renewals are counted. */
const WINDOW = 125_000;

export async function measurePatchRate(lab) {
  // First, so that it does not share the machine with the rollouts that the other loops leave behind.
  const loop = await startShell(
    lab,
    `set -e; for i in {1..${PATCHES.oc}}; do oc patch secret localhost-recovery-client-token --type='json' -p='${BLANK}'; done`,
  );
  const seconds = await secondsFor(async () => assertExit(await loop.done, 0));

  const spec = `
    scenario('bench', { title: 'patches', allow: { conditions: ['RevisionControllerDegraded'] } }, async ({ cluster, disrupt }) => {
      const token = cluster.controllerManager.secret('localhost-recovery-client-token');
      await disrupt.repeat(() => disrupt.patch(token, ${BLANK}), { times: ${PATCHES.ours}, every: '0ms' });
      await expect(cluster.controllerManager).toSettle();
    });`;
  const ended = await run(['bench', ...lab.flags, ...CONFIRM, ...configWith({ spec })]);
  assertExit(ended, 0);
  const { start, end } = ended.of.bench.steps.find(({ kind }) => kind === 'action');

  // The most that this server gives anyone: each patch also costs it a refill and the operator's reaction.
  const bare = await secondsFor(async () => {
    for (let n = 0; n < PATCHES.bare; n++)
      await lab.client.patch(secret('localhost-recovery-client-token'), JSON.parse(BLANK));
  });
  console.log(`(a bare keep-alive client makes ${Math.round(PATCHES.bare / bare)} patches a second)`);

  return { patchRate: { value: (PATCHES.ours / (end - start)) * 1000, baseline: PATCHES.oc / seconds } };
}

export async function measureIdleRequests(lab) {
  const spec = `
    scenario('bench', { title: 'waits' }, async ({ cluster, disrupt }) => {
      const marker = cluster.controllerManager.configMap('marker');
      await disrupt.create(marker, {});
      await expect(marker).always('to stay', () => true, { for: '${WINDOW + 3000}ms' });
    });`;
  const running = startRun(['bench', ...lab.flags, ...CONFIRM, ...configWith({ spec })]);
  await running.until(/done +Create ConfigMap/);
  const watches = lab
    .audit()
    .filter(({ verb, objectRef }) => verb === 'watch' && objectRef.namespace !== JOURNAL && !objectRef.name);
  const paths = [...new Set(watches.map(({ requestURI }) => requestURI.split('?')[0]))];

  // The poller goes under another name, so that the audit log tells the two apart.
  const credentials = await lab.connection.credentials(false);
  const headers = { ...credentials.headers, 'Impersonate-User': 'poller', 'Impersonate-Group': 'system:masters' };
  const poller = new Client(
    { ...lab.connection, credentials: async () => ({ ...credentials, headers }) },
    lab.client.retryPolicy,
  );
  const from = Date.now();
  const polling = setInterval(() => void Promise.all(paths.map((path) => poller.text('GET', path))), 1000);
  await setTimeout(WINDOW);
  clearInterval(polling);
  assertExit(await running.finished(), 0);
  poller.close();

  const inWindow = lab
    .audit()
    .filter(({ requestReceivedTimestamp: at }) => Date.parse(at) >= from && Date.parse(at) < from + WINDOW);
  const perMinute = (requests) => (new Set(requests.map(({ auditID }) => auditID)).size * 60_000) / WINDOW;
  const [value, baseline] = [false, true].map((isPoller) =>
    perMinute(inWindow.filter(({ impersonatedUser }) => Boolean(impersonatedUser) === isPoller)),
  );
  return { idleRequests: { value, baseline } };
}
