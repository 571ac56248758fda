import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { promisify } from 'node:util';

export interface BuildIdentity {
  operator: string;
  /** For reports: the binary's name, its SHA-256 and, if it can be had, its commit. */
  description: string;
}

/** As the Go toolchain stamps a binary that it builds in a repository. */
const GO_STAMP = /build\tvcs\.revision=([0-9a-f]{40,64})\n(?:build\tvcs\.time=\S+\n)?build\tvcs\.modified=(true|false)/;
const STAMP_LENGTH = 256;

const describeCommit = (commit: string, isModified: boolean) => `commit ${commit}${isModified ? ' with changes' : ''}`;

/** This is only what is checked out now, so the report says where it comes from. */
async function commitOf(checkout: string): Promise<string | undefined> {
  const git = async (...args: string[]) =>
    (await promisify(execFile)('git', ['--no-optional-locks', '-C', checkout, ...args])).stdout.trim();
  try {
    // A folder that merely lies inside some other repository has no commit of its own.
    if (!(await git('ls-tree', '--name-only', 'HEAD'))) return undefined;
    const modified = (await git('status', '--porcelain', '--untracked-files=no', '.')) !== '';
    return `its checkout at ${describeCommit(await git('rev-parse', 'HEAD'), modified)}`;
  } catch {
    return undefined;
  }
}

export async function identifyBuild(operator: string, binary: string, checkout?: string): Promise<BuildIdentity> {
  const hash = createHash('sha256');
  let stamp: RegExpExecArray | null = null;
  let tail = '';
  for await (const chunk of createReadStream(binary, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    hash.update(chunk);
    const text = tail + chunk.toString('latin1');
    stamp ??= GO_STAMP.exec(text);
    tail = text.slice(-STAMP_LENGTH);
  }
  const origin = stamp
    ? `built from ${describeCommit(stamp[1] ?? '', stamp[2] === 'true')}`
    : checkout && (await commitOf(checkout));
  const parts = [basename(binary), `SHA-256 ${hash.digest('hex')}`, origin];
  return { operator, description: parts.filter(Boolean).join(', ') };
}
