import type { Client } from '../../kube/client.js';
import { LogFollower, type Container, type LogReader } from '../../kube/log.js';
import type { Ref, Scope } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { Watch, type Watcher } from '../../kube/watch.js';
import { scopeKey } from '../view.js';

export type WatchFeed = Pick<Watch<KubeObject>, 'start' | 'catchUp' | 'reconnect' | 'stop'>;
export type LogFeed = Pick<LogFollower, 'start' | 'catchUp' | 'stop'>;

/** Where a recorder gets its watches and logs. */
export interface Feeds {
  watch(target: Scope | Ref, watcher: Watcher<KubeObject>): WatchFeed;
  /** `podUid` tells a pod from its successor of the same name. */
  log(source: Container, podUid: string, reader: LogReader): LogFeed;
}

export function watchKey(target: Scope | Ref): string {
  return scopeKey(target.resource.id, target.namespace) + ('name' in target ? ` ${target.name}` : '');
}

/** Each feed opens its own connections, and closes them when it is stopped. `renewAfter` is in milliseconds. */
export function freshFeeds(client: Client, renewAfter: number): Feeds {
  return {
    watch: (target, watcher) => new Watch(client, target, watcher, renewAfter),
    log: (source, _podUid, reader) => new LogFollower(client, source, reader, renewAfter),
  };
}
