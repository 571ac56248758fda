import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { contentOf } from '../../core/history/bytes/content.js';
import { Budget, LIMITS } from '../../core/history/limits.js';
import { needs } from '../support/needs.js';

const hashOf = (n) => createHash('sha256').update(`${n}`).digest('hex');
const TEXT = Buffer.from(Array.from({ length: 5000 }, (_, n) => `line ${hashOf(n)}\n`).join(''));

function packed(command, input = TEXT) {
  const [program, ...flags] = command.split(' ');
  return execFileSync(program, [...flags, '-c'], { input, maxBuffer: Infinity });
}

async function unpacked(bytes, budget = new Budget()) {
  const source = (async function* () {
    yield bytes;
  })();
  return buffer((await contentOf(source, budget)).chunks);
}

const COMMANDS = [
  'gzip',
  'xz',
  'xz -C sha256',
  'xz -C none',
  'xz --block-size=50000',
  'xz --x86 --lzma2',
  'bzip2 -1',
  'zstd',
  'zstd --long=27',
];

for (const command of COMMANDS) {
  test(`${command} opens, also twice in one file, and is an error when cut`, needs(command.split(' ')[0]), async () => {
    const bytes = packed(command);
    assert.ok(TEXT.equals(await unpacked(bytes)));
    assert.ok(Buffer.concat([TEXT, TEXT]).equals(await unpacked(Buffer.concat([bytes, bytes]))));
    for (const end of [20, bytes.length >> 1, -3]) await assert.rejects(unpacked(bytes.subarray(0, end)));
    await assert.rejects(unpacked(Buffer.concat([bytes, bytes.subarray(0, bytes.length >> 1)])));
  });
}

test('a zstd window past the limit is refused', needs('zstd'), async () => {
  await assert.rejects(unpacked(packed('zstd --long=28')), /window is larger than the limit/);
});

for (const program of ['gzip', 'xz', 'zstd']) {
  test(`${program} stops at the limit, long before a file of 10 GB ends`, needs(program), async () => {
    const bytes = Buffer.concat(Array(1000).fill(packed(`${program} -1`, Buffer.alloc(10_000_000))));
    await assert.rejects(unpacked(bytes, new Budget({ ...LIMITS, unpacked: 5_000_000 })), /unpacks to more/);
  });
}
