import { InputError } from '../helpers/base/errors.js';
import { pause } from '../helpers/base/pause.js';
import { quote } from '../helpers/base/text.js';
import { leases, secrets } from '../helpers/kube/resources.js';
import type { Lease } from '../helpers/kube/types.js';
import type { LabApi } from './api/lab-api.js';
import type { Manifest, OperatorResource } from './api/resources.js';
import { FirstRequests } from './first-requests.js';
import { userOf } from './library-go/component.js';
import type { StandIn } from './library-go/stand-in.js';
import type { Kubelet } from './node/kubelet.js';
import { accountOf, CLUSTER_VERSION, type Checkout } from './payload/checkout.js';
import type { PayloadEntry } from './payload/installation.js';
import {
  clusterVersionObstacles,
  crashOf,
  heldBack,
  obstaclesOf,
  ownConditions,
  operandStirredAt,
  unbuiltRevision,
  wordsOf,
} from './readiness.js';
import type { LabSettings } from './settings.js';

/** In milliseconds. A real operator often cuts one more revision some seconds after all looks done. */
const CALM = { standIns: 200, requests: 1500, real: 3000, withMoreToDo: 20_000 };
/** How long a healthy operator is given to start, how long the same obstacles may stand, and how long all may take. */
const LIMITS = { start: 60_000, standstill: 180_000, whole: 1_200_000 };
const REPORT_EVERY = 15_000;
const SHOWN = 12;

interface Holdup {
  operator: string;
  obstacles: string[];
  /** Of a real operator, whose pods and resources may say more. */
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
  ) {
    const played = settings.standIns.filter(({ deployed }) => !settings.loneBinaries.has(deployed.name));
    const standIns = played.map(({ deployed }) => userOf(deployed));
    const isReal = (user: string) => user.startsWith('system:serviceaccount:') && !standIns.includes(user);
    this.requests = new FirstRequests(auditLog, isReal);
  }

  /** Resolves once these checkouts and all stand-ins are healthy, and their operands have been left alone for a while. */
  untilInstalled(checkouts: Checkout[]): Promise<void> {
    return this.until(checkouts, (stillFor) => {
      const haveStarted = this.haveStarted(checkouts) || stillFor > LIMITS.start;
      return haveStarted && stillFor >= this.calm(checkouts) && !this.isOperandStarting(checkouts);
    });
  }

  /** Resolves once the operators of a copy hold these Leases and watches again, have made their first pass, and are healthy. */
  untilResumed(released: Lease[], watches: string[]): Promise<void> {
    const isHeld = ({ metadata: { namespace, name } }: Lease) =>
      Boolean(this.cluster.get({ resource: leases, namespace, name })?.spec?.holderIdentity);
    const { checkouts } = this.settings;
    const isResumed = () =>
      this.haveStarted(checkouts) && released.every(isHeld) && watches.every((watch) => this.requests.has(watch));
    return this.until(checkouts, (stillFor) => isResumed() || stillFor > LIMITS.start);
  }

  openWatches(): string[] {
    return this.requests.openWatches();
  }

  namespacesCreatedBy(checkout: Checkout): string[] {
    return [...this.requests.creators].filter(([, user]) => user === accountOf(checkout)).map(([name]) => name);
  }

  /** Until then, a real operator would repair a thing by its first pass, and not because it saw the change. */
  private haveStarted(checkouts: Checkout[]): boolean {
    if (this.settings.builds.length === 0) return true;
    const isCalm = this.requests.age() >= CALM.requests;
    return isCalm && checkouts.every((checkout) => this.requests.users.has(accountOf(checkout)));
  }

  /** `isDone` is asked while all are healthy, and told for how long nothing has happened. */
  private async until(checkouts: Checkout[], isDone: (stillFor: number) => boolean): Promise<void> {
    const { cluster } = this;
    const began = Date.now();
    let [stirred, reported, advanced] = [began, began, began];
    const seen = new Set<string>();
    const done = new AbortController();
    cluster.subscribe((_, { metadata }) => {
      if (this.settings.builds.length > 0 && /^(revision-status|installer)-/.test(metadata.name)) stirred = Date.now();
    }, done.signal);
    try {
      for (; ; await pause(this.settings.builds.length > 0 ? 150 : 50, cluster.signal)) {
        cluster.signal.throwIfAborted();
        this.refuseCrashes(checkouts);
        const holdups = this.holdups(checkouts);
        const now = Date.now();
        if (holdups.length > 0) stirred = now;
        else if (isDone(now - stirred)) return;
        const marks = this.marksOf(holdups);
        if (holdups.length === 0 || marks.some((mark) => !seen.has(mark))) advanced = now;
        for (const mark of marks) seen.add(mark);
        if (now - advanced > LIMITS.standstill)
          throw await this.failure(holdups, `Nothing has moved for ${LIMITS.standstill / 60_000} minutes`);
        if (now - began > LIMITS.whole)
          throw await this.failure(holdups, `It has had ${LIMITS.whole / 60_000} minutes`);
        if (now - reported < REPORT_EVERY) continue;
        reported = now;
        for (const holdup of holdups)
          this.progress(`Waiting for the ${holdup.operator} operator: ${await this.summary(holdup)}`);
        if (holdups.length === 0) this.progress('Waiting to see whether an operator has more to do');
      }
    } finally {
      done.abort();
    }
  }

  /** A mark that is new means that something has moved. */
  private marksOf(holdups: Holdup[]): string[] {
    // Only a message of progress counts in full. Others quote times and counts, which change while nothing moves.
    const essence = (text: string) => (/^\w*Progressing=/.test(text) ? text : text.split(':')[0]);
    // An operator that is still making its certificates says the same all the while.
    const stored = `${this.cluster.list(secrets).length} Secrets`;
    return [
      stored,
      ...holdups.flatMap(({ operator, obstacles }) => obstacles.map((text) => `${operator} ${essence(text)}`)),
    ];
  }

  private entriesOf(manifests: Manifest[]): PayloadEntry[] {
    const names = new Set(manifests.map(({ kind, metadata }) => `${kind}/${metadata.name}`));
    return this.payload.filter(({ manifest }) => names.has(`${manifest.kind}/${manifest.metadata.name}`));
  }

  private holdups(checkouts: Checkout[]): Holdup[] {
    const {
      cluster,
      settings: { standIns, fault },
    } = this;
    const ofStandIn = ({ deployed, component, manifests }: StandIn): string[] => {
      if (fault?.awaited && fault.playedBy === deployed.name) return [fault.awaited(cluster) ?? []].flat();
      const obstacles = obstaclesOf(cluster, this.entriesOf(manifests));
      return obstacles.length === 0 && component ? unbuiltRevision(cluster, component) : obstacles;
    };
    const ofCheckout = ({ name, manifests }: Checkout): string[] => {
      const obstacles = obstaclesOf(cluster, this.entriesOf(manifests));
      return obstacles.length === 0 && name === CLUSTER_VERSION ? clusterVersionObstacles(cluster) : obstacles;
    };
    return [
      ...checkouts.map((checkout) => ({
        operator: checkout.name,
        obstacles: ofCheckout(checkout),
        checkout,
      })),
      ...standIns.map((standIn) => ({ operator: standIn.deployed.name, obstacles: ofStandIn(standIn) })),
    ].filter(({ obstacles }) => obstacles.length > 0);
  }

  private calm(checkouts: Checkout[]): number {
    const { cluster, settings } = this;
    const hasRevisions = ({ resource, manifest: { metadata } }: PayloadEntry) =>
      Boolean(
        (cluster.get({ resource, name: metadata.name }) as OperatorResource | undefined)?.status
          ?.latestAvailableRevision,
      );
    if (checkouts.some(({ manifests }) => this.entriesOf(manifests).some(hasRevisions))) return CALM.withMoreToDo;
    if (settings.loneBinaries.size > 0) return CALM.withMoreToDo;
    return checkouts.length > 0 ? CALM.real : CALM.standIns;
  }

  private isOperandStarting(checkouts: Checkout[]): boolean {
    const since = Date.now() - CALM.withMoreToDo;
    return checkouts.some((checkout) => operandStirredAt(this.kubelet.podWorkers, checkout) > since);
  }

  private refuseCrashes(checkouts: Checkout[]): void {
    for (const checkout of checkouts) {
      const crash = crashOf(this.kubelet.podWorkers, checkout);
      if (crash) throw new InputError(`The ${checkout.name} operator did not come up: ${crash}`);
    }
  }

  private async words({ checkout }: Holdup): Promise<string[]> {
    const { podWorkers } = this.kubelet;
    if (!checkout) return heldBack(podWorkers);
    return [
      ...heldBack(podWorkers),
      ...(await ownConditions(this.cluster, checkout)),
      ...wordsOf(podWorkers, checkout.image),
    ];
  }

  private async summary(holdup: Holdup): Promise<string> {
    const obstacles = holdup.obstacles.slice(0, 3).map((text) => quote(text));
    return [...obstacles, ...(await this.words(holdup)).slice(0, 2).map((text) => quote(text, 400))].join('; ');
  }

  private async failure(holdups: Holdup[], why: string): Promise<Error> {
    const parts = holdups.map(async (holdup) => {
      const lines = [...holdup.obstacles.slice(0, SHOWN), ...(await this.words(holdup)).slice(0, SHOWN)].map(
        (text) => `\n  ${quote(text, 700)}`,
      );
      return `\nThe ${holdup.operator} operator did not come up. It says:${lines.join('')}`;
    });
    const message = `The lab did not settle. ${why}.${(await Promise.all(parts)).join('')}`;
    if (this.settings.builds.length === 0) return new Error(message);
    return new InputError(
      `${message}\nIf it lacks something that another operator would supply, put that in a folder and add --inputs DIR.`,
    );
  }
}
