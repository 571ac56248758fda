import { isObject, type Entry } from '../history/entries.js';
import { clusterOperators } from '../openshift/resources.js';
import type { CheckContext } from './check.js';

/** library-go logs each status that it writes, with all its conditions, and then announces what has changed. */
const LOGGED_STATUS = /clusteroperator\/(\S+) (diff \{.*"conditions"|changed: )/;
const CONDITION = /"status":"(?<status>\w+)","type":"(?<type>Available|Degraded)"/g;
const CHANGE = /\b(?<type>Available|Degraded) changed from \w+ to (?<status>\w+)/g;
const BAD = ['Available=False', 'Degraded=True'];

/** In a dump without an operator's ClusterOperator, the last status in its log is all that tells of its health. */
export class LoggedStatuses {
  /** By operator and type of condition. */
  private readonly latest = new Map<string, { operator: string; state: string; at: number; line: string }>();
  private readonly collected = new Set<string>();

  constructor(private readonly context: CheckContext) {}

  /** Why the operators cannot be called healthy. A log may have ended before the recovery, so it is no failure. */
  get doubt(): string | undefined {
    return this.unhealthy()[0]?.message;
  }

  observe(entry: Entry): void {
    if (!this.context.snapshot) return;
    if (isObject(entry, clusterOperators)) this.collected.add(entry.object.metadata.name);
    else if ('log' in entry) this.observeLine(entry.log, entry.at || 0);
    else if ('tick' in entry)
      for (const problem of this.unhealthy()) this.context.fail({ ...problem, isWarning: true });
  }

  private observeLine(line: string, at: number): void {
    const [, operator, form] = LOGGED_STATUS.exec(line) ?? [];
    if (operator === undefined) return;
    for (const { groups: { type, status } = {} } of line.matchAll(form?.startsWith('diff') ? CONDITION : CHANGE)) {
      const [key, state] = [`${operator} ${type}`, `${type}=${status}`];
      const known = this.latest.get(key);
      if (!known || (at >= known.at && state !== known.state)) this.latest.set(key, { operator, state, at, line });
    }
  }

  private unhealthy() {
    return [...this.latest.values()]
      .filter(({ operator, state }) => BAD.includes(state) && !this.collected.has(operator))
      .map(({ operator, state, at, line }) => ({
        key: `logged ${operator} ${state}`,
        operator,
        since: at,
        proof: [line],
        message:
          `The ${operator} operator logged ${state}${at ? ` at ${this.context.when(at)}` : ''}, and no recovery after that. ` +
          'Add its ClusterOperator to the input to see its real state.',
      }));
  }
}
