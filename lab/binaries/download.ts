import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { messageOf } from '../../core/base/errors.js';
import type { Sandbox } from '../host/sandbox.js';
import { ETCD_VERSION, KUBERNETES_VERSION } from './programs.js';

/** The base URLs under which each project publishes a folder for each version. */
export interface Releases {
  kubernetes: string;
  etcd: string;
}

export const RELEASES: Releases = {
  kubernetes: 'https://dl.k8s.io/release',
  etcd: 'https://github.com/etcd-io/etcd/releases/download',
};

const ARCHITECTURES: Record<string, string> = { x64: 'amd64', arm64: 'arm64', ppc64: 'ppc64le', s390x: 's390x' };

async function get(url: string, signal: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((error: Error) => {
    throw new Error(`Cannot reach ${url}: ${messageOf(error.cause ?? error)}`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

/** `sums` holds either a bare digest or `sha256sum` lines. */
async function publishedDigest(sums: string, file: string, signal: AbortSignal): Promise<string> {
  const lines = (await (await get(sums, signal)).text()).trim().split('\n');
  const [digest] = lines.map((line) => line.trim().split(/\s+\*?/)).find(([, name = file]) => name === file) ?? [];
  if (!digest || !/^[0-9a-f]{64}$/.test(digest)) throw new Error(`${sums} holds no SHA-256 for ${file}`);
  return digest;
}

async function download(folder: string, file: string, sums: string, to: string, signal: AbortSignal): Promise<void> {
  const expected = await publishedDigest(`${folder}/${sums}`, file, signal);
  const { body } = await get(`${folder}/${file}`, signal);
  const hash = createHash('sha256');
  await pipeline(async function* () {
    for await (const chunk of body ?? []) {
      hash.update(chunk);
      yield chunk;
    }
  }, createWriteStream(to));
  const actual = hash.digest('hex');
  if (actual !== expected) throw new Error(`${folder}/${file} has SHA-256 ${actual}, not the published ${expected}`);
}

async function unpack(archive: string, member: string, to: string): Promise<void> {
  const entries = extract();
  entries.on('entry', ({ name }, content, next) => {
    if (name === member) pipeline(content, createWriteStream(to)).then(() => next(), next);
    else content.on('end', () => next()).resume();
  });
  await pipeline(createReadStream(archive), createGunzip(), entries);
}

export async function installFromReleases(
  releases: Releases,
  { folder, signal }: Sandbox,
  into: string,
  progress: (line: string) => void,
): Promise<void> {
  const architecture = ARCHITECTURES[process.arch];
  if (process.platform !== 'linux' || !architecture) {
    throw new Error(`Kubernetes publishes no server for ${process.platform} on ${process.arch}`);
  }
  const kubernetes = `${releases.kubernetes}/v${KUBERNETES_VERSION}/bin/linux/${architecture}`;
  for (const name of ['kube-apiserver', 'kube-controller-manager']) {
    progress(`Downloading ${name} ${KUBERNETES_VERSION}`);
    await download(kubernetes, name, `${name}.sha256`, join(into, name), signal);
    await chmod(join(into, name), 0o755);
  }
  progress(`Downloading etcd ${ETCD_VERSION}`);
  const release = `etcd-v${ETCD_VERSION}-linux-${architecture}`;
  const archive = join(folder, 'etcd.tar.gz');
  await download(`${releases.etcd}/v${ETCD_VERSION}`, `${release}.tar.gz`, 'SHA256SUMS', archive, signal);
  await unpack(archive, `${release}/etcd`, join(into, 'etcd'));
  await chmod(join(into, 'etcd'), 0o755);
}
