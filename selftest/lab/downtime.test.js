import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { after, afterEach, before, beforeEach, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { loopbackCertificate } from '../../dist/core/gateway/certificate.js';
import { namespaces, resource } from '../../dist/core/kube/resources.js';
import { guessedDefinition } from '../../dist/lab/payload/definitions.js';
import { assertExit, check, configWith, start, startRun } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { startProxy } from '../support/proxy.js';
import { scratch } from '../support/scratch.js';
import { scripts } from '../support/scripts.js';
import { configMap, CONFIRM, OPERAND, soon, testLab } from '../support/test-lab.js';

const KUBE_API = ['kube-api', 'cache-kube-api'].flatMap((name) => [
  `${name}-new-connections`,
  `${name}-reused-connections`,
]);
const CONSOLE = ['ingress-to-console-new-connections', 'ingress-to-console-reused-connections'];
const isSample = ({ url }) => url.startsWith('/api/v1/namespaces/default');
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** The scenario lasts until the test creates the ConfigMap of its name. */
const specOf = (id, assertion = '') => `
  scenario('${id}', { title: 'waits' }, async ({ cluster, disrupt }) => {
    await disrupt.delete(cluster.controllerManager.configMap('recycler-config'));
    ${assertion}
    await expect(cluster.namespace('kube-public').configMaps).eventually('to hold the signal', (all) => all.some(({ metadata }) => metadata.name === '${id}'), { within: '3m' });
  });`;

function assertWithinOneSample(downtime, backends, truth) {
  for (const name of backends) {
    const { seconds } = downtime.find(({ backend }) => backend === name);
    assert.ok(
      Math.abs(seconds - Math.round(truth)) <= 1,
      `${name} was down for ${truth} s, and reported as ${seconds} s`,
    );
  }
}

describe('downtime', { concurrency: 1 }, () => {
  let lab, proxy;
  before(async () => (lab = await testLab()));
  after(() => lab.stop());
  beforeEach(async () => (proxy = await startProxy(lab)));
  afterEach(() => proxy.close());

  /** Resolves once each of the four samplers of the API has had time for two more requests. */
  function sampled() {
    let seen = 0;
    return new Promise((resolve) => {
      proxy.after = (request) => {
        if (isSample(request) && ++seen === 2 * KUBE_API.length) resolve();
      };
    });
  }

  /** Has the proxy treat every request so for about `ms`. Returns the seconds for which it really did. */
  async function trouble(ms, treat) {
    const from = performance.now();
    proxy.before = treat;
    await setTimeout(ms);
    proxy.before = () => undefined;
    const seconds = (performance.now() - from) / 1000;
    await sampled();
    return seconds;
  }
  const hangUp = () => void proxy.cut();

  async function runWhile(id, assertion, work) {
    const running = startRun([id, ...proxy.flags, ...CONFIRM, ...configWith({ spec: specOf(id, assertion) })]);
    await running.until(/done +Delete ConfigMap/);
    const truth = await work();
    await lab.client.create(configMap(id).resource, { metadata: { name: id, namespace: 'kube-public' } });
    const ended = await running.finished();
    return { ...ended, truth, result: ended.of[id] };
  }

  test('each outage is measured to within one sample, and shown in every report', async () => {
    const ended = await runWhile('cut', '', async () => [
      await trouble(3000, hangUp),
      await trouble(18_000, () => 503),
    ]);
    const { result, truth, out } = ended;
    assertExit(ended, 0);
    // The lab has no other API and no route, and those are not shown as 0 s.
    assert.deepEqual(
      result.downtime.map(({ backend }) => backend),
      KUBE_API,
    );
    for (const { backend, seconds } of result.downtime) {
      const lengths = result.outages.filter((outage) => outage.backend === backend).map(({ from, to }) => to - from);
      assert.equal(lengths.length, 2);
      for (const [index, ms] of lengths.entries())
        assertWithinOneSample([{ backend, seconds: Math.round(ms / 1000) }], [backend], truth[index]);
      assert.equal(seconds, Math.round((lengths[0] + lengths[1]) / 1000));
    }

    assert.match(result.reason, /The downtime was \d+ s on .*kube-api.*beyond origin's allowance of 17 s/);
    assert.equal(result.warnings.filter((warning) => warning.startsWith('downtime:')).length, 1);
    assert.match(ended.stdout, /^ {2}downtime: \d+ s on /m);
    assert.match(readFileSync(join(out, 'verification.md'), 'utf8'), /Downtime: \d+ s on /);
    assert.equal(result.timeline.rows.filter(({ section }) => section === 'Downtime').length, KUBE_API.length);
    const { items } = readJson(out, 'e2e-timelines_spyglass_ocp-recovery.json');
    assert.equal(items.filter(({ source }) => source === 'Disruption').length, 2 * KUBE_API.length);
    assert.deepEqual(
      readJson(out, 'ocp-recovery-downtime-autodl.json').rows.map((row) => [row.BackendName, row.DisruptionSeconds]),
      result.downtime.map(({ backend, seconds }) => [backend, String(seconds)]),
    );
    assert.deepEqual(
      readdirSync(out).filter((name) => name.startsWith('backend-disruption')),
      [],
    );

    const { report } = await check([join(out, result.recording)]);
    assert.deepEqual([report.reason, report.downtime], [result.reason, result.downtime]);
  });

  test('a slow answer is no outage', async () => {
    const assertion = "await expect(cluster).toStayAvailable({ atMost: '0s' });";
    const ended = await runWhile('slow', assertion, () =>
      trouble(4000, (request) => isSample(request) && setTimeout(3000)),
    );
    assertExit(ended, 0);
    assert.deepEqual(
      ended.result.downtime,
      KUBE_API.map((backend) => ({ backend, seconds: 0 })),
    );
    assert.ok(ended.result.slowestRequest.ms >= 3000);
  });

  test('toStayAvailable() fails for an outage that comes after its line, in the recording too', async () => {
    const assertion = "await expect(cluster).toStayAvailable({ atMost: '1s' });";
    const ended = await runWhile('limited', assertion, () => trouble(4000, hangUp));
    assertExit(ended, 1);
    assert.match(
      ended.result.reason,
      /^The downtime was \d+ s on .*; expected 1 s at most\.\n {2}at .*own\.spec\.ts:\d+/,
    );
    assertExit(await check([join(ended.out, ended.result.recording)]), 1);
  });

  test('toStayAvailable() is inconclusive for a backend that was not measured', async () => {
    const assertion = "await expect(cluster).toStayAvailable({ backends: ['oauth-api'] });";
    const ended = await runWhile('unmeasured', assertion, () => undefined);
    assertExit(ended, 3);
    assert.match(ended.result.reason, /downtime of oauth-api was not measured/);
  });

  test('toStayAvailable() does not pass a write that nobody answers', async () => {
    const spec = `scenario('unread', { title: 'nobody reads it' }, async ({ cluster, disrupt }) => {
      await disrupt.create(cluster.namespace('kube-public').configMap('unread'), {});
      await expect(cluster).toStayAvailable();
    });`;
    const { of } = await startRun(['unread', ...lab.flags, ...CONFIRM, ...configWith({ spec })]).finished();
    assert.equal(of.unread.verdict, 'inconclusive', of.unread.reason);
  });

  test("a script's header sets the same limit", needs('oc'), async () => {
    const [file] = scripts({
      header: `# max-downtime: 1s
oc delete configmap recycler-config -n ${OPERAND}
eventually --within 3m oc get configmap header -n kube-public`,
    });
    const running = startRun([file, ...proxy.flags, ...CONFIRM]);
    await running.until(/runs +Line 3/);
    await trouble(4000, (request) => isSample(request) && 503);
    await lab.client.create(configMap('header').resource, { metadata: { name: 'header', namespace: 'kube-public' } });
    const ended = await running.finished();
    assertExit(ended, 1);
    assert.match(ended.of.header.reason, /expected 1 s at most/);
  });

  test('check --watch measures a route, and sends it no credentials', async (t) => {
    const heard = [];
    let page = 'Red Hat OpenShift';
    const router = https.createServer(await loopbackCertificate(), ({ url, headers }, reply) => {
      heard.push({ url, headers });
      reply.end(page);
    });
    await once(router.listen(0, '127.0.0.1'), 'listening');
    t.after(() => router.close());
    const route = {
      apiVersion: 'route.openshift.io/v1',
      kind: 'Route',
      metadata: { namespace: 'openshift-console', name: 'console' },
    };
    const routes = resource(route.apiVersion, route.kind);
    await lab.client.create(resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition'), guessedDefinition(route));
    await lab.client.create(namespaces, { metadata: { name: 'openshift-console' } });
    await soon(() => lab.client.create(routes, route));
    const status = { ingress: [{ host: `127.0.0.1:${router.address().port}` }] };
    await lab.client.patch({ resource: routes, ...route.metadata }, { status }, { subresource: 'status' });

    const out = scratch();
    const watching = start(['check', ...lab.flags, '--watch', '5m', '--json', '--out', out]);
    const heardMore = async (amount, from = heard.length) => soon(() => assert.ok(heard.length >= from + amount));
    await heardMore(4);
    const from = performance.now();
    page = 'Application is not available';
    await setTimeout(3000);
    page = 'Red Hat OpenShift';
    const truth = (performance.now() - from) / 1000;
    await heardMore(6);
    watching.child.kill('SIGINT');

    const { downtime } = JSON.parse((await watching.done).stdout);
    assert.deepEqual(
      downtime.map(({ backend }) => backend),
      [...KUBE_API, ...CONSOLE],
    );
    assertWithinOneSample(downtime, CONSOLE, truth);
    assert.deepEqual(new Set(heard.map(({ url }) => url)), new Set(['/healthz']));
    const sent = new Set(heard.flatMap(({ headers }) => Object.keys(headers)));
    assert.deepEqual(sent, new Set(['accept', 'connection', 'host', 'user-agent']));
    assert.equal(readJson(out, 'ocp-recovery-downtime-autodl.json').rows.length, downtime.length);
    const { items } = readJson(out, 'e2e-timelines_spyglass_ocp-recovery.json');
    assert.deepEqual(items.flatMap(({ locator }) => locator.keys['backend-disruption-name'] ?? []).sort(), CONSOLE);
  });
});
