import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { promisify } from 'node:util';

/** What a report says of an operator's binary. */
export interface BuildIdentity {
  operator: string;
  sha256: string;
  commit?: string;
  /** A commit from the checkout is only what was checked out when the lab started. */
  commitFrom?: 'binary' | 'checkout';
  /** Whether the source differed from that commit. */
  modified?: boolean;
}

/** As the Go toolchain stamps a binary that it builds in a repository. */
const GO_STAMP = /build\tvcs\.revision=([0-9a-f]{40,64})\n(?:build\tvcs\.time=\S+\n)?build\tvcs\.modified=(true|false)/;
const STAMP_LENGTH = 256;

async function commitOf(checkout: string): Promise<Partial<BuildIdentity>> {
  const git = async (...args: string[]) =>
    (await promisify(execFile)('git', ['--no-optional-locks', '-C', checkout, ...args])).stdout.trim();
  try {
    // A folder that merely lies inside some other repository has no commit of its own.
    if (!(await git('ls-tree', '--name-only', 'HEAD'))) return {};
    const modified = (await git('status', '--porcelain', '--untracked-files=no', '.')) !== '';
    return { commit: await git('rev-parse', 'HEAD'), commitFrom: 'checkout', modified };
  } catch {
    return {};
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
  const identity = { operator, sha256: hash.digest('hex') };
  if (stamp) return { ...identity, commit: stamp[1], commitFrom: 'binary', modified: stamp[2] === 'true' };
  return { ...identity, ...(checkout !== undefined && (await commitOf(checkout))) };
}
