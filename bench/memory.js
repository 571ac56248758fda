import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { configMaps, events, secrets } from '../dist/core/kube/resources.js';
import { assertExit, configWith, startRun } from '../selftest/support/cli.js';
import { startProxy } from '../selftest/support/proxy.js';
import { scratch } from '../selftest/support/scratch.js';
import { CONFIRM, OPERAND } from '../selftest/support/test-lab.js';

const HOME = `${OPERAND}-operator`;
const KINDS = [secrets, configMaps, events];
const LIFE = ['ADDED', 'MODIFIED', 'MODIFIED', 'DELETED'];

/** A check of the scenario's own counts what arrives. Its worker is the process that records and judges. */
const specFor = (count, peakFile) => `
  import { writeFileSync } from 'node:fs';
  let seen = 0;
  const observe = (entry) => void (entry.object?.metadata.name.startsWith('replayed-') && seen++);
  const finish = () => {
    writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS));
    return { verdict: 'passed', message: seen + ' events' };
  };
  scenario('bench', { title: 'records', checks: [{ id: 'counts', start: () => ({ observe, finish }) }] }, async ({ cluster, disrupt }) => {
    const marker = cluster.controllerManager.configMap('marker');
    await disrupt.create(marker, {});
    await expect(marker).eventually('to be flooded', () => seen >= ${count}, { within: '4m' });
  });`;

/** Each object has a new name, and each version of a Secret a new value, so nothing can be shared or forgotten early. */
async function flood(outgoing, template, count) {
  for (let n = 0; n < count; n++) {
    const name = `replayed-${Math.floor(n / LIFE.length)}x`;
    const data =
      template.kind === 'Secret' ? { ...template.data, value: btoa(`${n * 7919} is the value`) } : template.data;
    const object = { ...template, metadata: { ...template.metadata, name, uid: name }, data };
    if (!outgoing.write(`${JSON.stringify({ type: LIFE[n % LIFE.length], object })}\n`)) await once(outgoing, 'drain');
  }
}

/** etcd would take many minutes over so many writes, so a proxy adds copies of the lab's objects to its real watches. */
async function peakFor(lab, count) {
  const proxy = await startProxy(lab);
  const watches = new Map();
  proxy.after = ({ url, outgoing }) => {
    if (url.includes('watch=true')) watches.set(url.split('?')[0], outgoing);
  };
  const peakFile = join(scratch(), 'peak');
  const config = configWith({
    spec: specFor(count, peakFile),
    deadlines: { preflightQuiet: '0s', watchRenewal: '10m', lease: '2m' },
  });
  const running = startRun(['bench', ...proxy.flags, ...CONFIRM, ...config]);
  await running.until(/done +Create ConfigMap/);
  await Promise.all(
    KINDS.map(async (resource) => {
      const { items, resourceVersion } = await lab.client.list({ resource, namespace: HOME });
      const template = { ...items[0], metadata: { ...items[0].metadata, resourceVersion } };
      await flood(
        watches.get(`/api/v1/namespaces/${HOME}/${resource.plural}`),
        template,
        Math.ceil(count / KINDS.length),
      );
    }),
  );
  assertExit(await running.finished(), 0);
  proxy.close();
  return Number(readFileSync(peakFile, 'utf8')) / 1024;
}

export async function measureMemory(lab) {
  return { recordMemory: { baseline: await peakFor(lab, 50_000), value: await peakFor(lab, 500_000) } };
}
