import { messageOf } from '../../core/base/errors.js';
import { quote } from '../../core/base/text.js';
import type { Driver, ScenarioState } from '../../core/engine/driver.js';
import { LogFollower } from '../../core/kube/log.js';
import type { Pod } from '../../core/kube/types.js';
import { containersOf } from '../../core/openshift/pods.js';
import { matches, type Pattern } from './pattern.js';

/**
 * Searches the logs of some pods, from the latest run of writes on. They stay out of the history: the checks would take
 * them for an operator's, and a recording would publish them.
 */
export class PodLogSearch {
  read = 0;
  matching = 0;
  /** The latest matching line, with its pod. */
  lastMatch = '';
  private since: number | undefined;
  private readonly followers = new Map<string, LogFollower>();
  /** Why a container's log may not be whole. */
  private readonly holes = new Map<string, string>();

  constructor(
    private readonly driver: Driver,
    private readonly podsIn: (state: ScenarioState) => Pod[],
    private readonly container: string | undefined,
    private readonly pattern: Pattern,
  ) {}

  /** Follows each container that has run by now. */
  update(state: ScenarioState): void {
    // A later write begins a new run, but this assertion's window stays open.
    const since = (this.since ??= state.logsSince);
    for (const pod of this.podsIn(state)) {
      for (const { name, state: now, lastState } of containersOf(pod)) {
        const key = `${pod.metadata.uid} ${name}`;
        const hasRun = now?.running ?? now?.terminated ?? lastState?.terminated;
        if (!hasRun || this.followers.has(key) || (this.container ?? name) !== name) continue;
        if (Date.parse(lastState?.terminated?.finishedAt ?? '') >= since)
          this.holes.set(
            `${key} restart`,
            `Container ${name} of pod ${pod.metadata.name} restarted before its log was read.`,
          );
        this.followers.set(key, this.follow(key, pod, name, since));
      }
    }
  }

  /** Why the lines that were read may not be all, if so. */
  hole(): string | undefined {
    if (this.followers.size === 0)
      return `No such pod has run ${this.container ? `a container named ${this.container}` : 'any container'}, so there is no log.`;
    return [...this.holes.values()][0];
  }

  async catchUp(): Promise<void> {
    await Promise.all([...this.followers.values()].map((follower) => follower.catchUp()));
  }

  stop(): void {
    for (const follower of this.followers.values()) follower.stop();
  }

  private follow(key: string, { metadata }: Pod, container: string, since: number): LogFollower {
    const { relay, hidden, deadlines } = this.driver;
    const { namespace = '', name: pod } = metadata;
    const line = (text: string, at: number) => {
      if (at < since) return;
      this.read++;
      if (!matches(text, this.pattern)) return;
      this.matching++;
      this.lastMatch = `${quote(hidden.scrub(text))} in ${pod}`;
    };
    const broken = (error: unknown) => {
      if (error === undefined) this.holes.delete(key);
      else this.holes.set(key, `The log of pod ${pod} could not be read (${hidden.scrub(messageOf(error))}).`);
    };
    const source = { namespace, pod, container };
    const follower = new LogFollower(relay.client, source, { line, broken }, deadlines.watchRenewal, since);
    void follower.start();
    return follower;
  }
}
