import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CHECKS } from '../dist/core/checks/all.js';
import { tokenCopiesFilled } from '../dist/core/checks/token-copies-filled.js';
import { Scrubber } from '../dist/core/history/scrubber.js';
import { secrets } from '../dist/core/kube/resources.js';
import { deadlinesFor } from '../dist/core/openshift/deadlines.js';
import { controllerManager } from '../dist/core/openshift/operators/overrides.js';
import { scopesOf } from '../dist/core/openshift/operators/scopes.js';
import { Monitor } from '../dist/core/engine/monitor.js';
import { scratch } from '../selftest/support/scratch.js';
import { OPERAND, secret } from '../selftest/support/test-lab.js';
import { startShell } from './shell.js';
import { median } from './timing.js';

const COPY = /localhost-recovery-client-token-\d+/g;
const copyName = (n) => `localhost-recovery-client-token-${1000 + n}`;
const plant = (lab, name) =>
  lab.client.create(secrets, { metadata: { name, namespace: OPERAND }, data: { token: '' } });

/** Records and judges as a scenario does, and tells `onFinding` of each copy that the real check finds empty. */
async function observe(lab, onFinding) {
  const tapped = {
    ...tokenCopiesFilled,
    start: (context) =>
      tokenCopiesFilled.start({
        ...context,
        fail: (problem) => onFinding(problem.key.match(COPY)[0], context.fail(problem)),
      }),
  };
  const monitor = new Monitor(
    lab.client,
    new Scrubber(),
    deadlinesFor('lab'),
    CHECKS.map((check) => (check === tokenCopiesFilled ? tapped : check)),
  );
  await monitor.recorder.watch(scopesOf(controllerManager));
  return monitor;
}

export async function measureTransients(lab) {
  const seen = new Set();
  const monitor = await observe(lab, (name) => seen.add(name));
  const stop = join(scratch(), 'stop');
  const filter = `.items[] | select(.metadata.name | test("localhost-recovery-client-token-*")) | select(.data.token == null or .data.token == "")`;
  const loop = await startShell(lab, `until [ -e ${stop} ]; do oc get secrets -o json | jq '${filter}'; done`);
  for (let n = 0; n < 200; n++) {
    await Promise.all([plant(lab, copyName(n)), setTimeout(20)]);
    await lab.client.delete(secret(copyName(n)));
    await setTimeout(80);
  }
  writeFileSync(stop, '');
  await monitor.catchUp();
  monitor.close();
  return { transients: { value: seen.size, baseline: new Set((await loop.done).stdout.match(COPY)).size } };
}

export async function measureLatency(lab) {
  const [sentAt, found, polled] = [new Map(), new Map(), new Map()];
  const note = (times, name) => times.has(name) || times.set(name, performance.now() - sentAt.get(name));
  const monitor = await observe(lab, (name) => note(found, name));
  const poll = async () => {
    const { items } = await lab.client.list({ resource: secrets, namespace: OPERAND });
    for (const { metadata } of items) if (sentAt.has(metadata.name)) note(polled, metadata.name);
  };
  const poller = setInterval(() => void poll(), 1000);
  // 370 ms apart, the writes fall evenly over the poll's second.
  for (let n = 0; n < 51; n++) {
    sentAt.set(copyName(n), performance.now());
    await Promise.all([plant(lab, copyName(n)), setTimeout(370)]);
  }
  await setTimeout(1500);
  clearInterval(poller);
  monitor.close();
  return { verdictLatency: { value: median([...found.values()]), baseline: median([...polled.values()]) } };
}
