import type { Client } from '../../kube/client.js';
import { resourcesOfGroup, type Served } from '../../kube/discovery.js';
import { events } from '../../kube/resources.js';
import { resourceOf } from '../../openshift/known-resources.js';
import { announcementIn } from '../announcements.js';
import { isObject, type Entry } from '../entries.js';
import type { Recorder } from './recorder.js';

/** As library-go words it: "Updated Role.rbac.authorization.k8s.io/name -n namespace because it changed". */
const UPDATED = /^Updated (\w+)\.?([\w.-]*)\/([^\s:]\S*?)(?: -n ([a-z0-9-]+))?(?::?$|:?\s|:\\n)/;
const MOST_OBJECTS = 100;

/** Watches each object that an operator says it has updated. Only then can a needless update be told from a real one. */
export class UpdatedObjects {
  private readonly named = new Set<string>();
  private readonly groups = new Map<string, Promise<Served[]>>();

  constructor(
    private readonly client: Client,
    private readonly recorder: Recorder,
    private readonly signal: AbortSignal,
  ) {}

  observe(entry: Entry): void {
    let message: string | undefined;
    if ('log' in entry && (entry.at ?? 0) >= 0) message = announcementIn(entry.log)?.message;
    else if (isObject(entry, events) && !entry.initial) message = entry.object.message;
    const [, kind, group = '', name = '', namespace] = UPDATED.exec(message ?? '') ?? [];
    const key = `${kind}.${group} ${namespace}/${name}`;
    if (!kind || this.named.has(key) || this.named.size >= MOST_OBJECTS) return;
    this.named.add(key);
    // Without the watch, the check goes by a higher count.
    this.watch(kind, group, namespace, name).catch(() => undefined);
  }

  private async watch(kind: string, group: string, namespace: string | undefined, name: string): Promise<void> {
    const asking = this.groups.get(group) ?? resourcesOfGroup(this.client, group, this.signal);
    this.groups.set(group, asking);
    const served = (await asking).find((each) => each.resource.kind === kind && each.namespaced === Boolean(namespace));
    if (!served) return;
    const { apiVersion, plural } = served.resource;
    await this.recorder.watchObject({ resource: resourceOf(apiVersion, kind, plural), namespace, name });
  }
}
