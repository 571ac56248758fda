import type { KubeObject } from '../../kube/types.js';
import { expect } from './expect.js';
import type { Collection, ObjectHandle } from './handles.js';
import type { OperatorHandle } from './places.js';
import type { RepeatOptions, Driver, StepOptions } from './driver.js';

export interface ActionOptions extends StepOptions {
  /** This write has no undo. The scenario must be declared irreversible too. */
  irreversible?: boolean;
}

/** Null removes a field. */
export type MergePatch<T> = T extends unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: MergePatch<T[K]> | null } & Record<string, unknown>
    : T;

export type JsonPatch = { op: 'add' | 'remove' | 'replace' | 'test'; path: string; value?: unknown }[];

/** Three times the updates that make a hot loop, so that even a slow operator shows one. */
const NUDGE_PAIRS = 6;

/** A scenario's writes. Each needs consent, is journalled before it is sent, and is undone afterwards. */
export class Disrupt {
  constructor(private readonly driver: Driver) {}

  async delete(object: ObjectHandle, options: ActionOptions = {}): Promise<void> {
    await this.driver.act({ verb: 'delete', ref: await object.ref(), irreversible: options.irreversible }, options);
  }

  async deleteAll(collection: Collection, options: ActionOptions = {}): Promise<void> {
    await this.driver.deleteAll(await collection.scope(), collection.selector, options);
  }

  async patch<T extends KubeObject>(
    object: ObjectHandle<T>,
    patch: NoInfer<MergePatch<T>> | JsonPatch,
    options: ActionOptions = {},
  ): Promise<void> {
    await this.driver.act(
      { verb: 'patch', ref: await object.ref(), patch, irreversible: options.irreversible },
      options,
    );
  }

  /** The handle gives the kind, namespace and name. */
  async create<T extends KubeObject>(
    object: ObjectHandle<T>,
    content: NoInfer<MergePatch<T>>,
    options: ActionOptions = {},
  ): Promise<void> {
    const ref = await object.ref();
    const metadata = { ...(content as Partial<KubeObject>).metadata, name: ref.name, namespace: ref.namespace };
    await this.driver.act(
      { verb: 'create', ref, object: { ...(content as object), metadata }, irreversible: options.irreversible },
      options,
    );
  }

  /** Takes the writes in `round` again and again, bounded in rate and time, as one step. */
  repeat(round: () => Promise<void>, options: RepeatOptions): Promise<void> {
    return this.driver.repeat(round, options);
  }

  /** Whether the server would store every field of this patch. It is asked by a dry run. */
  async wouldAccept<T extends KubeObject>(object: ObjectHandle<T>, patch: NoInfer<MergePatch<T>>): Promise<boolean> {
    return this.driver.accepts(await object.ref(), patch);
  }

  /** Sets an operator's own log level, and waits until it says that it has taken it up. */
  async setLogLevel(
    operator: OperatorHandle,
    level: '' | 'Normal' | 'Debug' | 'Trace' | 'TraceAll',
    options: StepOptions = {},
  ): Promise<void> {
    const before = (await operator.config.read())?.spec?.operatorLogLevel;
    const title = `Set the log level of the ${operator.name} operator to "${level}"`;
    await this.patch(operator.config, { spec: { operatorLogLevel: level } }, { title, ...options });
    // An operator announces only a change.
    if ((before || 'Normal') !== (level || 'Normal')) await expect(operator).toLogAt(level);
  }

  /** Makes an operator sync a dozen times, by touching a ConfigMap of our own in its operand's namespace. */
  async provokeSyncs(operator: OperatorHandle): Promise<void> {
    const probe = operator.configMap('ocp-recovery-probe');
    const departure = 'An idle operator of today hardly syncs, so a loop of one write per sync would stay hidden.';
    await this.create(
      probe,
      {},
      { title: `Create a ConfigMap to nudge the ${operator.name} operator with`, departure },
    );
    const nudgeTwice = async () => {
      await this.patch(probe, { data: { nudge: 'tick' } });
      await this.patch(probe, { data: { nudge: 'tock' } });
    };
    await this.repeat(nudgeTwice, {
      times: NUDGE_PAIRS,
      every: 'syncInterval',
      title: `Provoke ${NUDGE_PAIRS * 2} syncs of the ${operator.name} operator`,
      departure,
    });
  }
}
