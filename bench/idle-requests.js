import { setTimeout } from 'node:timers/promises';
import { Client } from '../dist/core/kube/client.js';
import { BACKENDS } from '../dist/core/openshift/backends.js';
import { assertExit, configWith, startRun } from '../selftest/support/cli.js';
import { CONFIRM, JOURNAL } from '../selftest/support/test-lab.js';

/** Longer than a watch lasts at the lab's pace, so that renewals are counted. */
const WINDOW = 125_000;

export async function measureIdleRequests(lab) {
  const spec = `
    scenario('bench', { title: 'waits' }, async ({ cluster, disrupt }) => {
      await disrupt.create(cluster.controllerManager.configMap('marker'), {});
      const config = cluster.controllerManager.configMap('config');
      await expect(config).always('to keep its data', ({ data }) => Boolean(data), { for: '${WINDOW + 3000}ms' });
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
  const ours = inWindow.filter(({ impersonatedUser }) => !impersonatedUser);
  const baseline = perMinute(inWindow.filter(({ impersonatedUser }) => impersonatedUser));
  const isSample = ({ requestURI }) => BACKENDS.some(({ path }) => path === requestURI);
  return {
    idleRequests: { value: perMinute(ours.filter((request) => !isSample(request))), baseline },
    withSamplers: { value: perMinute(ours), baseline },
  };
}
