// A node with a real kubelet, containerd and systemd. It has user, mount, process, network and cgroup namespaces of its
// own, and its root is an unprivileged user of the machine, so it can signal and configure nothing outside itself.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chownSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { needs } from '../needs.js';
import { scratch } from '../scratch.js';
import { soon } from '../test-lab.js';
import { ADDRESS, filesOfNode } from './files.js';

/** The machine's id for the node's root, far above those of its own users. */
const ROOT_ID = 1_900_000_000;
const BOOT = readFileSync(fileURLToPath(new URL('boot.sh', import.meta.url)), 'utf8');

const cgroupRoot = () => /^\S+ (\S+) cgroup2 rw/m.exec(readFileSync('/proc/mounts', 'utf8'))?.[1];

/** Options for a test that starts one. Root is needed to give the node its ids and its cgroup. */
export function needsRealNode() {
  if (process.platform !== 'linux' || process.getuid() !== 0) return { skip: 'a real node needs root on Linux' };
  if (!cgroupRoot()) return { skip: 'a real node needs a writable cgroup2' };
  return needs('kubelet', 'containerd', 'runc', 'busybox', 'systemd-run', 'unshare', 'setpriv');
}

function removeCgroup(path) {
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (entry.isDirectory()) removeCgroup(join(path, entry.name));
  rmdirSync(path);
}

/** Listens on the lab's port inside the node's network, and passes each connection on to the lab. */
async function relayToLab(pid, { hostname, port }) {
  const listen = `const server = net.createServer().listen(${port}, '${hostname}', () => process.send('', server, () => process.exit()))`;
  const helper = spawn('nsenter', [`--net=/proc/${pid}/ns/net`, process.execPath, '-e', listen], {
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  const [, server] = await once(helper, 'message');
  return server.on('connection', (socket) => pipeline(socket, connect(port, hostname), socket, () => undefined));
}

/** Starts a node that joins the lab. */
export async function startRealNode(lab, name) {
  // The node's root could not enter the folder that holds the test's other files.
  const root = mkdtempSync(join(tmpdir(), 'ocp-recovery-node-'));
  renameSync(scratch(filesOfNode(name, lab.kubeconfig)), root);
  copyFileSync(execFileSync('which', ['kubelet'], { encoding: 'utf8' }).trim(), join(root, 'opt/kubelet'));
  execFileSync('chown', ['-R', `${ROOT_ID}:${ROOT_ID}`, root]);
  const cgroup = join(cgroupRoot(), basename(root));
  mkdirSync(cgroup);
  for (const file of ['.', 'cgroup.procs', 'cgroup.threads', 'cgroup.subtree_control'])
    chownSync(join(cgroup, file), ROOT_ID, ROOT_ID);

  // Each stage dies with its parent, so the node cannot outlive the test.
  const contain = `echo $$ > "$0/cgroup.procs"
    exec setpriv --pdeathsig KILL unshare --user --keep-caps --mount --net --uts --ipc --cgroup --pid --fork "$@"`;
  const becomeRoot = `echo unshared; read -r _
    exec setpriv --reuid 0 --regid 0 --clear-groups --pdeathsig KILL sh -c "$@"`;
  const child = spawn('sh', ['-c', contain, cgroup, 'sh', '-c', becomeRoot, 'sh', BOOT, 'boot', root, ADDRESS], {
    cwd: '/',
    env: { PATH: '/usr/sbin:/usr/bin' },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const nextStage = () =>
    Promise.race([once(child.stdout, 'data'), exited.then(() => Promise.reject(new Error('The node did not boot.')))]);
  let relay;
  async function stop() {
    relay?.close();
    writeFileSync(join(cgroup, 'cgroup.kill'), '1');
    await soon(() => removeCgroup(cgroup));
    rmSync(root, { recursive: true, force: true });
  }
  try {
    await nextStage();
    for (const map of ['uid_map', 'gid_map']) writeFileSync(`/proc/${child.pid}/${map}`, `0 ${ROOT_ID} 65536\n`);
    child.stdin.end('\n');
    await nextStage();
    relay = await relayToLab(child.pid, new URL(lab.connection.server));
  } catch (error) {
    await stop();
    throw error;
  }

  const init = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim();
  /** Runs a script as the node's root, and returns what it printed. */
  const shell = (script, input) =>
    execFileSync('nsenter', ['--all', '--target', init, '--root', '--wd', '/bin/sh', '-c', script], {
      input,
      encoding: 'utf8',
      env: { PATH: '/usr/sbin:/usr/bin' },
    }).trim();
  return { name, shell, stop };
}
