import { execFile } from 'node:child_process';
import type { Server, Socket } from 'node:net';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../../../core/base/errors.js';
import { quote } from '../../../core/base/text.js';
import { API_PORT } from '../../control-plane/credentials.js';
import type { Child } from '../../host/child.js';
import { findProgram } from '../../host/executable.js';
import { LOOPBACK } from '../../host/ports.js';
import type { Sandbox } from '../../host/sandbox.js';
import { OWNER_DESCRIPTOR } from './dial.js';

const TOOLS = {
  unshare: 'util-linux',
  nsenter: 'util-linux',
  mount: 'util-linux',
  umount: 'util-linux',
  pivot_root: 'util-linux',
  ip: 'iproute2',
  hostname: 'hostname',
};
const NAMESPACES = ['--user', '--map-root-user', '--mount', '--uts', '--ipc', '--net'];
const INSTEAD =
  'Use --operator NAME=BINARY instead, which needs no namespaces and runs the kube-controller-manager and kube-apiserver operators.';

export const CONTAINER_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Runs inside the network namespace. It opens a listener there, hands it to the lab, and ends. */
const HAND_OVER = `
const server = require('node:net').createServer();
server.listen(${API_PORT}, '${LOOPBACK}', () => process.send('listening', server, () => process.exit()));
`;

/** The second user namespace takes away the capabilities that the mounts needed. */
const ENTER = `
set -e
ip link set lo up
hostname "$NAME"
"$NODE" -e "$HAND_OVER"
exec 3>&- ${OWNER_DESCRIPTOR}</proc/self/ns/user
mount --all --no-mtab --fstab "$FOLDER/fstab"
cd "$FOLDER/root"
pivot_root . .old
PATH=${CONTAINER_PATH}
hash -r
umount --lazy --no-mtab /.old
cd "$WORKDIR"
exec unshare --user --map-user="$USER_ID" --map-group="$GROUP_ID" env -i -S "$ASSIGNMENTS" "$@"
`;

const hostPath = () => `${process.env.PATH}:${CONTAINER_PATH}`;

/** Throws, with what to do instead, unless this host lets an ordinary user make the namespaces of a container. */
export async function requireNamespaces(): Promise<void> {
  for (const [tool, origin] of Object.entries(TOOLS)) {
    if (!findProgram(tool))
      throw new InputError(`--real needs the program ${tool}, from the package ${origin}. ${INSTEAD}`);
  }
  const trial = 'mount --rbind /usr /usr && ip link set lo up && unshare --user --map-user=1 true';
  try {
    await promisify(execFile)('unshare', [...NAMESPACES, '/bin/sh', '-c', trial], { env: { PATH: hostPath() } });
  } catch (error) {
    const words = quote((error as { stderr?: string }).stderr || messageOf(error));
    throw new InputError(
      `--real runs each container in user namespaces, which this host forbids: ${words}. ${INSTEAD}`,
    );
  }
}

export interface IsolatedCommand {
  /** As `prepareRoot` left it. */
  folder: string;
  hostname: string;
  command: string[];
  variables: Map<string, string>;
  workingDir: string;
  user: number;
  group: number;
  /** Takes each connection to the API server's usual port. Nothing else can be reached from inside. */
  toApi: (socket: Socket) => void;
  online: (line: string) => void;
}

export function spawnIsolated(sandbox: Sandbox, isolated: IsolatedCommand): Child {
  const { folder, hostname, command, variables, workingDir, user, group, toApi, online } = isolated;
  const servers: Server[] = [];
  const onserver = (server: Server) => {
    if (child.running) servers.push(server.on('connection', (inside) => toApi(inside.setNoDelay())));
    else server.close();
  };
  // Values may come from Secrets, and any user of the machine can read a command line. So `env` gets them by reference.
  const assignments = [...variables].map(([name, value], index) => [`ASSIGN_${index}`, `${name}=${value}`] as const);
  const env = {
    ...Object.fromEntries(assignments),
    ASSIGNMENTS: ['--', ...assignments.map(([reference]) => `\${${reference}}`)].join(' '),
    PATH: hostPath(),
    NAME: hostname,
    NODE: process.execPath,
    HAND_OVER,
    FOLDER: folder,
    WORKDIR: workingDir,
    USER_ID: String(user),
    GROUP_ID: String(group),
  };
  const args = [...NAMESPACES, '/bin/sh', '-c', ENTER, 'container', ...command];
  const child = sandbox.spawn('unshare', args, { env, online, onserver });
  void child.exited.then(() => servers.forEach((server) => server.close()));
  return child;
}
