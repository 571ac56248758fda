import { InputError } from '../core/base/errors.js';
import { pause } from '../core/base/pause.js';
import { quote } from '../core/base/text.js';
import { leases, secrets } from '../core/kube/resources.js';
import type { Lease } from '../core/kube/types.js';
import type { LeftOutCondition } from '../core/openshift/left-out-conditions.js';
import type { LabApi } from './api/lab-api.js';
import type { Manifest, OperatorResource } from './api/resources.js';
import { FirstRequests } from './first-requests.js';
import { userOf } from './library-go/component.js';
import type { StandIn } from './library-go/stand-in.js';
import type { Kubelet } from './node/kubelet.js';
import { accountOf, CLUSTER_VERSION, type Checkout } from './payload/checkout.js';
import type { PayloadEntry } from './payload/installation.js';
import {
  badConditions,
  clusterVersionReasons,
  crashOf,
  pendingPods,
  unreadyReasons,
  ownConditions,
  operandActiveAt,
  unbuiltRevision,
  recentErrors,
} from './readiness.js';
import type { LabSettings } from './settings.js';

/** In milliseconds. A real operator often cuts one more revision some seconds after all looks done. */
const QUIET_PERIOD = { standIns: 200, requests: 1500, real: 3000, withMoreToDo: 20_000 };
/** How long a healthy operator is given to start, how long the same reasons may stand, and how long all may take. */
const LIMITS = { start: 60_000, noProgress: 180_000, whole: 1_200_000 };
/** A condition that stays bad for this long, with nothing else moving, is left out. Most controllers sync each minute. */
const BAD_FOR_GOOD = 75_000;
const REPORT_EVERY = 15_000;
const SHOWN = 12;

interface UnreadyOperator {
  name: string;
  reasons: string[];
  /** Set for a real operator, whose pods and resources may say more. */
  checkout?: Checkout;
}

/** Waits for a lab's operators, and says what they are waiting for. */
export class Settling {
  private readonly requests: FirstRequests;

  constructor(
    private readonly cluster: LabApi,
    private readonly kubelet: Kubelet,
    private readonly settings: LabSettings,
    private readonly payload: PayloadEntry[],
    auditLog: string,
    private readonly progress: (line: string) => void,
    /** By their ids. A lab shares them with its copies. */
    readonly leftOut: Map<string, LeftOutCondition>,
  ) {
    const played = settings.standIns.filter(({ deployed }) => !settings.hostBinaries.has(deployed.name));
    const standIns = played.map(({ deployed }) => userOf(deployed));
    const isReal = (user: string) => user.startsWith('system:serviceaccount:') && !standIns.includes(user);
    this.requests = new FirstRequests(auditLog, isReal);
  }

  /** Resolves once these checkouts and all stand-ins are healthy, and their operands have been left alone for a while. */
  untilInstalled(checkouts: Checkout[]): Promise<void> {
    return this.until(checkouts, (quietFor) => {
      const haveStarted = this.haveStarted(checkouts) || quietFor > LIMITS.start;
      return haveStarted && quietFor >= this.quietPeriod(checkouts) && !this.isOperandStarting(checkouts);
    });
  }

  /** Resolves once the operators of a copy hold these Leases and watches again, have made their first pass, and are healthy. */
  untilResumed(released: Lease[], watches: string[]): Promise<void> {
    const isHeld = ({ metadata: { namespace, name } }: Lease) =>
      Boolean(this.cluster.get({ resource: leases, namespace, name })?.spec?.holderIdentity);
    const { checkouts } = this.settings;
    const isResumed = () => this.haveStarted(checkouts) && released.every(isHeld) && this.requests.includes(watches);
    return this.until(checkouts, (quietFor) => isResumed() || Math.min(quietFor, this.requests.age()) > LIMITS.start);
  }

  openWatches(): string[] {
    return this.settings.builds.length > 0 ? this.requests.openWatches() : [];
  }

  namespacesCreatedBy(checkout: Checkout): string[] {
    return [...this.requests.creators].filter(([, user]) => user === accountOf(checkout)).map(([name]) => name);
  }

  /** Until then, a real operator would repair a thing by its first pass, and not because it saw the change. */
  private haveStarted(checkouts: Checkout[]): boolean {
    if (this.settings.builds.length === 0) return true;
    const isQuiet = this.requests.age() >= QUIET_PERIOD.requests;
    return isQuiet && checkouts.every((checkout) => this.requests.users.has(accountOf(checkout)));
  }

  /** `isDone` is asked while all are healthy, and told for how long nothing has happened. */
  private async until(checkouts: Checkout[], isDone: (quietFor: number) => boolean): Promise<void> {
    const { cluster } = this;
    const began = Date.now();
    let [lastActivity, reported, advanced] = [began, began, began];
    const seen = new Set<string>();
    const done = new AbortController();
    cluster.subscribe((_, { metadata }) => {
      if (this.settings.builds.length > 0 && /^(revision-status|installer)-/.test(metadata.name))
        lastActivity = Date.now();
    }, done.signal);
    try {
      for (; ; await pause(this.settings.builds.length > 0 ? 150 : 50, cluster.signal)) {
        cluster.signal.throwIfAborted();
        this.refuseCrashes(checkouts);
        const unready = this.unready(checkouts);
        const now = Date.now();
        if (unready.length > 0) lastActivity = now;
        else if (isDone(now - lastActivity)) return;
        const marks = this.marksOf(unready);
        if (unready.length === 0 || marks.some((mark) => !seen.has(mark))) advanced = now;
        for (const mark of marks) seen.add(mark);
        if (now - advanced > BAD_FOR_GOOD) this.leaveOutConditions(unready);
        if (now - advanced > LIMITS.noProgress)
          throw await this.failure(unready, `Nothing has moved for ${LIMITS.noProgress / 60_000} minutes`);
        if (now - began > LIMITS.whole)
          throw await this.failure(unready, `It has had ${LIMITS.whole / 60_000} minutes`);
        if (now - reported < REPORT_EVERY) continue;
        reported = now;
        for (const operator of unready)
          this.progress(`Waiting for the ${operator.name} operator: ${await this.summary(operator)}`);
        if (unready.length === 0) this.progress('Waiting to see whether an operator has more to do');
      }
    } finally {
      done.abort();
    }
  }

  private leaveOutConditions(unready: UnreadyOperator[]): void {
    for (const { name, checkout } of unready) {
      const all = checkout ? badConditions(this.cluster, this.entriesOf(checkout.manifests), name) : [];
      if (all.every(({ id }) => this.leftOut.has(id))) continue;
      this.progress(
        `These conditions of the ${name} operator stay bad in the undisturbed lab, so nothing will be judged by them. If it lacks something that another operator would supply, put that in a folder and add --inputs DIR.`,
      );
      for (const condition of all) {
        if (this.leftOut.has(condition.id)) continue;
        this.leftOut.set(condition.id, condition);
        this.progress(`  ${quote(condition.description, 400)}`);
      }
    }
  }

  /** A mark that is new means that something has moved. */
  private marksOf(unready: UnreadyOperator[]): string[] {
    // Only a message of progress counts in full. Others quote times and counts, which change while nothing moves.
    const essence = (text: string) => (/^\w*Progressing=/.test(text) ? text : text.split(':')[0]);
    // An operator that is still making its certificates says the same all the while.
    const stored = `${this.cluster.list(secrets).length} Secrets`;
    return [stored, ...unready.flatMap(({ name, reasons }) => reasons.map((text) => `${name} ${essence(text)}`))];
  }

  private entriesOf(manifests: Manifest[]): PayloadEntry[] {
    const names = new Set(manifests.map(({ kind, metadata }) => `${kind}/${metadata.name}`));
    return this.payload.filter(({ manifest }) => names.has(`${manifest.kind}/${manifest.metadata.name}`));
  }

  private unready(checkouts: Checkout[]): UnreadyOperator[] {
    const {
      cluster,
      settings: { standIns, fault },
    } = this;
    const ofStandIn = ({ deployed, component, manifests }: StandIn): string[] => {
      if (fault?.awaited && fault.operator === deployed.name) return [fault.awaited(cluster) ?? []].flat();
      const reasons = unreadyReasons(cluster, this.entriesOf(manifests));
      return reasons.length === 0 && component ? unbuiltRevision(cluster, component) : reasons;
    };
    const ofCheckout = ({ name, manifests }: Checkout): string[] => {
      const reasons = unreadyReasons(cluster, this.entriesOf(manifests), new Set(this.leftOut.keys()));
      return reasons.length === 0 && name === CLUSTER_VERSION ? clusterVersionReasons(cluster) : reasons;
    };
    return [
      ...checkouts.map((checkout) => ({
        name: checkout.name,
        reasons: ofCheckout(checkout),
        checkout,
      })),
      ...standIns.map((standIn) => ({ name: standIn.deployed.name, reasons: ofStandIn(standIn) })),
    ].filter(({ reasons }) => reasons.length > 0);
  }

  private quietPeriod(checkouts: Checkout[]): number {
    const { cluster, settings } = this;
    const hasRevisions = ({ resource, manifest: { metadata } }: PayloadEntry) =>
      Boolean(
        (cluster.get({ resource, name: metadata.name }) as OperatorResource | undefined)?.status
          ?.latestAvailableRevision,
      );
    if (checkouts.some(({ manifests }) => this.entriesOf(manifests).some(hasRevisions)))
      return QUIET_PERIOD.withMoreToDo;
    if (settings.hostBinaries.size > 0) return QUIET_PERIOD.withMoreToDo;
    return checkouts.length > 0 ? QUIET_PERIOD.real : QUIET_PERIOD.standIns;
  }

  private isOperandStarting(checkouts: Checkout[]): boolean {
    const since = Date.now() - QUIET_PERIOD.withMoreToDo;
    return checkouts.some((checkout) => operandActiveAt(this.kubelet.podWorkers, checkout) > since);
  }

  private refuseCrashes(checkouts: Checkout[]): void {
    for (const checkout of checkouts) {
      const crash = crashOf(this.kubelet.podWorkers, checkout);
      if (crash) throw new InputError(`The ${checkout.name} operator did not come up: ${crash}`);
    }
  }

  private async details({ checkout }: UnreadyOperator): Promise<string[]> {
    const { podWorkers } = this.kubelet;
    if (!checkout) return pendingPods(podWorkers);
    return [
      ...pendingPods(podWorkers),
      ...(await ownConditions(this.cluster, checkout)),
      ...recentErrors(podWorkers, checkout.image),
    ];
  }

  private async summary(operator: UnreadyOperator): Promise<string> {
    const reasons = operator.reasons.slice(0, 3).map((text) => quote(text));
    return [...reasons, ...(await this.details(operator)).slice(0, 2).map((text) => quote(text, 400))].join('; ');
  }

  private async failure(unready: UnreadyOperator[], why: string): Promise<Error> {
    const parts = unready.map(async (operator) => {
      const lines = [...operator.reasons.slice(0, SHOWN), ...(await this.details(operator)).slice(0, SHOWN)].map(
        (text) => `\n  ${quote(text, 700)}`,
      );
      return `\nThe ${operator.name} operator did not come up. It says:${lines.join('')}`;
    });
    const message = `The lab did not settle. ${why}.${(await Promise.all(parts)).join('')}`;
    if (this.settings.builds.length === 0) return new Error(message);
    return new InputError(
      `${message}\nIf it lacks something that another operator would supply, put that in a folder and add --inputs DIR.`,
    );
  }
}
