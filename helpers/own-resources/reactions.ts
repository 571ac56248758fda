import { formatDuration } from '../../core/base/durations.js';
import { withValueAt } from '../../core/base/tree.js';
import type { WithConditions } from '../../core/openshift/resources.js';
import { Stop } from '../../core/base/verdict.js';
import { hasDealtWithWrite, nudgesToRest } from '../../core/engine/quiet.js';
import type { Driver, Wait } from '../../core/engine/driver.js';
import { describeRef, type Ref } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { awaitRead } from '../matchers/await-read.js';
import { type ManagedBy, operatorOf } from '../matchers/managed-by.js';
import { waitForOperator } from '../matchers/wait-for-operator.js';
import { FaultProxyHandle } from '../fault-proxy-handle.js';
import type { OnObject } from '../subject.js';

/** An operator has not done what its own resource asks for. */
export class SpecNotFollowed extends Stop {
  constructor(
    readonly how: 'no effect' | 'not taken back' | 'deletion hangs' | 'leftovers',
    message: string,
  ) {
    super('failed', message);
  }
}

/** One object that the operator has written, before our change and now. */
export interface Written {
  ref: Ref;
  before: KubeObject | undefined;
  now: KubeObject | undefined;
}

/** An operator that does nothing at all has nothing to take back, and the garbage collector can finish a deletion alone. */
const PROOFS: Record<SpecNotFollowed['how'], Wait['proves']> = {
  'no effect': 'reaction',
  'not taken back': 'nothing',
  'deletion hangs': 'nothing',
  leftovers: 'held',
};

/** The operator may answer before the server's reply to our write has reached us. */
const REPLY_LAG = 1000;

/** Follows what a lab's operator does about the scenario's writes to one of its own resources. */
export class Reactions {
  private constructor(
    readonly driver: Driver,
    readonly operator: Operator,
    readonly ref: Ref,
    readonly faultProxy: FaultProxyHandle,
  ) {}

  static async to(on: OnObject, options: ManagedBy): Promise<Reactions> {
    const { driver } = on;
    const { subject, only: ref } = await on.watched();
    const { operator } = operatorOf(driver, ref, options);
    if (!operator)
      throw new Stop('inconclusive', `No operator is known to read ${subject}. Name one with { by: operator }.`);
    const faultProxy = await FaultProxyHandle.of(driver, operator);
    if (!driver.relay.isDryRun && !driver.state.lastWriteTo(ref))
      throw new Stop('inconclusive', `The scenario has not written to ${subject}.`);
    driver.note({ intended: { object: subject, mustStay: false } });
    return new Reactions(driver, operator, ref, faultProxy);
  }

  /** Waits until the operator has read our write, and has nothing more to do about it. It may be Degraded meanwhile. */
  async awaitRest(proves: Wait['proves'] = 'nothing'): Promise<void> {
    const { driver, operator, ref } = this;
    driver.expectSymptoms(operator, ['Degraded', 'unavailable']);
    await awaitRead(driver, operator, ref);
    await waitForOperator(
      this,
      `to deal with ${describeRef(ref)}`,
      {
        within: 'recreate',
        overtime: 'stillness',
        proves,
        nudges: nudgesToRest(driver, operator),
      },
      (state) => ({
        holds: hasDealtWithWrite(driver, operator, state),
        seen: `it last wrote ${state.pulseOf(operator).lastWritten}`,
      }),
    );
  }

  /** What the operator has written in the last `within` ms, as it was at `version` and as it is now. */
  async writtenSince(version: string | undefined, within: number): Promise<Written[]> {
    const { client } = this.driver.relay;
    const { objects = [] } = await this.faultProxy.send({ do: 'list objects', within: within + REPLY_LAG });
    return Promise.all(
      objects.map(async (ref) => {
        // etcd keeps at least the last five minutes.
        const query = {
          fieldSelector: `metadata.name=${ref.name}`,
          resourceVersion: version,
          resourceVersionMatch: 'Exact',
        };
        const { items } = await client.list({ resource: ref.resource, namespace: ref.namespace }, { query });
        return {
          ref,
          before: this.withoutLeftOut(ref, items[0]),
          now: this.withoutLeftOut(ref, await client.get(ref)),
        };
      }),
    );
  }

  /** The history has marked the conditions that are bad in the undisturbed lab, and the server's objects are not marked. */
  private withoutLeftOut(ref: Ref<WithConditions>, object: WithConditions | undefined): KubeObject | undefined {
    const leftOut = this.driver.state.now.get(ref)?.status?.conditions?.filter(({ isLeftOut }) => isLeftOut) ?? [];
    if (!object || leftOut.length === 0) return object;
    const judged = object.status?.conditions?.filter(({ type }) => leftOut.every((other) => other.type !== type));
    return withValueAt(object, ['status', 'conditions'], judged);
  }

  /** Waits until `findFault` finds nothing, and fails with what it still finds after the deadline `heal`. */
  async expect(
    expected: string,
    how: SpecNotFollowed['how'],
    findFault: () => Promise<string | undefined>,
  ): Promise<void> {
    const { driver, operator, faultProxy } = this;
    const { heal } = driver.deadlines;
    if (driver.relay.isDryRun) return;
    let fault: string | undefined;
    let isOverdue = false;
    const look = async () => {
      // A look that began in time may not show a last write that came in time too.
      const isLast = driver.state.pulseOf(operator).sinceWrite >= heal;
      fault = await findFault();
      isOverdue = isLast;
    };
    await faultProxy.wait(
      expected,
      { proves: PROOFS[how] },
      () => {
        if (fault === undefined || !isOverdue) return { holds: fault === undefined, seen: fault ?? 'it has' };
        const message = `Expected the ${operator.name} operator ${expected}, but after ${formatDuration(heal)} ${fault}.`;
        throw new SpecNotFollowed(how, driver.hidden.scrub(message));
      },
      look,
    );
  }
}
