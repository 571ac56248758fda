import type { ApiServer, ServerKeys } from './api-server.js';
import type { ControllerManager } from './controller-manager.js';

/** Restarts of the API server, one at a time. */
export class Restarts {
  private last: Promise<void> = Promise.resolve();
  private revision = 0;
  private outage = new AbortController();
  /** Whether each revision takes the API away, as it does on a single node. */
  isSingleNode = false;

  constructor(
    private readonly apiServer: ApiServer,
    private readonly controllerManager: ControllerManager,
    /** Called if the server does not come back. */
    private readonly died: (error: Error) => void,
  ) {}

  /** Aborts when the next such outage begins. */
  get nextSingleNodeOutage(): AbortSignal {
    return this.outage.signal;
  }

  restart(): Promise<void> {
    return this.inTurn(() => this.controllerManager.stopDuring(() => this.apiServer.start()));
  }

  /** One server stands for all the nodes', so it takes each revision's keys when the first of them does. */
  install(revision: number, keys: Partial<ServerKeys>): Promise<void> {
    if (revision <= this.revision) return this.last;
    this.revision = revision;
    const before = this.apiServer.keys;
    const encryptionConfig = keys.encryptionConfig ?? before.encryptionConfig;
    const signingKey = keys.signingKey ?? before.signingKey;
    const publicKeys = [...new Set([...before.publicKeys, ...(keys.publicKeys ?? [])])];
    this.apiServer.keys = { encryptionConfig, signingKey, publicKeys };
    if (this.isSingleNode) {
      const { outage } = this;
      this.outage = new AbortController();
      outage.abort();
      return this.restart();
    }
    if (encryptionConfig === before.encryptionConfig && signingKey === before.signingKey) return this.last;
    const canReload = this.apiServer.reloadsEncryption && signingKey === before.signingKey;
    return canReload && encryptionConfig
      ? this.inTurn(() => this.apiServer.reloadEncryption(encryptionConfig))
      : this.restart();
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.last = this.last.then(work);
    this.last.catch(this.died);
    return this.last;
  }
}
