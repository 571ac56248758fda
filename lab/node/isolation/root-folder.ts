import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { API_HOSTS } from '../../control-plane/credentials.js';
import { HOST_USR } from './image.js';

export interface BindMount {
  /** On the host. */
  source: string;
  /** In the container. */
  target: string;
  readOnly: boolean;
  /** The source is not the lab's, so nothing is ever created in it. */
  isHosts?: boolean;
}

const SYSTEM_FOLDERS = ['/bin', '/sbin', '/lib', '/lib64'];
/** Empty here. Start scripts expect them, as a Red Hat base image has them. */
const USUAL_FOLDERS = [
  'etc/pki/ca-trust/extracted/pem',
  'etc/pki/tls/certs',
  'etc/ssl/certs',
  'home',
  'root',
  'var/cache',
  'var/lib',
  'var/tmp',
];
const DEVICES = ['null', 'zero', 'random', 'urandom'].map((name) => `/dev/${name}`);
const STREAMS = { fd: '', stdin: '/0', stdout: '/1', stderr: '/2' };

/** Returns the mounts that the host's programs need besides `/usr`. */
function createSystemFolders(root: string, hostname: string): BindMount[] {
  for (const folder of ['usr', 'etc', 'dev', 'tmp', 'var/run', 'var/log', '.old', ...USUAL_FOLDERS])
    mkdirSync(join(root, folder), { recursive: true });
  symlinkSync('var/run', join(root, 'run'));
  for (const name of readdirSync('/usr'))
    if (name !== 'bin') symlinkSync(`..${HOST_USR}/${name}`, join(root, 'usr', name));
  for (const [name, path] of Object.entries(STREAMS)) symlinkSync(`/proc/self/fd${path}`, join(root, 'dev', name));
  writeFileSync(join(root, 'etc/hosts'), `127.0.0.1 localhost ${hostname} ${Object.values(API_HOSTS).join(' ')}\n`);
  if (existsSync('/etc/ld.so.cache')) copyFileSync('/etc/ld.so.cache', join(root, 'etc/ld.so.cache'));
  const folders = [...SYSTEM_FOLDERS, '/etc/alternatives'].filter((path) => existsSync(path));
  const links = folders.filter((path) => lstatSync(path).isSymbolicLink());
  for (const path of links) symlinkSync(relative(dirname(path), join('/', readlinkSync(path))), join(root, path));
  return [
    ...folders
      .filter((path) => !links.includes(path))
      .map((path) => ({ source: path, target: path, readOnly: true, isHosts: true })),
    ...['/proc', ...DEVICES].map((path) => ({ source: path, target: path, readOnly: false, isHosts: true })),
  ];
}

/** A mount inside another needs its mount point in the outer one's source. */
function makeMountPoint(root: string, { source, target }: BindMount, earlier: BindMount[]): void {
  const outer = earlier.findLast((mount) => target.startsWith(`${mount.target}/`));
  if (outer?.isHosts) return;
  const point = outer ? join(outer.source, relative(outer.target, target)) : join(root, target);
  if (existsSync(point)) return;
  const isFolder = statSync(source).isDirectory();
  mkdirSync(isFolder ? point : dirname(point), { recursive: true });
  if (!isFolder) writeFileSync(point, '');
}

/** Where `/usr` links to a folder of the host's, that gives way to a folder of links, in which more can be put. */
function makeFolder(root: string, path: string): string {
  let folder = '/';
  for (const name of path.split('/').filter(Boolean)) {
    const next = join(folder, name);
    const isLink = lstatSync(join(root, next), { throwIfNoEntry: false })?.isSymbolicLink();
    const target = isLink ? resolve(folder, readlinkSync(join(root, next))) : undefined;
    if (target && !target.startsWith(HOST_USR)) {
      folder = makeFolder(root, target);
      continue;
    }
    if (target) unlinkSync(join(root, next));
    mkdirSync(join(root, next), { recursive: true });
    if (target && statSync(next, { throwIfNoEntry: false })?.isDirectory())
      for (const each of readdirSync(next)) symlinkSync(join(target, each), join(root, next, each));
    folder = next;
  }
  return folder;
}

/** Gives a prepared root what its image would have had: the working folder, and links by their paths. */
export function addImagePaths(folder: string, workingDir: string, links: Record<string, string>): void {
  const root = join(folder, 'root');
  makeFolder(root, workingDir);
  for (const [path, target] of Object.entries(links)) {
    const link = join(root, makeFolder(root, dirname(path)), basename(path));
    if (lstatSync(link, { throwIfNoEntry: false })) unlinkSync(link);
    symlinkSync(target, link);
  }
}

/** Makes `<folder>/root` ready to become a container's root, and `<folder>/fstab` with what to mount in it. */
export function prepareRoot(folder: string, hostname: string, own: BindMount[]): void {
  const root = join(folder, 'root');
  const mounts = [...createSystemFolders(root, hostname), ...own].sort((a, b) => a.target.length - b.target.length);
  mounts.forEach((mount, index) => makeMountPoint(root, mount, mounts.slice(0, index)));
  const escaped = (path: string) =>
    path.replaceAll(/[ \t\n\\]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`);
  // A user namespace may not drop nosuid or nodev from a mount, which making it read-only without them would.
  const lines = [{ source: root, target: '/', readOnly: false }, ...mounts].map(
    ({ source, target, readOnly }) =>
      `${escaped(source)} ${escaped(join(root, target))} none rbind${readOnly ? ',ro,nosuid,nodev' : ''}\n`,
  );
  writeFileSync(join(folder, 'fstab'), lines.join(''));
}
