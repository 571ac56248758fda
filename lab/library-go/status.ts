import { isDeepStrictEqual } from 'node:util';
import type { Condition } from '../../helpers/kube/types.js';
import type { Cluster } from '../api/lab-api.js';
import type { Component } from '../api/names.js';
import type { OperatorConfig, OperatorStatus } from '../api/resources.js';
import { withConditions } from '../api/values.js';

/** An operator's own resource. Its controllers all write the status, so their updates are queued and merged. */
export class Status {
  private pending: OperatorStatus[] = [];
  private next: Promise<void> | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly cluster: Cluster,
    private readonly component: Component,
  ) {}

  get spec(): NonNullable<OperatorConfig['spec']> {
    return this.object?.spec ?? {};
  }

  get current(): OperatorStatus {
    return this.object?.status ?? {};
  }

  get latestRevision(): number {
    return this.current.latestAvailableRevision ?? 0;
  }

  setConditions(...conditions: Condition[]): Promise<void> {
    return this.update({ conditions });
  }

  /** Conditions are merged by type; other fields are replaced. */
  update(change: OperatorStatus): Promise<void> {
    this.pending.push(change);
    if (!this.next) {
      this.next = this.last.then(() => this.flush());
      this.last = this.next.catch(() => undefined);
    }
    return this.next;
  }

  private get object(): OperatorConfig | undefined {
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
