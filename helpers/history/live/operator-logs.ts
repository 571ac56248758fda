import type { Client } from '../../kube/client.js';
import { messageOf } from '../../base/errors.js';
import { LogFollower, type Container } from '../../kube/log.js';
import { pods } from '../../kube/resources.js';
import { operatorIn } from '../../openshift/operators/known.js';
import { isOperatorPod } from '../../openshift/pods.js';
import { isObject, type Entry } from '../entries.js';
import type { History } from './history.js';

/** This sidecar runs the operator's csr-signer controller too, and the bug report's log lines are its own. */
const SIDECAR = 'kube-controller-manager-recovery-controller';
const LONGEST_LINE = 4000;

/** Follows the log of each operator pod that a history shows, into that history. */
export class OperatorLogs {
  private readonly followers = new Map<string, LogFollower>();
  private starting: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly client: Client,
    private readonly history: History,
    private readonly renewAfter: number,
  ) {}

  observe(entry: Entry): void {
    if (!isObject(entry, pods)) return;
    const { namespace = '', name: pod, uid = '' } = entry.object.metadata;
    if (entry.type === 'DELETED') {
      this.followers.get(uid)?.stop();
      this.followers.delete(uid);
      return;
    }
    const operator = operatorIn(namespace);
    if (!operator || this.followers.has(uid) || entry.object.status?.phase !== 'Running') return;
    const isOperator = isOperatorPod(entry.object, operator);
    const container = entry.object.spec?.containers.find(({ name }) => isOperator || name === SIDECAR)?.name;
    if (container) this.follow(uid, { namespace, pod, container }, isOperator);
  }

  /** Resolves once the recent past of every log so far has been read. */
  started(): Promise<unknown> {
    return this.starting;
  }

  async catchUp(): Promise<void> {
    await Promise.all([...this.followers.values()].map((follower) => follower.catchUp()));
  }

  stop(): void {
    for (const follower of this.followers.values()) follower.stop();
  }

  private follow(uid: string, source: Container, needed: boolean): void {
    const { history } = this;
    const { namespace, pod, container } = source;
    let wasWhole: boolean | undefined;
    const line = (text: string, at: number) => {
      const log = history.scrubber.scrub(text).slice(0, LONGEST_LINE);
      const t = history.now();
      history.append({ t, log, at: Math.min(t, at - history.startedAt), from: container, namespace, pod });
    };
    const broken = (error: unknown) => {
      const whole = error === undefined;
      if (!needed || whole === wasWhole) return;
      wasWhole = whole;
      history.note({
        logRead: { namespace, pod, whole, ...(!whole && { error: history.scrubber.scrub(messageOf(error)) }) },
      });
    };
    const follower = new LogFollower(this.client, source, { line, broken }, this.renewAfter);
    this.followers.set(uid, follower);
    this.starting = Promise.all([this.starting, follower.start()]).then(() => undefined);
  }
}
