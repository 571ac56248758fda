import { pause } from '../core/base/pause.js';
import { count } from '../core/base/text.js';
import type { ScenarioState, Driver, Wait } from '../core/engine/driver.js';
import { type EndState, endStateOf } from '../core/engine/object-values.js';
import {
  type FaultProxyReport,
  callFaultProxy,
  faultProxySocketOf,
  type FaultProxyCommand,
} from '../core/engine/fault-protocol.js';
import type { Scope } from '../core/kube/resources.js';
import type { Operator } from '../core/openshift/operators/operator.js';
import { settled } from '../core/openshift/settled.js';
import { waitForOperator } from './matchers/wait-for-operator.js';

const REPORT_EVERY = 300;
const NO_REPORT: FaultProxyReport = {
  writes: [],
  wasReinstalled: false,
  idleFor: 0,
  scopes: [],
  watched: [],
  acceptsStale: false,
};

/** A scenario's way to the fault proxy of one real operator of a lab. In a rehearsal it sends nothing. */
export class FaultProxyHandle {
  report = NO_REPORT;

  private constructor(
    readonly driver: Driver,
    readonly operator: Operator,
    private readonly socket: string | undefined,
  ) {}

  /** Undefined unless this is a lab that runs the operator with `--real`. */
  static async find(driver: Driver, operator: Operator): Promise<FaultProxyHandle | undefined> {
    const { cluster, relay } = driver;
    const isReal = cluster.lab && cluster.realOperators?.includes(operator.name);
    const socket = isReal ? await faultProxySocketOf(relay.client, operator.name) : undefined;
    return socket ? new FaultProxyHandle(driver, operator, relay.isDryRun ? undefined : socket) : undefined;
  }

  static async of(driver: Driver, operator: Operator): Promise<FaultProxyHandle> {
    const faultProxy = await FaultProxyHandle.find(driver, operator);
    if (!faultProxy)
      driver.decline('not-applicable', `It needs a lab that runs the ${operator.name} operator with --real.`);
    return faultProxy ?? new FaultProxyHandle(driver, operator, undefined);
  }

  async send(command: FaultProxyCommand): Promise<FaultProxyReport> {
    if (command.do === 'begin') this.driver.note({ repetition: this.operator.name });
    if (this.socket) this.report = await callFaultProxy(this.socket, this.operator.name, command);
    return this.report;
  }

  step(title: string, command: FaultProxyCommand): Promise<void> {
    const fault = { verb: 'lab', disturbs: this.operator, title, send: () => this.send(command) } as const;
    return this.driver.act(() => Promise.resolve(fault), {});
  }

  /** The objects in these scopes, once they are watched. */
  async endState(scopes: Scope[]): Promise<EndState> {
    await this.driver.look(scopes);
    return endStateOf(this.driver.state.now, scopes, this.operator);
  }

  /** Waits for something of the operator, while `look` is repeated. By default that keeps `report` fresh. */
  async wait(
    expected: string,
    options: Partial<Wait>,
    test: Wait['test'],
    look: () => Promise<unknown> = () => this.send({ do: 'report' }),
  ): Promise<void> {
    const done = new AbortController();
    const refresh = async () => {
      for (; !done.signal.aborted; await pause(REPORT_EVERY, done.signal)) await look();
    };
    const { revision, degraded, heal } = this.driver.deadlines;
    await look();
    const { wasReinstalled } = this.report;
    const within = `${(wasReinstalled ? 3 : 1) * revision + degraded + heal}ms` as const;
    const refreshing = refresh();
    try {
      await Promise.race([waitForOperator(this, expected, { within, ...options }, test), refreshing]);
    } finally {
      done.abort();
    }
    await refreshing;
  }

  /** Why it has not settled, if so. Only an installation is worth waiting for static pods. */
  whyUnsettled({ now, time }: ScenarioState): string | undefined {
    const { holds, seen } = settled(now, this.operator, time, !this.report.wasReinstalled);
    return holds ? undefined : seen;
  }

  /** Waits, without a nudge, until it is done or has been idle for `idle` ms. One that has written nothing yet may be throttled. */
  rest(idle: number, { mustSettle = false, expectsWrites = true }): Promise<void> {
    const { nudge } = this.driver.deadlines;
    return this.wait('to come to rest', { otherwise: 'inconclusive' }, (state) => {
      const { writes, idleFor } = this.report;
      const unsettled = mustSettle ? this.whyUnsettled(state) : undefined;
      const isDone = state.pulseOf(this.operator).queues === 'done' && (writes.length > 0 || !expectsWrites);
      const isIdle = isDone || idleFor >= (expectsWrites && writes.length === 0 ? nudge : idle);
      return { holds: isIdle && !unsettled, seen: unsettled ?? `it has made ${count(writes.length, 'write')}` };
    });
  }
}
