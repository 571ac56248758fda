// Seeded. The readers run in this process, since a thousand runs of the command line would take minutes.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { dump } from 'js-yaml';
import { InputError } from '../../core/base/errors.js';
import { judgePath } from '../../cli/commands/check-path.js';
import { Scrubber } from '../../core/history/scrubber.js';
import * as made from '../support/dumps.js';
import { needs, ROOT } from '../support/needs.js';
import { scratch, scratchFile } from '../support/scratch.js';

const { announced, clusterOperator, klog, listOf, pod, series, tarOf, OPERATORS_FILE, SECOND } = made;
const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 14), numRuns: Number(process.env.FUZZ_RUNS ?? 60) };
const LIMIT = { timeout: 120_000 * Math.ceil(RUNS.numRuns / 60) };

/** "passed" only if the exit code would be 0. Any error but one about the input is a crash, and fails the test. */
async function outcomeOf(path) {
  try {
    const { judged, unreadable } = await judgePath(path, {}, new Scrubber());
    const verdicts = judged.flatMap(({ findings }) => findings.map(({ verdict }) => verdict));
    if (unreadable.length > 0) return 'unreadable';
    return ['failed', 'inconclusive', 'passed'].find((verdict) => verdicts.includes(verdict)) ?? 'not-applicable';
  } catch (error) {
    if (error instanceof InputError) return 'unreadable';
    throw error;
  }
}

// The fault comes last in each sample, so that any cut takes it away.
const healthy = ['dns', 'ingress', 'network'].map((name) => clusterOperator(name));
const broken = clusterOperator('etcd', { degraded: 'one member is down' });
const list = listOf(...healthy, broken);
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const tree = {
  [OPERATORS_FILE]: dump(listOf(...healthy)),
  [OPERATORS_FILE.replace('.yaml', '/etcd.yaml')]: dump(broken),
};
const tar = await tarOf(tree);
const loop = series(30, SECOND, (ago) => klog(ago, announced('SecretUpdated', 'Updated Secret/a -n openshift-etcd')));
const through = (program) => () => execFileSync(program, ['-c'], { input: tar });
const recording = readFileSync(join(ROOT, 'selftest/released/recordings/token-guard-missing.jsonl.gz'));

function zip() {
  const folder = scratch(tree);
  execFileSync('zip', ['-qr', 'all.zip', 'cluster-scoped-resources'], { cwd: folder });
  return readFileSync(join(folder, 'all.zip'));
}

/** Each is the name of a file, its content, and the programs that make that. */
const SAMPLES = {
  'a YAML list': ['a.yaml', () => dump(list)],
  'a JSON list': ['a.json', () => json(list)],
  'a gzipped list': ['a.json', () => gzipSync(json(list))],
  'one object in a must-gather': [OPERATORS_FILE.replace('.yaml', '/etcd.yaml'), () => dump(broken)],
  'one object by itself': ['a.yaml', () => dump(broken)],
  'a list of pods': [
    'a.yaml',
    () => dump(listOf(pod('openshift-etcd', 'a'), pod('openshift-etcd', 'b', made.BACKING_OFF))),
  ],
  "an Insights archive's operator": ['config/clusteroperator/etcd.json', () => JSON.stringify(broken)],
  'a gzipped log': ['pods/openshift-etcd-operator_a_b.log.gz', () => gzipSync(`${loop.join('\n')}\n`)],
  'a tar': ['a.tar', () => tar],
  'a tar.gz': ['a.tar.gz', () => gzipSync(tar)],
  'a tar.xz': ['a.tar.xz', through('xz'), 'xz'],
  'a tar.bz2': ['a.tar.bz2', through('bzip2'), 'bzip2'],
  'a tar.zst': ['a.tar.zst', through('zstd'), 'zstd'],
  'a zip': ['a.zip', zip, 'zip'],
  'an archive in an archive': ['a.tar', () => tarOf({ 'b.tar.gz': gzipSync(tar) })],
  'a recording': ['', () => gunzipSync(recording)],
  'a gzipped recording': ['', () => recording],
};

/** Beside a healthy list, which would pass if the sample were overlooked. A recording stands alone. */
function placed(name) {
  if (name === '') return Array(2).fill(scratchFile('recording', ''));
  const folder = scratch({ [name]: '', 'healthy.json': json(listOf(clusterOperator('console'))) });
  return [folder, join(folder, name)];
}

for (const [what, [name, make, ...programs]] of Object.entries(SAMPLES)) {
  test(
    `${what} never passes when cut, and breaks nothing when garbled`,
    { ...needs(...programs), ...LIMIT },
    async () => {
      const whole = Buffer.from(await make());
      const [path, file] = placed(name);
      const outcomeWith = (bytes) => (writeFileSync(file, bytes), outcomeOf(path));
      assert.equal(await outcomeWith(whole), 'failed');

      const anywhere = fc.integer({ min: 1, max: whole.length - 1 });
      const atLineEnd = anywhere.map((at) => whole.indexOf('\n', at) + 1 || at);
      const atBlockEnd = anywhere.map((at) => at - (at % 512) || at);
      const cuts = fc.asyncProperty(fc.oneof(anywhere, atLineEnd, atBlockEnd), async (length) =>
        assert.notEqual(await outcomeWith(whole.subarray(0, length)), 'passed'),
      );
      await fc.assert(cuts, { ...RUNS, numRuns: name === '' ? RUNS.numRuns / 6 : RUNS.numRuns });

      const changes = fc.array(fc.tuple(anywhere, fc.nat(255)), { minLength: 1, maxLength: 4 });
      const garbles = fc.asyncProperty(changes, async (pairs) => {
        const bytes = Buffer.from(whole);
        for (const [at, value] of pairs) bytes[at] = value;
        await outcomeWith(bytes);
      });
      await fc.assert(garbles, { ...RUNS, numRuns: RUNS.numRuns / (name === '' ? 6 : 2) });
    },
  );
}

function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

const ODD_VALUES = fc.constantFrom(null, 0, -1, 1e21, '', 'x', true, [], [null], {}, '__proto__', '9999-99-99');

/** A copy in which some values, at any depth, are of another type. */
const withOddValues = (sample) =>
  fc.array(fc.tuple(fc.nat(), ODD_VALUES), { minLength: 1, maxLength: 3 }).map((changes) => {
    const copy = structuredClone(sample);
    const places = placesIn(copy);
    for (const [choice, value] of changes) {
      const [parent, key] = places[choice % places.length];
      parent[key] = value;
    }
    return copy;
  });

test('a field of the wrong type in any object is no crash', LIMIT, async () => {
  const cases = join(ROOT, 'selftest/dumps');
  const files = [
    'slow-revision-storm/list.json',
    'crash-loop-between-backoffs/pods.json',
    'slow-hot-loop/events.json',
    'cluster-version-failing/list.json',
  ];
  const items = files.flatMap((file) => JSON.parse(readFileSync(join(cases, file), 'utf8')).items.slice(0, 2));
  const file = join(scratch({ timestamp: made.TIMESTAMP }), 'all.json');
  const property = fc.asyncProperty(withOddValues(listOf(broken, ...items)), async (changed) => {
    writeFileSync(file, JSON.stringify(changed));
    await outcomeOf(dirname(file));
  });
  await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns * 5 });
});

test('a field of the wrong type in a recording is no crash', LIMIT, async () => {
  const lines = gunzipSync(recording).toString().trim().split('\n');
  const entries = lines.map((line) => JSON.parse(line));
  const kindOf = (entry) => entry.resource ?? Object.keys(entry)[1];
  const oneOfEach = [...new Map(entries.map((entry) => [kindOf(entry), entry])).values()];
  const file = scratchFile('recording', '');
  const property = fc.asyncProperty(withOddValues(oneOfEach), async (changed) => {
    writeFileSync(file, changed.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    await outcomeOf(file);
  });
  await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns * 5 });
});
