import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import type { LabOptions } from '../../lab/options.js';

/** Go notes the commit in a binary that is built in a git checkout. */
const COMMIT = /\nbuild\tvcs\.revision=([\da-f]{9})/;

async function describeBinary(path: string): Promise<string> {
  const hash = createHash('sha256');
  let commit: string | undefined;
  let tail = '';
  for await (const chunk of createReadStream(path, { encoding: 'latin1', highWaterMark: 1 << 20 })) {
    const text = String(chunk);
    hash.update(text, 'latin1');
    commit ??= COMMIT.exec(tail + text)?.[1];
    tail = text.slice(-64);
  }
  return `${basename(path)}${commit ? ` at commit ${commit}` : ''}, SHA-256 ${hash.digest('hex').slice(0, 12)}`;
}

/** What sets this lab apart from another, since all have one version: its real operators, and its fault. */
export async function buildsOf({ fault, operators = {}, real = [] }: LabOptions): Promise<string[]> {
  const binaries = [...Object.values(operators), ...real.map(({ binary }) => binary)].filter(
    (path) => path !== undefined,
  );
  const builds = [
    ...(await Promise.all(binaries.map(describeBinary))),
    ...(fault ? [`stand-ins with the fault ${fault}`] : []),
  ];
  return builds.length > 0 ? builds : ['stand-ins with no fault'];
}
