// Each form holds the same Degraded operator, which must be found in it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { readPath } from '../../core/history/read-path.js';
import { Budget, LIMITS } from '../../core/history/limits.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { assertExit, check, launch } from '../support/cli.js';
import * as made from '../support/dumps.js';
import { needs, ROOT } from '../support/needs.js';
import { scratch, scratchFile } from '../support/scratch.js';

const { announced, clusterOperator, klog, listOf, pod, series, tarOf } = made;
const { BACKING_OFF, OPERATORS_FILE, SECOND, TIMESTAMP } = made;
const json = (value) => JSON.stringify(value, null, 2);
const etcd = clusterOperator('etcd', { degraded: 'one member is down' });
const dns = clusterOperator('dns');
const TREE = { [`image/${OPERATORS_FILE}`]: dump(listOf(dns, etcd)), timestamp: TIMESTAMP };
const through = (program, input) => execFileSync(program, ['-c'], { input });
const problemsOf = ({ report }) =>
  report.problems.map(({ check: id, operator, object }) => `${id} ${operator} ${object}`);
const DEGRADED = 'operators-healthy etcd ClusterOperator etcd';
const LOOP = series(30, SECOND, (ago) =>
  klog(ago, announced('SecretUpdated', 'Updated Secret/a -n openshift-etcd')),
).join('\n');
const LOOPING = 'no-hot-loop etcd Secret openshift-etcd/a';

function zipOf(files) {
  const folder = scratch(files);
  execFileSync('zip', ['-qr', 'all.zip', '.'], { cwd: folder });
  return readFileSync(join(folder, 'all.zip'));
}

function linked() {
  const folder = scratch();
  symlinkSync(scratch(TREE), join(folder, 'latest'));
  symlinkSync(folder, join(folder, 'itself'));
  symlinkSync('..', join(folder, 'up'));
  return folder;
}

const FORMS = {
  'a zip': [() => scratchFile('download', zipOf(TREE)), 'zip'],
  'a tar.bz2': [async () => scratchFile('download', through('bzip2', await tarOf(TREE))), 'bzip2'],
  'a tar.zst under a wrong name': [async () => scratchFile('a.tar.gz', through('zstd', await tarOf(TREE))), 'zstd'],
  'a tar.xz in a tar.xz': [
    async () =>
      scratchFile('a', through('xz', await tarOf({ b: through('xz', await tarOf(TREE)), c: 'x'.repeat(1 << 20) }))),
    'xz',
  ],
  'a zip in a tar.gz in a folder': [
    async () => scratch({ 'case/a': gzipSync(await tarOf({ b: zipOf(TREE) })) }),
    'zip',
  ],
  'a linked folder, beside links that lead in circles': [linked],
  'a list five folders down, with no extension': [
    () => scratch({ 'a/b/c/d/e/operators': dump(listOf(etcd)), 'a.json': json(dns) }),
  ],
  'two YAML lists in one file': [() => scratchFile('a.yaml', dump(listOf(etcd)) + dump(listOf(dns)))],
  'two JSON lists in one file': [() => scratchFile('a.json', json(listOf(etcd)) + json(listOf(dns)))],
  'a list with unquoted statuses': [() => scratchFile('a.yaml', dump(listOf(etcd)).replaceAll("'True'", 'True'))],
  'the one of two copies that shows it': [
    () =>
      scratch({
        [OPERATORS_FILE]: dump(listOf(etcd)),
        [OPERATORS_FILE.replace('.yaml', '/etcd.yaml')]: dump(clusterOperator('etcd')),
      }),
  ],
  "a folder with other tools' files": [
    () =>
      scratch({
        ...TREE,
        'install-config.yaml': 'apiVersion: v1\nbaseDomain: example.test\nmetadata:\n  name: a\nplatform: {}\n',
        'template.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {{ .Name }}: x\n',
        'intervals.json': '{"items":[{"level":"Info","from":"20',
        'audit.log': '{"kind":"Event","apiVersion":"audit.k8s.io/v1"}\n{"kind":"Ev',
        'discovery.yaml':
          'apiVersion: a/v1\nitems:\n- metadata: {}\n  responseKind: {kind: Pod}\nkind: APIGroupDiscoveryList\n',
        'image/namespaces/shop/core/pods.yaml': 'apiVersion: v1\nitems:\n- api',
        'image/namespaces/openshift-etcd/route.openshift.io/routes.yaml': '{',
      }),
  ],
};

describe('a Degraded operator is found in', { concurrency: 2 }, () => {
  for (const [name, [make, ...programs]] of Object.entries(FORMS)) {
    test(name, needs(...programs), async () => {
      const ended = await check([await make()]);
      assertExit(ended, 1);
      assert.deepEqual(problemsOf(ended), [DEGRADED]);
    });
  }
});

test('standard input and a named pipe are read from their first byte', needs('bash', 'zip'), async () => {
  const command = `"${process.execPath}" "${join(ROOT, 'bin/ocp-recovery.js')}" check --json`;
  const long = json(listOf(etcd, ...series(2000, 0, (_, n) => clusterOperator(`healthy-${n}`))));
  const inputs = [
    [`cat "$0" | ${command} -`, gzipSync(await tarOf(TREE)), DEGRADED],
    [`cat "$0" | ${command} -`, zipOf(TREE), DEGRADED],
    [`${command} <(cat "$0")`, long, DEGRADED],
    [`${command} - < "$0"`, LOOP, LOOPING],
  ];
  for (const [script, content, problem] of inputs) {
    const ended = await launch('bash', ['-c', script, scratchFile('input', content)]).done;
    assertExit(ended, 1);
    assert.deepEqual(problemsOf({ report: JSON.parse(ended.stdout) }), [problem]);
  }
});

test('a log may have any line ends, and be in UTF-16', async () => {
  for (const content of [LOOP.replaceAll('\n', '\r'), Buffer.from(`\ufeff${LOOP.replaceAll('\n', '\r\n')}`, 'utf16le')])
    assert.deepEqual(problemsOf(await check([scratchFile('operator.log', content)])), [LOOPING]);
});

test("a Prow job's two gathers of one cluster give each problem once", async () => {
  const version = {
    apiVersion: etcd.apiVersion,
    kind: 'ClusterVersion',
    metadata: { name: 'version' },
    spec: { clusterID: 'one' },
  };
  const extra = 'logs/job/1/artifacts/e2e/gather-extra/artifacts';
  const ended = await check([
    scratch({
      [`${extra}/clusteroperators.json`]: json(listOf(dns, etcd)),
      [`${extra}/clusterversion.json`]: json(listOf(version)),
      [`${extra}/pods.json`]: gzipSync(
        json(listOf(pod('openshift-dns', 'dns-1', BACKING_OFF), pod('e2e-test', 'a', BACKING_OFF))),
      ),
      [`${extra}/configmaps.json`]: '',
      [`${extra}/pods/openshift-etcd-operator_etcd-operator-1_etcd-operator.log`]: gzipSync(LOOP),
      [`${extra}/pods/openshift-dns_dns-1_main_previous.log.gz`]: gzipSync('Error: no upstream\n'),
      [`${extra}/metrics/prometheus.tar.gz`]: gzipSync(await tarOf({ chunks: 'x'.repeat(9000) })).subarray(0, -20),
      'logs/job/1/artifacts/e2e/gather-must-gather/artifacts/must-gather.tar': gzipSync(
        await tarOf({ [OPERATORS_FILE]: dump(listOf(etcd, version)) }),
      ),
      'logs/job/1/prowjob.json': json({ apiVersion: 'prow.k8s.io/v1', kind: 'ProwJob', metadata: { name: 'a' } }),
    }),
  ]);
  assertExit(ended, 1);
  assert.deepEqual(problemsOf(ended), [LOOPING, DEGRADED, 'no-crash-loop dns Pod openshift-dns/dns-1']);
  assert.match(ended.of['no-crash-loop'].message, /no upstream/);
  assert.match(ended.report.skipped.join('\n'), /configmaps.json: empty[^]*prometheus.tar.gz: truncated/);
});

test('an Insights archive is read without its kinds, and left aside within a newer must-gather', async () => {
  const bare = ({ apiVersion: _apiVersion, kind: _kind, ...rest }) => JSON.stringify(rest);
  const KCM = 'openshift-kube-controller-manager';
  const unready = (name) => ({ metadata: { name, namespace: KCM, labels: { app: 'kube-controller-manager' } } });
  const message = 'Updated Secret/a -n openshift-etcd because it changed';
  const items = series(30, SECOND, (ago) => ({
    namespace: 'openshift-etcd-operator',
    lastTimestamp: made.before(ago),
    reason: 'SecretUpdated',
    message,
  }));
  const archive = await tarOf({
    'config/clusteroperator/etcd.json': bare(etcd),
    'config/clusteroperator/operator.openshift.io/etcd/cluster.json':
      '{"apiVersion":"operator.openshift.io/v1","kind":"Etcd","name":"cluster","spec":{}}',
    'config/pod/openshift-dns/dns-1.json': bare(pod('openshift-dns', 'dns-1', BACKING_OFF)),
    // Only pods in trouble are gathered, so the third of these may be well.
    ...Object.fromEntries(['a', 'b'].map((name) => [`config/pod/${KCM}/${name}.json`, bare(unready(name))])),
    'events/openshift-etcd-operator.json': JSON.stringify({ items }),
  });
  const alone = await check([scratchFile('insights', gzipSync(archive))]);
  assertExit(alone, 1);
  assert.deepEqual(problemsOf(alone), [LOOPING, DEGRADED, 'no-crash-loop dns Pod openshift-dns/dns-1']);

  const within = await check([
    scratch({ [OPERATORS_FILE]: dump(listOf(clusterOperator('etcd'))), 'insights-data/a.tar': archive }),
  ]);
  assertExit(within, 0);
  assert.match(within.report.skipped[0], /^1 older Insights archive/);
});

test('two clusters in one folder are judged apart, whichever comes first', async () => {
  const well = dump(listOf(clusterOperator('etcd', { of: 'other' })));
  const unwell = dump(listOf(etcd));
  for (const [files, path] of [
    [{ [`a/${OPERATORS_FILE}`]: unwell, [`b/${OPERATORS_FILE}`]: well }, 'a'],
    [{ 'a.yaml': well, 'b.yaml': unwell }, 'b.yaml'],
  ]) {
    const ended = await check([scratch(files)]);
    assertExit(ended, 1);
    assert.equal(ended.report.read.length, 2);
    assert.deepEqual(
      ended.report.problems.map((problem) => problem.path),
      [path],
    );
  }
});

describe('what is unreadable is named, with exit code 2, and the rest is still judged:', { concurrency: 2 }, () => {
  const cut = (text) => text.slice(0, text.lastIndexOf('dns') - 20);
  const deep = async (levels) => (levels === 0 ? tarOf({}) : tarOf({ 'a.tar': await deep(levels - 1) }));
  const BROKEN = {
    'a cut YAML list': [() => ({ 'a.yaml': cut(dump(listOf(etcd, dns))) }), /a.yaml, line \d+: truncated/],
    'a cut JSON list': [() => ({ 'a.json': cut(json(listOf(etcd, dns))) }), /a.json, line \d+: truncated/],
    'an error in place of a list': [() => ({ ...TREE, 'pods.json': 'error: Unauthorized\n' }), /pods.json, line 1/],
    'a tar that is cut between two files': [
      async () => ({ 'a.tar': (await tarOf(TREE)).subarray(0, -1024) }),
      /a.tar: truncated.*no end mark/,
    ],
    'a malformed object': [
      () => ({ 'a.json': json(listOf({ ...dns, status: { conditions: 'fine' } }, etcd)) }),
      /a.json: ClusterOperator dns is malformed \(status.conditions/,
    ],
    'archives past the limit of nesting': [async () => ({ ...TREE, 'a.tar': await deep(9) }), /limit of 8 archives/],
    'a file past the size limit, two archives down': [
      async () => ({
        ...TREE,
        a: await tarOf({
          b: await tarOf({ 'pods.json': Buffer.concat(Array(130).fill(gzipSync(Buffer.alloc(1 << 20, ' ')))) }),
        }),
      }),
      /a: b: pods.json: larger than the limit of 128 MiB/,
    ],
  };
  for (const [name, [make, message]] of Object.entries(BROKEN)) {
    test(name, async () => {
      const ended = await check([scratch(await make())]);
      assertExit(ended, 2);
      assert.match(ended.stderr, message);
      assert.deepEqual(problemsOf(ended), [DEGRADED]);
    });
  }
});

test('all archives, at any depth, share the limits on files and on unpacked bytes', async () => {
  const inner = gzipSync(await tarOf({ a: 'x'.repeat(300_000), b: '', c: '' }));
  const path = scratch({ ...TREE, 'z.tar': await tarOf({ 1: inner, 2: inner, 3: inner, 4: inner }) });
  const unreadableWith = async (limits) =>
    (
      await readPath(path, () => () => undefined, new Scrubber(), [], new Budget({ ...LIMITS, ...limits }))
    ).unreadable.join();
  assert.equal(await unreadableWith({}), '');
  assert.match(await unreadableWith({ files: 15 }), /more than the limit of 15 files/);
  assert.match(await unreadableWith({ unpacked: 1_000_000 }), /unpacks to more than the limit/);
});
