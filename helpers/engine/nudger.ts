import type { Action } from '../disrupt/action.js';
import { Vanished, type Disruptor } from '../disrupt/disruptor.js';
import type { History } from '../history/live/history.js';
import { hasStatus } from '../kube/errors.js';
import { configMaps, describeRef, pods, type Ref } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import { isReady } from '../openshift/pods.js';
import { clusterVersion } from '../openshift/resources.js';

export const PROBE = 'ocp-recovery-probe';
const NUDGE = 'ocp-recovery.io/nudge';

/** It watches nothing that it applies, and makes a pass every few minutes. */
export function worksInPasses(operator: Operator): boolean {
  return operator.source === 'ClusterVersion';
}

/** Wakes an operator's controllers, by harmless writes to the kinds of object that they watch. */
export class Nudger {
  /** The writes of the last nudge, for whoever wants to repeat it by hand. */
  lastActions: Action[] = [];
  lastAt = -Infinity;
  private running: Promise<void> | undefined;
  private count = 0;

  constructor(
    private readonly disruptor: Disruptor,
    private readonly history: History,
    private readonly operator: Operator,
    /** These are left alone, as a nudge would mix with their disturbance. */
    private readonly targets: Ref[],
  ) {}

  /** A call while one is under way joins it. */
  nudge(): Promise<void> {
    return (this.running ??= this.send().finally(() => (this.running = undefined)));
  }

  private async send(): Promise<void> {
    this.lastAt = this.history.now();
    // A word that came round again could make an object that quotes it go back and forth.
    const word = String(++this.count);
    this.lastActions = worksInPasses(this.operator) ? [this.override(word)] : this.touches(word);
    for (const { ref } of this.lastActions) this.history.note({ nudge: describeRef(ref) });
    const perform = (action: Action) =>
      this.disruptor.perform(action).catch((error: unknown) => {
        // A pod may be replaced at any time, and the watch may not show our ConfigMap yet.
        if (!(error instanceof Vanished) && !hasStatus(error, 404, 409, 422)) throw error;
      });
    await Promise.all(this.lastActions.map(perform));
  }

  private touches(word: string): Action[] {
    const { config, namespace } = this.operator;
    const { view } = this.history;
    const patch = { metadata: { annotations: { [NUDGE]: word } } };
    const actions: Action[] = config ? [{ verb: 'patch', ref: config, patch }] : [];
    if (!namespace) return actions;

    const probe = { resource: configMaps, namespace, name: PROBE };
    const object = { metadata: { namespace, name: PROBE } };
    actions.push(view.get(probe) ? { verb: 'patch', ref: probe, patch } : { verb: 'create', ref: probe, object });
    const isTarget = (name: string) => this.targets.some((ref) => ref.resource.id === pods.id && ref.name === name);
    const pod = view
      .list({ resource: pods, namespace })
      .find((each) => isReady(each) && !each.metadata.deletionTimestamp && !isTarget(each.metadata.name));
    if (pod) actions.push({ verb: 'patch', ref: { resource: pods, namespace, name: pod.metadata.name }, patch });
    return actions;
  }

  /** A change of overrides starts a pass. This one is for an object that does not exist, and overrides nothing. */
  private override(word: string): Action {
    const others = this.history.view
      .get(clusterVersion)
      ?.spec?.overrides?.filter(({ name }) => !name?.startsWith(PROBE));
    const ours = {
      group: '',
      kind: 'ConfigMap',
      namespace: this.operator.home,
      name: `${PROBE}-${word}`,
      unmanaged: false,
    };
    return { verb: 'patch', ref: clusterVersion, patch: { spec: { overrides: [...(others ?? []), ours] } } };
  }
}
