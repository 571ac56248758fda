import type { Socket } from 'node:net';
import type { FaultProxyReport, FaultProxyCommand } from '../../core/engine/fault-protocol.js';
import { type ProxySetup, OperatorProxy } from './proxy.js';
import { ProtobufTranslator } from './protobuf.js';
import { OperatorReads } from './reads.js';
import { type Footprint, OperatorWrites } from './writes.js';
import { parsePath } from '../../core/gateway/request.js';
import { pathOf, pods, type Scope, type Ref } from '../../core/kube/resources.js';
import { LabApi } from '../api/lab-api.js';
import { releaseLeaderLocks } from '../leader-locks.js';
import { type QueueOwner, WorkQueues } from './work-queues.js';
import { recreate, uninstall } from './objects.js';

/** What the fault proxy needs of the rest of the lab. */
export interface FaultProxyHost extends Omit<QueueOwner, 'busyAt'> {
  cluster: LabApi;
  proxy: ProxySetup;
  /** The operator's source folder. */
  checkout: string;
  /** Kills the operator's containers, and starts them again once `meanwhile` is done. */
  interrupt(meanwhile: () => Promise<void>): Promise<void>;
  setInstalling(isInstalling: boolean): void;
  forgetStaticPods(namespaces: string[]): Promise<void>;
}

/** An operator makes these whether or not it has work. */
const UPKEEP = /^(events|leases)$|reviews$/;

/** Stands between one real operator and the API server, and does to it what a scenario asks. */
export class FaultProxy {
  readonly writes: OperatorWrites;
  private readonly reads = new OperatorReads();
  private readonly proxy: OperatorProxy;
  private readonly queues: WorkQueues;
  private readonly scopes = new Map<string, Scope>();
  private wasReinstalled = false;
  private interruptions = 0;
  /** How many writes had been stored when its watches expired or its lists went stale. */
  private struckAt: number | undefined;

  constructor(
    private readonly host: FaultProxyHost,
    private readonly home: string | undefined,
    footprints: Map<string, Footprint> | undefined,
  ) {
    this.writes = new OperatorWrites(host.cluster.client, () => this.restart(), footprints);
    this.proxy = new OperatorProxy(host.proxy, new ProtobufTranslator(host.checkout), async (exchange) => {
      const path = parsePath(exchange.request.url);
      if (!path || UPKEEP.test(path.plural)) return exchange.relay(await exchange.send());
      return exchange.request.method === 'GET' ? this.reads.pass(exchange, path) : this.writes.pass(exchange, path);
    });
    this.queues = new WorkQueues({ ...host, busyAt: () => Math.max(this.startingAt, this.writes.changedAt) });
    host.cluster.signal.addEventListener('abort', () => this.proxy.close());
  }

  accept(socket: Socket): void {
    this.proxy.accept(socket);
  }

  async obey(command: FaultProxyCommand, signal: AbortSignal): Promise<FaultProxyReport> {
    const { reads, writes, host } = this;
    if (command.do === 'await queues') {
      const queues = await this.queues.untilDone(signal);
      return { ...this.report(), queues };
    }
    if (command.do === 'list objects')
      return {
        ...this.report(),
        objects: command.within === undefined ? writes.made() : writes.writtenIn(command.within),
      };
    if (command.do === 'look up') {
      const use = {
        ...reads.useOf(command.ref),
        isMadeByIt: writes.made().some((made) => pathOf(made) === pathOf(command.ref)),
      };
      return { ...this.report(), use };
    }
    if (command.do === 'begin') {
      reads.reset();
      host.setInstalling(false);
      this.wasReinstalled = false;
      this.struckAt = undefined;
      await writes.begin(command.fault, command.marksVersion ?? false);
    } else if (command.do === 'hold watches') reads.holdWatches();
    else if (command.do === 'expire watches') {
      reads.expireWatches();
      this.struckAt = writes.stored.length;
    } else if (command.do === 'restart') await this.restart();
    else if (command.do === 'restart stale') {
      this.struckAt = writes.stored.length;
      await this.restart(writes.markedVersion);
    } else if (command.do === 'reinstall') await this.reinstall();
    else if (command.do === 'recreate') {
      this.noteScope(command.ref);
      await recreate(host.cluster, command.ref);
    }
    if (command.do !== 'report') writes.wroteAt = Date.now();
    return this.report();
  }

  /** When it was last seen starting or catching up. */
  private get startingAt(): number {
    return this.interruptions > 0 ? Date.now() : this.reads.busyAt;
  }

  private noteScope({ resource, namespace }: Ref): void {
    this.scopes.set(`${resource.id} ${namespace}`, { resource, namespace });
  }

  private report(): FaultProxyReport {
    const { reads, writes } = this;
    for (const { ref } of [...writes.footprints.values(), ...writes.stored]) this.noteScope(ref);
    return {
      writes: writes.stored,
      struckAt: writes.struckAt ?? this.struckAt,
      wasReinstalled: this.wasReinstalled,
      idleFor: Math.max(0, Date.now() - Math.max(this.startingAt, writes.wroteAt)),
      scopes: [...this.scopes.values()],
      watched: [...reads.watched],
      acceptsStale: reads.acceptsStale,
    };
  }

  /** The operator's leader lock is released at once, where on a cluster the next process would wait minutes for it to expire. */
  private async restart(staleVersion?: string): Promise<void> {
    this.interruptions++;
    this.reads.expectRestart(staleVersion);
    try {
      await this.host.interrupt(async () => {
        this.writes.isBlocked = false;
        await releaseLeaderLocks(this.host.cluster, Date.now(), this.home);
      });
    } finally {
      this.interruptions--;
    }
  }

  /** The operator's webhooks have to answer meanwhile, so it is only cut off at first, and killed at the end. */
  private async reinstall(): Promise<void> {
    const { host, reads, writes } = this;
    const footprints = [...writes.footprints.values()];
    reads.holdWatches();
    writes.isBlocked = true;
    try {
      await host.forgetStaticPods(
        footprints.flatMap(({ ref }) => (ref.resource.id === pods.id ? (ref.namespace ?? []) : [])),
      );
      await uninstall(host.cluster, footprints);
      host.setInstalling(true);
      this.wasReinstalled = true;
    } finally {
      await this.restart();
    }
  }
}
