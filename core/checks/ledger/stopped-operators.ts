import { valueAt } from '../../base/tree.js';
import type { Entry, LandedFault, ObjectEntry } from '../../history/entries.js';
import { deployments, describeObject } from '../../kube/resources.js';
import { nameOf } from '../content-changes.js';
import type { LedgerSetting } from './account.js';

/** Follows which operators the scenario itself has stopped, by scaling one to zero or making it Unmanaged. */
export class StoppedOperators {
  private readonly written = new Set<string>();
  /** The operator that each object of ours keeps stopped. */
  private readonly stops = new Map<string, string>();
  /** For each operator, the objects that have ever stopped it. Each has a clock of its own. */
  private readonly causes = new Map<string, Set<string>>();

  constructor(private readonly setting: LedgerSetting) {}

  observe(entry: Entry): void {
    if ('write' in entry && entry.write.purpose === 'fault') this.written.add(describeObject(entry.write));
    if (!('resource' in entry) || !this.written.has(nameOf(entry))) return;
    const [object, operator] = [nameOf(entry), this.stoppedBy(entry)];
    if (operator === undefined) {
      this.stops.delete(object);
      this.setting.clock.end(object, entry.t);
      return;
    }
    this.stops.set(object, operator);
    this.causes.set(operator, (this.causes.get(operator) ?? new Set<string>()).add(object));
    this.setting.clock.begin(object, entry.t, Infinity);
  }

  /** The objects by which the scenario keeps this operator stopped. */
  stopsOf(operator: string | undefined): string[] {
    return [...this.stops].flatMap(([object, name]) => (name === operator ? object : []));
  }

  /** The clocks that hold up a fault's repair. That an operator is stopped is no excuse for the very stop. */
  pausesFor({ operator, object }: LandedFault): string[] {
    if (operator === undefined) return [];
    return [operator, ...[...(this.causes.get(operator) ?? [])].filter((cause) => cause !== object)];
  }

  private stoppedBy({ resource, type, object }: ObjectEntry): string | undefined {
    const { operators } = this.setting;
    const { namespace, name } = object.metadata;
    if (valueAt(object, ['spec', 'managementState']) === 'Unmanaged')
      return operators.configuredBy(resource, object.metadata)?.name;
    if (resource !== deployments.id || (type !== 'DELETED' && valueAt(object, ['spec', 'replicas']) !== 0))
      return undefined;
    return operators.allIn(namespace).find(({ home, deployment }) => home === namespace && deployment === name)?.name;
  }
}
