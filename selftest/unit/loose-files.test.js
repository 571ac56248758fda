// Files that no layout names, as people capture and paste them, and those that a layout leaves out.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { judgePath } from '../../cli/commands/check-path.js';
import { Scrubber } from '../../core/history/scrubber.js';
import * as made from '../support/dumps.js';
import { scratch, scratchFile } from '../support/scratch.js';

const { before, clusterOperator, klog, listOf, pod, tarOf, BACKING_OFF, MINUTE, OPERATORS_FILE, TIMESTAMP } = made;
const BROKEN = listOf(clusterOperator('dns'), clusterOperator('etcd', { degraded: 'one member is down' }));
const HEALTHY = dump(listOf(clusterOperator('console')));
const DEGRADED = 'operators-healthy ClusterOperator etcd';

async function outcomeOf(path) {
  const { judged, unreadable } = await judgePath(path, {}, new Scrubber());
  const problems = judged
    .flatMap((each) => each.problems)
    .map(({ check, object }) => `${check} ${object ?? ''}`.trim());
  return [...problems, ...unreadable.map(() => 'unreadable')].join();
}

/** By itself, and beside a healthy list, which would pass if it were overlooked. */
async function assertFinds(content, expected) {
  assert.equal(await outcomeOf(scratchFile('output', content)), expected);
  assert.equal(await outcomeOf(scratch({ 'out.txt': content, 'a.yaml': HEALTHY, timestamp: TIMESTAMP })), expected);
}

describe('a list is read', () => {
  const THROTTLED = `${klog(0, 'Waited for 1.2s due to client-side throttling, request: GET:https://a/apis')}\n`;
  const AROUND = {
    'after a screenful of errors': (list) => `${klog(0, "couldn't get resource list: a: b", 'E')}\n`.repeat(150) + list,
    'after a warning': (list) => `Warning: v1 is deprecated: use v2: now\n${list}`,
    'after any other words': (list) => `Last login: Mon Mar 10 11:00:00 2025\n[notice] using context "a"\n\n${list}`,
    'before an error': (list) => `${list}Error from server (NotFound): clusteroperators "a" not found\n`,
    'between prompts': (list) => `[qa@bastion ~]$ oc get co -o yaml\n${list}[qa@bastion ~]$ `,
    'when it is indented': (list) => list.replaceAll(/^(?=.)/gm, '    '),
    'in colour': (list) => list.replaceAll(/.+/g, '\x1b[32m$&\x1b[0m'),
    'with no-break spaces': (list) => list.replaceAll(' ', '\u00a0'),
    'with its statuses in lower case': (list) => list.replaceAll('True', 'true'),
    'in a Markdown fence': (list) => `\`\`\`yaml\n${list}\`\`\`\n`,
    'twice, each time after stderr': (list) => (THROTTLED + list).repeat(2),
  };
  for (const [name, wrap] of Object.entries(AROUND)) {
    test(name, async () => {
      for (const list of [dump(BROKEN), `${JSON.stringify(BROKEN, null, 4)}\n`])
        await assertFinds(wrap(list), DEGRADED);
    });
  }
});

test('a misspelt kind is named, and not passed over', () =>
  assertFinds(dump(BROKEN).replaceAll('ClusterOperator', 'clusteroperator'), 'unreadable'));

describe('the table of oc get co is read', () => {
  const HEAD = 'NAME      VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE   MESSAGE\n';
  const DNS = 'dns       4.20.4    True        True          False      90d     Upgrading\n';
  const TABLE = `${HEAD}${DNS}etcd      4.20.4    True        False         True       3h2m    one member is down\n`;
  const FORMS = {
    'as printed': TABLE,
    'without its head': TABLE.slice(HEAD.length),
    'with its columns run together': TABLE.replaceAll(/ +/g, ' '),
    'with tabs and CRLF': TABLE.replaceAll(/  +/g, '\t').replaceAll('\n', '\r\n'),
    'with no-break spaces': TABLE.replaceAll(' ', '\u00a0'),
    'in colour': TABLE.replace('etcd', '\x1b[31metcd\x1b[0m'),
    'quoted in a mail': `Hello,\n\n${TABLE.replaceAll(/^(?=.)/gm, '> ')}\nthanks\n`,
    'with a wrapped message': TABLE.replace('Upgrading', 'Upgrading\nslowly\nto 4.21 now'),
    'with the names of several resources': TABLE.replaceAll(/^(?=[a-z])/gm, 'clusteroperator.config.openshift.io/'),
    'before the table of nodes': `${TABLE}NAME   STATUS   ROLES    AGE   VERSION\na      Ready    master   9d    v1.33.1\n`,
    "behind a CI job's times": TABLE.replaceAll(/^(?=.)/gm, '[2026-03-02T10:00:00.123Z] '),
    'with line numbers': TABLE.replaceAll(/^(?=.)/gm, '12 '),
    'before pools without a head': `${TABLE}$ oc get mcp --no-headers\nmaster   rendered-1   True   False   False   3\n`,
    'with a row in bold': TABLE.replace(/etcd.*/, '**$&**'),
    'with one status in bold': TABLE.replace('True       3h2m', '**True**   3h2m'),
    'with an arrow at a row': TABLE.replace('etcd', '==> etcd'),
    'with a row in HTML': TABLE.replace(/etcd.*/, '<b>$&</b>'),
    'as a table of Markdown': TABLE.replaceAll(/  +/g, ' | ').replaceAll(/.+/g, '| $& |'),
    'below the lines of a log': `${klog(MINUTE, 'Caches are synced')}\n${TABLE}`,
    'with a message that quotes a log': TABLE.replace(
      'one member',
      'I0310 11:00:00.000000 1 controller.go:1] one member',
    ),
    'with no version yet': `${HEAD}etcd                False       True          False      3h\n`,
    'with a blank status': `${HEAD}etcd                            False         True       3h\n`,
    'with an operator that has never reported': `${HEAD}${DNS}etcd${' '.repeat(60)}\n`,
  };
  for (const [name, table] of Object.entries(FORMS)) test(name, () => assertFinds(table, DEGRADED));
  test('with nothing wrong in it', () => assertFinds(`${HEAD}${DNS}`, ''));
  for (const [name, [from, to]] of Object.entries({
    'a label before it': ['etcd', 'BROKEN: etcd'],
    'a mistyped last status': ['True       3h2m', 'Ture       3h2m'],
    'a mistyped first status': ['etcd      4.20.4    True', 'etcd      4.20.4    Ture'],
  }))
    test(`and named if a row has ${name}`, () => assertFinds(TABLE.replace(from, to), 'unreadable'));
  test('and named if it is cut in a row', () =>
    assertFinds(TABLE.slice(0, TABLE.lastIndexOf('True')).trim(), 'unreadable'));
});

describe('a panic is found in a log', () => {
  const at = before(MINUTE);
  const PANIC = ['panic: a', '', 'goroutine 1 [running]:', '\t/src/main.go:1 +0x1c'];
  const prefixed = (prefix) => [klog(MINUTE, 'started'), ...PANIC].map((line) => prefix + line);
  const LOGS = {
    'of logrus': [`time="${at}" level=info msg="started"`, ...PANIC],
    'of zap, as JSON': [`{"level":"info","ts":"${at}","msg":"started"}`, ...PANIC],
    'of zap, in seconds': [`{"level":"info","ts":${Date.parse(at) / 1000}.25,"msg":"started"}`, ...PANIC],
    "of Go's own logger": [`${at.slice(0, -1).replaceAll('-', '/').replace('T', ' ')} started`, ...PANIC],
    'with no times': PANIC,
    'that quotes its configuration': [klog(MINUTE, 'config:'), 'apiVersion: v1', 'kind: Config', ...PANIC],
    'from a node': prefixed(`${at} stderr F `),
    'with --prefix and --timestamps': prefixed(`[pod/a-1/b] ${at} `),
    'from stern': prefixed('\x1b[96metcd-operator-1\x1b[0m operator '),
    'that is indented': prefixed('    '),
    'quoted in a mail': prefixed('> '),
    'from grep -n': prefixed('').map((line, index) => `operator.log:${index + 8}:${line}`),
    "behind a viewer's date": prefixed('2025-03-10 11:59:00.123 | '),
    'with only its stack behind a prefix': PANIC.map((line) => `[12] web | ${line}`),
    'of zap, indented': [`{"level":"info","ts":"${at}","msg":"started"}`, ...PANIC].map((line) => `\t${line}`),
    'exported as JSON lines': ['started', 'Observed a panic: a'].map((text) =>
      JSON.stringify({ log: klog(MINUTE, text) }),
    ),
    'quoted in a bug report': ['The operator crashes at once.', ...prefixed('  '), 'It should not do that.'],
    'in bold, with no stack': [
      klog(MINUTE, 'Caches are synced'),
      `**${PANIC.find((line) => line.startsWith('panic: '))}**`,
    ],
    'from the journal': prefixed('Mar 10 11:59:00 host microshift[7]: '),
  };
  for (const [name, lines] of Object.entries(LOGS)) test(name, () => assertFinds(lines.join('\n'), 'no-panic'));

  test('but not if it is a day old, whoever dated it', async () => {
    for (const [line] of Object.values(LOGS).slice(0, 2)) {
      const log = [line.replace(at, before(made.DAY)), ...PANIC].join('\n');
      assert.equal(await outcomeOf(scratch({ 'a.log': log, timestamp: TIMESTAMP })), '');
    }
  });

  test("and in /var/log/pods only if the pod is an operator's", async () => {
    const log = prefixed(`${at} stderr F `).join('\n');
    const inNamespace = (namespace) => outcomeOf(scratch({ [`${namespace}_a_${'0'.repeat(32)}/b/0.log`]: log }));
    assert.equal(await inNamespace('openshift-etcd-operator'), 'no-panic Pod openshift-etcd-operator/a');
    assert.equal(await inNamespace('shop'), '');
  });
});

test('a bug report that quotes some log lines passes no check, and the word "panic" in it fails none', async () => {
  const lines = ['Caches are synced', 'Starting workers'].map((text) => klog(MINUTE, text));
  const report = ['Description of problem:', 'There is no panic: it is only slow.', ...lines, 'It should be quick.'];
  const verdictsIn = async (text) => {
    const [{ findings }] = (await judgePath(scratchFile('bug.txt', text), {}, new Scrubber())).judged;
    return [...new Set(findings.map(({ verdict }) => verdict))].sort();
  };
  for (const between of ['\n', '\n  ', ` ${'and so on '.repeat(30)}`])
    assert.deepEqual(await verdictsIn(report.join(between)), ['not-applicable']);
  assert.deepEqual(await verdictsIn(`Actual results:\n${`${lines[0]}\n`.repeat(40)}`), ['not-applicable']);
  assert.deepEqual(await verdictsIn(lines.map((line) => `  ${line}`).join('\n')), ['not-applicable', 'passed']);
});

test('each problem names the file that shows it', async () => {
  const files = {
    'a.yaml': HEALTHY,
    'b.yaml': dump(BROKEN),
    'c.log': `${klog(MINUTE, 'Observed a panic: a')}\n`,
    timestamp: TIMESTAMP,
  };
  const { judged } = await judgePath(scratch(files), {}, new Scrubber());
  const named = judged.flatMap(({ problems }) => problems).map(({ check, file }) => `${check} ${file}`);
  assert.deepEqual(named.sort(), ['no-panic c.log', 'operators-healthy b.yaml']);
});

test("a script or a test's output that quotes an object is no list", async () => {
  const quoted = `${dump(pod('openshift-etcd', 'a', BACKING_OFF))}EOF\ndone: a: b\n`;
  const files = { 'a.sh': `#!/bin/sh\ncat <<EOF\n${quoted}`, 'e2e.txt': 'a step\n'.repeat(30) + quoted };
  assert.equal(await outcomeOf(scratch({ ...files, 'a.yaml': HEALTHY })), '');
});

test("a log that is no operator's passes no check", async () => {
  const log = `time="${before(0)}" level=info msg="Waiting up to 40m0s for the cluster"\n`;
  for (const path of [
    scratchFile('a.log', log),
    scratch({ 'a.log': log, 'b.json': JSON.stringify(pod('shop', 'a')) }),
  ]) {
    const [{ findings }] = (await judgePath(path, {}, new Scrubber())).judged;
    assert.deepEqual(new Set(findings.map(({ verdict }) => verdict)), new Set(['not-applicable']));
  }
});

test('what is printed for people is named, with what to run instead', async () => {
  for (const text of ['Name:   a\nNamespace:  b\nStatus: Running\n', 'NAME   READY   STATUS\na      0/1     Error\n']) {
    await assert.rejects(judgePath(scratchFile('a', text), {}, new Scrubber()), /oc get with -o yaml/);
    const { skipped } = await judgePath(scratch({ a: text, 'a.yaml': HEALTHY }), {}, new Scrubber());
    assert.match(skipped.join(), /oc get with -o yaml/);
  }
});

describe("the folders of a known layout hold nothing that counts but the layout's own files", () => {
  const STRAYS = {
    'nodes/a/cpu.yaml': 'a',
    'nodes/a/pods.json': JSON.stringify(listOf(pod('openshift-etcd', 'a', BACKING_OFF))),
    'nodes/a/kubelet.log': 'panic: a\n',
    'nodes/a/sysinfo.tgz': gzipSync('x'.repeat(9000)).subarray(0, -9),
    'network_logs/events.json': 'error: Unauthorized\n',
  };
  const LAYOUTS = {
    'a must-gather': { [OPERATORS_FILE]: HEALTHY },
    'an Insights archive': { 'config/clusteroperator/a.json': JSON.stringify(clusterOperator('a')) },
    "a Prow job's artifacts": { 'clusteroperators.json': HEALTHY, 'oc_cmds/nodes': 'NAME   STATUS\n' },
  };
  for (const [name, files] of Object.entries(LAYOUTS)) {
    test(`in ${name}, whichever comes first`, async () => {
      assert.equal(await outcomeOf(scratch({ ...files, ...STRAYS })), '');
      assert.equal(await outcomeOf(scratchFile('a.tar', await tarOf({ ...STRAYS, ...files }))), '');
    });
  }

  test('but what a user puts beside them does, and so does another gather', async () => {
    const inner = await tarOf({ [OPERATORS_FILE]: dump(BROKEN) });
    for (const added of [{ 'mine.txt': dump(BROKEN) }, { 'later/co.yaml': dump(BROKEN) }, { 'later/a.tar': inner }])
      assert.equal(await outcomeOf(scratch({ [OPERATORS_FILE]: HEALTHY, ...added })), DEGRADED);
  });
});

test('trees side by side are judged apart, unless they were gathered together', async () => {
  const trees = {
    [`a/${OPERATORS_FILE}`]: HEALTHY,
    'b/namespaces/openshift-etcd/core/pods.yaml': dump(listOf(pod('openshift-etcd', 'a'))),
  };
  const clusters = async (files) => (await judgePath(scratch(files), {}, new Scrubber())).judged.length;
  assert.equal(await clusters(trees), 2);
  assert.equal(await clusters({ ...trees, timestamp: TIMESTAMP }), 1);
});
