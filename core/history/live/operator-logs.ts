import { messageOf } from '../../base/errors.js';
import type { Container } from '../../kube/log.js';
import { pods } from '../../kube/resources.js';
import type { Pod } from '../../kube/types.js';
import type { OperatorIndex } from '../../openshift/operators/operator-index.js';
import { containersOf, isOperatorPod } from '../../openshift/pods.js';
import { isObject, type Entry } from '../entries.js';
import type { Feeds, LogFeed } from './feeds.js';
import type { History } from './history.js';

/** This sidecar runs the operator's csr-signer controller too, and the bug report's log lines are its own. */
const SIDECAR = 'kube-controller-manager-recovery-controller';
const LONGEST_LINE = 4000;

/** The containers in which an operator itself runs, without the proxies that guard its metrics. */
function ownContainers(pod: Pod): string[] {
  const names = pod.spec?.containers.map(({ name }) => name) ?? [];
  const own = names.filter((name) => !name.endsWith('-proxy'));
  return own.length > 0 ? own : names;
}

/** Follows the log of each operator pod that a history shows, into that history. */
export class OperatorLogs {
  /**
   * Set for one look at a whole cluster, in milliseconds. A dead kubelet would hold up each operator on its node in
   * turn, so then only `catchUp` waits: for all logs at once, and for about this long.
   */
  patience: number | undefined;
  private readonly followers = new Map<string, LogFeed[]>();
  private starting: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly feeds: Feeds,
    private readonly history: History,
    private readonly operators: OperatorIndex,
  ) {}

  observe(entry: Entry): void {
    if (!isObject(entry, pods)) return;
    const pod = entry.object;
    const { namespace, uid = '' } = pod.metadata;
    if (entry.type === 'DELETED') {
      for (const follower of this.followers.get(uid) ?? []) follower.stop();
      this.followers.delete(uid);
      return;
    }
    const hasRun = pod.status?.phase === 'Running' || containersOf(pod).some(({ restartCount }) => restartCount > 0);
    if (this.followers.has(uid) || !hasRun) return;
    const operators = this.operators.allIn(namespace);
    if (operators.some((operator) => isOperatorPod(pod, operator))) this.followPod(pod, ownContainers(pod), true);
    else if (operators.length > 0 && pod.spec?.containers.some(({ name }) => name === SIDECAR))
      this.followPod(pod, [SIDECAR], false);
  }

  /** `needed` says that a hole in these logs leaves the checks blind. */
  followPod({ metadata }: Pod, containers: string[], needed: boolean): void {
    const { namespace = '', name: pod, uid = '' } = metadata;
    if (this.followers.has(uid)) return;
    this.followers.set(
      uid,
      containers.map((container) => this.follow({ namespace, pod, container }, uid, needed)),
    );
  }

  /** Resolves once the recent past of every log so far has been read. */
  started(): Promise<unknown> {
    return this.starting;
  }

  async catchUp(): Promise<void> {
    await Promise.all([...this.followers.values()].flat().map((follower) => follower.catchUp(this.patience)));
  }

  stop(): void {
    for (const follower of [...this.followers.values()].flat()) follower.stop();
  }

  private follow(source: Container, podUid: string, needed: boolean): LogFeed {
    const { history } = this;
    const { namespace, pod, container } = source;
    let wasWhole: boolean | undefined;
    const line = (text: string, at: number) => {
      const log = history.scrubber.scrub(text).slice(0, LONGEST_LINE);
      const t = history.now();
      const entry = { t, log, at: Math.min(t, at - history.startedAt), from: container, namespace, pod };
      history.append(entry, { ...entry, log: text });
    };
    const broken = (error: unknown) => {
      const whole = error === undefined;
      if (!needed || whole === wasWhole) return;
      wasWhole = whole;
      history.note({
        logRead: { namespace, pod, whole, ...(!whole && { error: history.scrubber.scrub(messageOf(error)) }) },
      });
    };
    const follower = this.feeds.log(source, podUid, { line, broken });
    const started = follower.start(this.patience);
    if (this.patience === undefined) this.starting = Promise.all([this.starting, started]).then(() => undefined);
    return follower;
  }
}
