import type { ApiServer } from './api-server.js';
import type { ControllerManager } from './controller-manager.js';

/** Restarts of the API server, one at a time. */
export class Restarts {
  private last: Promise<void> = Promise.resolve();
  private revision = 0;

  constructor(
    private readonly apiServer: ApiServer,
    private readonly controllerManager: ControllerManager,
    /** Called if the server does not come back. */
    private readonly died: (error: Error) => void,
  ) {}

  restart(): Promise<void> {
    this.last = this.last.then(() => this.controllerManager.sitOut(() => this.apiServer.start()));
    this.last.catch(this.died);
    return this.last;
  }

  /** One server stands for all the nodes', so it takes each new config when the first of them does. */
  install(revision: number, encryptionConfig: string | undefined): Promise<void> {
    if (revision <= this.revision) return this.last;
    this.revision = revision;
    if (encryptionConfig === undefined || encryptionConfig === this.apiServer.encryptionConfig) return this.last;
    this.apiServer.encryptionConfig = encryptionConfig;
    return this.restart();
  }
}
