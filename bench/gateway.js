import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../selftest/support/cli.js';
import { scratch } from '../selftest/support/scratch.js';
import { scripts } from '../selftest/support/scripts.js';
import { configMap, CONFIRM } from '../selftest/support/test-lab.js';
import { startShell } from './shell.js';
import { mediansOf } from './timing.js';

const COUNTER = configMap('counter', 'default');

/** The loop times itself, so that neither side pays for what comes before or after it. Each patch has a new value. */
export async function measureGateway(lab) {
  await lab.client.create(COUNTER.resource, { metadata: { name: COUNTER.name, namespace: COUNTER.namespace } });
  const times = join(scratch(), 'times');
  const loop = `set -e
oc get configmap counter -n default
date +%s.%N > ${times}
for i in {1..100}; do oc patch configmap counter -n default --type=merge -p '{"data":{"count":"'$$-$i'"}}'; done
date +%s.%N >> ${times}`;
  const seconds = () => {
    const [start, end] = readFileSync(times, 'utf8').trim().split('\n').map(Number);
    return end - start;
  };
  const through = async () => {
    const script = scripts({ loop: `# disturbs: kube-controller-manager\n${loop}` });
    const { of, output } = await run([...script, ...lab.flags, ...CONFIRM]);
    // Every command succeeds, and no operator cares for the counter.
    assert.match(of.loop.reason, /nothing was seen to react/, output);
    return seconds();
  };
  const direct = async () => {
    const { code, output } = await (await startShell(lab, loop)).done;
    assert.equal(code, 0, output);
    return seconds();
  };
  const [value, baseline] = await mediansOf(3, through, direct);
  return { gatewayTime: { value, baseline } };
}
