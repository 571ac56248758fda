import { isDeepStrictEqual } from 'node:util';
import type { Condition } from '../../core/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import type { OperatorResource, OperatorResourceStatus } from '../api/resources.js';
import { withConditions } from '../api/values.js';
import type { Component } from './component.js';

/** An operator's own resource. Its controllers all write the status, so their updates are queued and merged. */
export class StatusWriter {
  private pending: OperatorResourceStatus[] = [];
  private next: Promise<void> | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly cluster: LabApi,
    private readonly component: Component,
  ) {}

  get spec(): NonNullable<OperatorResource['spec']> {
    return this.object?.spec ?? {};
  }

  get generation(): number {
    return this.object?.metadata.generation ?? 0;
  }

  get current(): OperatorResourceStatus {
    return this.object?.status ?? {};
  }

  get latestRevision(): number {
    return this.current.latestAvailableRevision ?? 0;
  }

  setConditions(...conditions: Condition[]): Promise<void> {
    return this.update({ conditions });
  }

  /** Conditions are merged by type; other fields are replaced. */
  update(change: OperatorResourceStatus): Promise<void> {
    this.pending.push(change);
    if (!this.next) {
      this.next = this.last.then(() => this.flush());
      this.last = this.next.catch(() => undefined);
    }
    return this.next;
  }

  private get object(): OperatorResource | undefined {
    return this.cluster.get({ resource: this.component.config, name: 'cluster' });
  }

  private async flush(): Promise<void> {
    const { object, current, pending } = this;
    this.pending = [];
    this.next = undefined;
    const status = pending.reduce(
      (sum, change) => ({ ...sum, ...change, conditions: withConditions(sum.conditions, change.conditions ?? []) }),
      current,
    );
    if (object && !isDeepStrictEqual(status, current))
      await this.cluster.patch(this.component.config, object, { status });
  }
}
