import assert from 'node:assert/strict';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { createGzip } from 'node:zlib';
import { dump } from 'js-yaml';
import { pack } from 'tar-stream';
import { listOf, OPERATORS_FILE, TIMESTAMP } from '../selftest/support/dumps.js';
import { scratch } from '../selftest/support/scratch.js';
import { clusterOperator, deployment, homeOf, logLines, objectsIn, operandOf, OPERATORS } from './made-up-cluster.js';
import { median } from './timing.js';
import { COMMAND, usageOf } from './usage.js';

const UNPACK_ONLY = fileURLToPath(new URL('unpack-only.js', import.meta.url));
const MB = 1e6;
/** As in a public 4.18 must-gather of this size, which has 15,000 objects. The rest is of resources that no check reads. */
const PER_150_MB = { objects: 15_000, logs: 70 * MB };

const yaml = (value) => dump(value, { lineWidth: -1, noArrayIndent: true, noRefs: true, sortKeys: true });

function* filesOf(size) {
  const scale = size / (150 * MB) / (2 * OPERATORS.length);
  yield ['timestamp', TIMESTAMP];
  for (const operator of OPERATORS) {
    for (const namespace of [homeOf(operator), operandOf(operator)]) {
      const folder = `namespaces/${namespace}`;
      const objects = objectsIn(namespace, PER_150_MB.objects * scale);
      for (const [plural, items] of Object.entries(objects))
        yield [`${folder}/core/${plural}.yaml`, yaml(listOf(...items))];
      yield [
        `${folder}/apps/deployments.yaml`,
        yaml(listOf(deployment(namespace, namespace.replace('openshift-', '')))),
      ];
      const lines = (PER_150_MB.logs * scale) / objects.pods.length / (logLines(namespace, 50).length / 50);
      for (const pod of objects.pods) {
        const { name } = pod.metadata;
        yield [`${folder}/pods/${name}/${name}.yaml`, yaml(pod)];
        yield [`${folder}/pods/${name}/main/main/logs/current.log`, logLines(namespace, Math.round(lines))];
      }
    }
  }
  // Last, so that all else has to be held until the operators are known.
  yield [OPERATORS_FILE, yaml(listOf(...OPERATORS.map(clusterOperator)))];
}

/** A tar.gz that unpacks to `size` bytes. */
async function mustGather(size) {
  const path = join(scratch(), 'must-gather.tar.gz');
  const archive = pack();
  const written = pipeline(archive, createGzip(), createWriteStream(path));
  let total = 0;
  const add = (name, content) => {
    total += content.length;
    return new Promise((added) => archive.entry({ name: `must-gather/${name}` }, content, added));
  };
  for (const [name, content] of filesOf(size)) await add(name, content);
  assert.ok(total <= size, `${total} bytes`);
  const unneeded = yaml(listOf(deployment('default', 'filler')));
  await add('namespaces/default/apps/replicasets.yaml', unneeded.repeat(Math.ceil((size - total) / unneeded.length)));
  archive.finalize();
  await written;
  return path;
}

async function checking(path) {
  const usage = await usageOf([COMMAND, 'check', path, '--json']);
  assert.equal(JSON.parse(usage.stdout).read[0].clusterOperators, OPERATORS.length);
  return usage;
}

export async function measureDump() {
  const [large, small] = [await mustGather(150 * MB), await mustGather(15 * MB)];
  const rounds = [];
  // They take turns, so that a busy spell hits all alike.
  for (let round = 0; round < 3; round++)
    rounds.push({
      whole: await checking(large),
      bare: await usageOf([UNPACK_ONLY, large]),
      tenth: await checking(small),
    });
  const of = (run, what) => median(rounds.map((round) => round[run][what]));
  return {
    dumpTime: { value: of('whole', 'seconds'), baseline: of('bare', 'seconds') },
    dumpMemory: { value: Math.max(...rounds.map(({ whole }) => whole.megabytes)), baseline: of('bare', 'megabytes') },
    dumpGrowth: { value: of('whole', 'seconds'), baseline: of('tenth', 'seconds') },
  };
}
