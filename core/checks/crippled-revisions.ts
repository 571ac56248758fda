import { isObject, type Entry, type ObjectEntry } from '../history/entries.js';
import { configMaps, secrets } from '../kube/resources.js';
import type { Secret } from '../kube/types.js';
import type { OperatorConfig } from '../openshift/resources.js';
import { belongsToRevision } from '../openshift/revisions.js';
import type { CheckContext } from './check.js';
import { nameOf } from './content-changes.js';

/**
 * Warns of a revision that an operator cut in the middle of a repair, and gave to a node. Such a revision differs from the
 * one before the damage, and a later one goes back to that. Once, its controller manager had 10 flags in place of 35.
 */
export class CrippledRevisions {
  /** The digests of each revision's copy of an object, by that object and the revision. */
  private readonly copies = new Map<string, { operator: string; contents: Map<number, string> }>();
  /** By operator and revision: the first node that was given it. */
  private readonly targets = new Map<string, string>();

  constructor(private readonly context: CheckContext) {}

  observe(entry: Entry): void {
    if (!('resource' in entry) || entry.type === 'DELETED') return;
    if (isObject(entry, configMaps) || isObject(entry, secrets)) this.observeCopy(entry);
    else this.observeNodes(entry);
  }

  private observeNodes({ resource, object, initial, t }: ObjectEntry<OperatorConfig>): void {
    const operator = this.context.operators.configuredBy(resource, object.metadata)?.name;
    if (!operator || initial) return;
    for (const { nodeName, targetRevision } of object.status?.nodeStatuses ?? []) {
      if (!targetRevision || this.targets.has(`${operator} ${targetRevision}`)) continue;
      this.targets.set(`${operator} ${targetRevision}`, nodeName);
      for (const source of this.copies.keys()) this.judge(source, t);
    }
  }

  private observeCopy(entry: ObjectEntry<Secret>): void {
    const [, source, revision] = /^(.*)-(\d+)$/.exec(nameOf(entry)) ?? [];
    const operator = this.context.operators.of(entry.object)?.name;
    if (!source || !operator || !belongsToRevision(entry.object)) return;
    const { contents } = this.copies.get(source) ?? { contents: new Map<number, string>() };
    this.copies.set(source, { operator, contents: contents.set(Number(revision), JSON.stringify(entry.object.data)) });
    if (!entry.initial) this.judge(source, entry.t);
  }

  private judge(source: string, t: number): void {
    const { accounts } = this.context.ledger;
    // A setting that the scenario changes and sets back is meant to pass through a revision.
    if (accounts.length === 0 || accounts.some(({ fault }) => fault.kind !== 'damage')) return;
    const { operator, contents = new Map<number, string>() } = this.copies.get(source) ?? {};
    const latest = Math.max(...contents.keys());
    const revisions = [...contents.keys()].sort((a, b) => a - b);
    const good = revisions.find((revision) => contents.get(revision) === contents.get(latest)) ?? latest;
    for (const revision of revisions.filter(
      (number) => number > good && contents.get(number) !== contents.get(latest),
    )) {
      const node = this.targets.get(`${operator} ${revision}`);
      if (!node) continue;
      this.context.fail({
        key: `crippled ${operator} ${revision}`,
        object: source,
        since: t,
        isWarning: true,
        message: `Revision ${revision} was cut in the middle of a repair, and became the target of node ${node}. Its copy of ${source} differs from those of revisions ${good} and ${latest}.`,
      });
    }
  }
}
