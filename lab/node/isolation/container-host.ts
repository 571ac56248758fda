import { constants, copyFileSync, existsSync, linkSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf } from '../../../core/base/errors.js';
import type { Pod } from '../../../core/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { debug, together } from '../../api/loop.js';
import { API_PORT } from '../../control-plane/credentials.js';
import type { Child } from '../../host/child.js';
import { LOOPBACK } from '../../host/ports.js';
import { goSettings } from '../../host/go-settings.js';
import type { Sandbox } from '../../host/sandbox.js';
import { splice } from '../../host/splice.js';
import { ContainerExit, type ContainerRun, type ContainerSpec, type Program } from '../container.js';
import { projectionsOf } from '../volumes.js';
import { listenerIn, type Listener } from './dial.js';
import { environmentOf, expand } from './environment.js';
import { BinaryImage } from './image.js';
import { CONTAINER_PATH, spawnIsolated } from './namespaces.js';
import { ProjectedFolder } from './projected-folder.js';
import { addImagePaths, prepareRoot, type BindMount } from './root-folder.js';

/** Folders of the sandbox. */
export const IMAGES = 'images';
const [HOST_PATHS, POD_VOLUMES] = ['nodes', 'pods'];
export const NODE_DATA = [HOST_PATHS, POD_VOLUMES];

/** A kubelet takes up to a minute or two. */
const REFRESH_EVERY = 2000;
/** For a pod that names no user. OpenShift would pick one from its namespace's range. */
const DEFAULT_USER = 1000;
const LONGEST_HOSTNAME = 63;

function hostnameOf({ metadata, spec }: Pod): string {
  const name = (spec?.hostNetwork ? spec.nodeName : spec?.hostname) ?? metadata.name;
  return name.slice(0, LONGEST_HOSTNAME).replace(/[.-]+$/, '');
}

const discard = (folder: string) =>
  rm(folder, { recursive: true, force: true }).catch((error) => debug('%s stays: %s', folder, messageOf(error)));

interface RunningContainer {
  pod: Pod;
  spec: ContainerSpec;
  child: Child;
  listener: Listener;
  hasCalledApi: boolean;
  /** We have killed it, and it starts again when this is done. */
  interruption?: Promise<unknown>;
}

/** Runs the containers whose image has a binary, each in namespaces of its own. */
export class ContainerHost {
  private readonly images = new Map<string | undefined, BinaryImage>();
  private readonly running = new Set<RunningContainer>();
  private readonly interceptors: { isFor: (pod: Pod) => boolean; accept: (socket: Socket) => void }[] = [];

  constructor(
    private readonly cluster: LabApi,
    private readonly sandbox: Sandbox,
    private readonly apiPort: number,
    /** The folder of the snapshot that this lab is a copy of. */
    private readonly origin?: string,
  ) {}

  /** `files` are further folders of the image, by where a container sees them. */
  addImage(reference: string, binary: string, files?: Record<string, string>): void {
    const place = join(IMAGES, String(this.images.size), basename(binary));
    const own = join(this.sandbox.folder, place);
    mkdirSync(dirname(own), { recursive: true });
    // A rebuild must not change a running lab, or its copies. Those share one file, and so its pages in memory.
    if (this.origin) linkSync(join(this.origin, place), own);
    else copyFileSync(binary, own, constants.COPYFILE_FICLONE);
    this.images.set(reference, new BinaryImage(own, files));
  }

  /** Where a node keeps one of its host paths. */
  pathOnNode(nodeName: string, path: string): string {
    return join(this.sandbox.folder, HOST_PATHS, nodeName, resolve('/', path));
  }

  programFor(spec: ContainerSpec): Program | undefined {
    const image = this.images.get(spec.image);
    return (
      image &&
      (async (run) => {
        const parent = join(this.sandbox.folder, 'containers');
        mkdirSync(parent, { recursive: true });
        for (let again = true; again;) {
          const folder = mkdtempSync(join(parent, `${spec.name}-`));
          again = await this.run(run, spec, image, folder).finally(() => discard(folder));
        }
      })
    );
  }

  /**
   * Connects to a port of a pod, by its number or name. Each container has a network of its own, so the one that declares
   * the port is called, or else the first. Undefined if that is no real container, or does not listen.
   */
  async connect({ metadata, spec }: Pod, target: number | string): Promise<Socket | undefined> {
    const portOf = ({ ports }: ContainerSpec) =>
      ports?.find(({ name, containerPort }) => [name, containerPort].includes(target));
    const declaring = spec?.containers.find(portOf);
    const found = [...this.running].find(
      (each) => each.pod.metadata.uid === metadata.uid && each.spec.name === (declaring ?? each.spec).name,
    );
    return found?.listener.dial(portOf(found.spec)?.containerPort ?? Number(target));
  }

  /** The containers of an image that run controllers: they talk to the API server, and are no one-off job like an installer. */
  controllersOf(image: string): Listener[] {
    return [...this.running]
      .filter(
        ({ pod, spec, hasCalledApi }) => spec.image === image && hasCalledApi && pod.spec?.restartPolicy === 'Always',
      )
      .map(({ listener }) => listener);
  }

  /** From now on, the connections of such pods to the API server go to `accept`. */
  intercept(isFor: (pod: Pod) => boolean, accept: (socket: Socket) => void): void {
    this.interceptors.push({ isFor, accept });
  }

  /** Kills the containers of such pods, and starts them again after `meanwhile`. The pods' status counts only their own exits. */
  async interrupt(isFor: (pod: Pod) => boolean, meanwhile: () => Promise<void>): Promise<void> {
    const victims = [...this.running].filter(({ pod }) => isFor(pod));
    const done = Promise.all(victims.map(({ child }) => child.kill())).then(meanwhile);
    for (const victim of victims) victim.interruption = done.catch(() => undefined);
    await done;
  }

  release(pod: Pod): void {
    // When the whole lab stops, a snapshot may want the volumes.
    if (!this.sandbox.signal.aborted) void discard(this.folderOf(pod));
  }

  private folderOf({ metadata }: Pod): string {
    return join(this.sandbox.folder, POD_VOLUMES, metadata.uid ?? '');
  }

  /** Returns whether it is to be started again at once. */
  private async run({ pod, log, signal }: ContainerRun, spec: ContainerSpec, image: BinaryImage, folder: string) {
    const { mounts, projected } = await this.mountVolumes(pod, spec, folder);
    const hostname = hostnameOf(pod);
    const imageMounts = [...image.mounts].map(([target, source]) => ({
      source,
      target,
      readOnly: true,
      isHosts: true,
    }));
    prepareRoot(folder, hostname, [...imageMounts, ...mounts]);
    const variables = environmentOf(this.cluster, pod, spec, {
      // The binary comes before any of its name that the host has in /usr/local.
      PATH: ['/usr/bin', CONTAINER_PATH, ...image.path].join(':'),
      HOME: '/tmp',
      HOSTNAME: hostname,
      KUBERNETES_SERVICE_HOST: LOOPBACK,
      KUBERNETES_SERVICE_PORT: String(API_PORT),
      ...(this.origin !== undefined && goSettings(true)),
    });
    const expanded = (words: string[] = []) => words.map((word) => expand(word, variables));
    const security = { ...pod.spec?.securityContext, ...spec.securityContext };
    const workingDir = resolve('/', spec.workingDir ?? '');
    const { command, links } = image.commandFor(expanded(spec.command), expanded(spec.args), workingDir);
    addImagePaths(folder, workingDir, links);
    if (signal.aborted) return false;
    const direct = (inside: Socket) => splice(inside, connect({ port: this.apiPort, host: LOOPBACK, noDelay: true }));
    const toApi = this.interceptors.find(({ isFor }) => isFor(pod))?.accept ?? direct;
    const child = spawnIsolated(this.sandbox, {
      folder,
      hostname,
      command,
      variables,
      workingDir,
      // As user 0 it would keep its capabilities, and could make the host's /usr writable again.
      user: security.runAsUser || DEFAULT_USER,
      group: security.runAsGroup ?? 0,
      toApi(inside) {
        running.hasCalledApi = true;
        toApi(inside);
      },
      online: (line) => log.write(line),
    });
    const refresh = () =>
      together(projected.map((each) => each.refresh())).catch((error) => debug('%s', messageOf(error)));
    const timer = setInterval(() => void refresh(), REFRESH_EVERY);
    const stop = () => void child.kill((pod.spec?.terminationGracePeriodSeconds ?? 30) * 1000);
    signal.addEventListener('abort', stop);
    const listener = listenerIn(this.sandbox, child, `${pod.metadata.namespace}/${spec.name}`);
    const running: RunningContainer = { pod, spec, child, listener, hasCalledApi: false };
    this.running.add(running);
    const code = await child.exited;
    this.running.delete(running);
    clearInterval(timer);
    signal.removeEventListener('abort', stop);
    if (running.interruption) {
      log.write('The lab has killed this container.');
      await running.interruption;
      return true;
    }
    if (code !== 0 && !signal.aborted) throw new ContainerExit(code);
    return false;
  }

  private async mountVolumes(pod: Pod, spec: ContainerSpec, folder: string) {
    const mounts: BindMount[] = [];
    const projected: ProjectedFolder[] = [];
    for (const { name, mountPath, subPath = '', readOnly = false } of spec.volumeMounts ?? []) {
      const volume = pod.spec?.volumes?.find((each) => each.name === name) ?? { name };
      const isProjected = projectionsOf(volume).length > 0;
      let base = join(this.folderOf(pod), name);
      if (volume.hostPath) base = this.pathOnNode(pod.spec?.nodeName ?? '', volume.hostPath.path);
      if (isProjected) {
        base = join(folder, `volume-${mounts.length}`);
        const files = new ProjectedFolder(this.cluster, pod, volume, base);
        await files.refresh();
        projected.push(files);
      }
      const source = join(base, subPath);
      if (!existsSync(source)) {
        const isFile = volume.hostPath?.type?.startsWith('File');
        mkdirSync(isFile ? dirname(source) : source, { recursive: true });
        if (isFile) writeFileSync(source, '');
      }
      const target = resolve('/', mountPath).replace(/^\/run(?=\/|$)/, '/var/run');
      mounts.push({ source, target, readOnly: readOnly || isProjected });
    }
    return { mounts, projected };
  }
}
