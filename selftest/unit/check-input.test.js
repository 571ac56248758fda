import assert from 'node:assert/strict';
import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { pack } from 'tar-stream';
import { assertExit, check, cli } from '../support/cli.js';
import { KAS } from '../support/history.js';
import { scratch, scratchFile } from '../support/scratch.js';

const LAST_WORDS =
  'Error: error reading public key file 001.pub: data does not contain any valid RSA or ECDSA public keys';
const container = {
  name: 'kube-apiserver',
  restartCount: 7,
  state: { waiting: { reason: 'CrashLoopBackOff' } },
  lastState: { terminated: { message: `I1123 starting\n${LAST_WORDS}\n` } },
};
const PODS = {
  apiVersion: 'v1',
  items: [
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'kube-apiserver-0', namespace: KAS },
      status: { containerStatuses: [container] },
    },
  ],
  kind: 'List',
};
const IN_TREE = `namespaces/${KAS}/core/pods.yaml`;
const HEADER = '{"t":0,"startedAt":"2026-01-01T00:00:00Z"}\n';

async function tarOf(files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return buffer(archive);
}

function hugeFile() {
  const folder = scratch({ [IN_TREE]: '' });
  truncateSync(join(folder, IN_TREE), 200 * 1024 * 1024);
  return folder;
}

test("CI's pods.json names the crash loop, and what was not collected is not passed", async () => {
  const ended = await check([
    scratch({ 'pods.json': JSON.stringify(PODS), 'nodes.json': '', 'other.json': '{"a":1}' }),
  ]);
  assertExit(ended, 1);
  assert.ok(ended.of['no-crash-loop'].message.includes(LAST_WORDS));
  for (const { check: id, verdict, message } of ended.report.findings) {
    if (id !== 'no-crash-loop') assert.deepEqual([verdict, message.slice(0, 13)], ['not-applicable', 'Not collected']);
  }
});

test('one file may be YAML or JSON, with a BOM, CRLF or in UTF-16', async () => {
  const forms = [
    dump(PODS),
    `\ufeff${JSON.stringify(PODS, null, 2).replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${dump(PODS)}`, 'utf16le'),
    gzipSync(dump(PODS)),
  ];
  for (const form of forms) assert.deepEqual((await check([scratchFile('pods', form)])).failed, ['no-crash-loop']);
});

test('no archive entry is written anywhere, whatever its name', async () => {
  const outside = scratch();
  const archive = scratchFile(
    'a.tar.gz',
    gzipSync(await tarOf({ [join(outside, 'x.yaml')]: 'a: 1', '../y.yaml': 'a: 1', [IN_TREE]: dump(PODS) })),
  );
  assertExit(await cli(['check', archive], { cwd: join(scratch({ 'inner/.keep': '' }), 'inner') }), 1);
  assert.deepEqual(readdirSync(outside), []);
});

const aliases = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');
const UNREADABLE = {
  'a path that is not there': [() => join(scratch(), 'gone'), /gone: there is no such file/],
  'an empty folder': [() => scratch(), /holds no Kubernetes objects/],
  'YAML that is cut between two items': [
    () => scratch({ [IN_TREE]: dump(PODS).split('\n').slice(0, 7).join('\n') }),
    /pods.yaml, line 7: truncated/,
  ],
  'one object that is cut in mid-line': [
    () => scratch({ [IN_TREE]: 'kind: Pod\nmetadata:\n  name: a\n  resourceVersion: "7"\n  uid: 12' }),
    /pods.yaml, line 5: truncated/,
  ],
  'JSON that is cut': [
    () => scratch({ 'pods.json': JSON.stringify(PODS, null, 2).split('\n').slice(0, 9).join('\n') }),
    /pods.json, line 9: truncated/,
  ],
  'a recording that is cut in a line': [
    () => scratchFile('r.jsonl.gz', gzipSync(`${HEADER}{"t":1,"mark":"a"}\n{"t":2,"ma`)),
    /r.jsonl.gz, line 3: not JSON/,
  ],
  'a recording whose gzip is cut': [
    () => scratchFile('r.jsonl.gz', gzipSync(HEADER + '{"t":1,"mark":"a"}\n'.repeat(500)).subarray(0, -10)),
    /r.jsonl.gz, line \d+: truncated/,
  ],
  'a recording of a later format': [
    () => scratchFile('r.jsonl', HEADER.replace('}', ',"format":99}')),
    /needs a newer ocp-recovery/,
  ],
  'an archive that is cut': [
    async () => scratchFile('a.tar', (await tarOf({ [IN_TREE]: dump(PODS) })).subarray(0, 700)),
    /a.tar: .*pods.yaml.*truncated|a.tar: truncated.*pods.yaml/,
  ],
  'a file past the size limit': [hugeFile, /larger than the limit of 128 MiB/],
  'a line past the size limit': [
    () => scratchFile('r.jsonl.gz', gzipSync(HEADER + 'x'.repeat(9 << 20))),
    /line 2: longer than the limit/,
  ],
  'JSON past the nesting limit': [
    () => scratchFile('deep.json', '['.repeat(50_000) + ']'.repeat(50_000)),
    /nested deeper than the limit/,
  ],
  'a YAML alias bomb': [() => scratchFile('bomb.yaml', `a0: &a0 [x]\n${aliases}`), /aliases expand past the limit/],
};

for (const [name, [make, message]] of Object.entries(UNREADABLE)) {
  test(`${name} exits 2 and is named`, async () => {
    const ended = await cli(['check', await make()]);
    assertExit(ended, 2);
    assert.match(ended.stderr, message);
  });
}
