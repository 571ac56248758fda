import type { ObjectEntry } from '../../history/entries.js';
import type { Condition, KubeObject } from '../../kube/types.js';
import { OperatorIndex } from '../../openshift/operators/operator-index.js';
import { Track, type Row, type State } from './track.js';

const MOST_TRACKED = 200;
const MOST_CONDITIONS = 7;
const MOST_REVISION_ROWS = 18;
/** The conditions of these kinds are no operator's, and change with every rollout. */
const NOT_OPERATORS = /^(pods|deployments|daemonsets|namespaces|storageversionmigrations)\b/;
/** An encryption scenario is about these, however briefly they hold. */
const ENCRYPTION = /^(Encrypted|EncryptionMigrationControllerProgressing)$/;
export const REVISIONS = 'Revisions of';

/** By this a finding about an operator's revisions is matched to their row. */
export function revisionsSubject(operator: string): string {
  return `revisions of ${operator}`;
}

interface WithStatus extends KubeObject {
  status?: {
    conditions?: Condition[];
    latestAvailableRevision?: number;
    nodeStatuses?: { nodeName: string; currentRevision?: number }[];
  };
}

function stateOf({ type, status, reason = '' }: Condition): State | undefined {
  if (type === 'Encrypted' && reason.endsWith('InProgress')) return 'busy';
  if (type.endsWith('Degraded')) return status === 'True' ? 'bad' : undefined;
  if (type.endsWith('Available')) return status === 'False' ? 'bad' : undefined;
  if (type.endsWith('Progressing')) return status === 'True' ? 'busy' : undefined;
  return type === 'Encrypted' && status === 'True' ? 'steady' : undefined;
}

function wordsOf({ type, status, reason }: Condition): string {
  return ENCRYPTION.test(type) && reason ? `${status}, ${reason}` : status;
}

function timeIn(row: Row, wanted: State): number {
  return row.spans.reduce((sum, [from, to, state]) => sum + (state === wanted ? to - from : 0), 0);
}

/** Operator conditions that are out of the ordinary, and each node's revision. */
export class OperatorRows {
  /** Undefined when no scenario says which operators matter. */
  disturbed: string[] | undefined;
  index = new OperatorIndex();
  readonly #latest = new Map<string, number>();
  readonly #conditions = new Map<string, Map<string, Track>>();
  readonly #revisions = new Map<string, Map<string, Track>>();
  /** The names of the ClusterOperators among the keys of `#conditions`. */
  readonly #clusterOperators = new Map<string, string>();
  #tracks = 0;

  observe({ t, resource, type, object }: ObjectEntry<WithStatus>, initial: boolean): void {
    const { status, metadata, kind = resource } = object;
    if (!status || type === 'DELETED' || NOT_OPERATORS.test(resource)) return;
    const at = initial ? 0 : t;

    const owner =
      resource === 'clusteroperators'
        ? `co/${metadata.name}`
        : `${kind}${metadata.name === 'cluster' ? '' : ` ${metadata.name}`}`;
    const unusual = new Set<string>();
    for (const condition of status.conditions ?? []) {
      const state = stateOf(condition);
      if (!state) continue;
      unusual.add(condition.type);
      if (resource === 'clusteroperators') this.#clusterOperators.set(owner, metadata.name);
      const make = () => new Track('Operator conditions', `${owner} ${condition.type}`, condition.type);
      this.#track(this.#conditions, owner, condition.type, make)?.enter(at, state, wordsOf(condition));
    }
    for (const [name, track] of this.#conditions.get(owner) ?? []) if (!unusual.has(name)) track.enter(at);

    const latest = status.latestAvailableRevision;
    if (!latest) return;
    const operator = this.index.configuredBy(resource, metadata)?.name ?? owner;
    const revision = (label: string, subject: string) =>
      this.#track(this.#revisions, operator, label, () => new Track(`${REVISIONS} ${owner}`, label, subject));
    const latestRow = revision('latest', revisionsSubject(operator));
    latestRow?.enter(at, 'steady', `${latest}`);
    const cut = latest - (this.#latest.get(operator) ?? latest);
    if (cut > 0) latestRow?.mark('created', at, cut);
    if (latestRow) this.#latest.set(operator, latest);
    for (const { nodeName, currentRevision = 0 } of status.nodeStatuses ?? []) {
      const state = currentRevision < latest ? 'busy' : 'steady';
      revision(`node ${nodeName}`, nodeName)?.enter(
        at,
        state,
        `${currentRevision}${state === 'busy' ? ', behind' : ''}`,
      );
    }
  }

  rows(end: number): Row[] {
    const rowsOf = (tracks: Map<string, Track>) => [...tracks.values()].map((track) => track.row(end));
    const revisions = [...this.#revisions].flatMap(([operator, tracks]) => {
      const rows = rowsOf(tracks);
      const hasRolledOut = rows.some((row) => row.spans.length > 1 || timeIn(row, 'busy') > 0);
      const disturbed = this.disturbed?.includes(operator) ?? true;
      if (!hasRolledOut && !disturbed) return [];
      const nodes = rows.slice(1).sort((a, b) => a.label.localeCompare(b.label, 'en'));
      if (hasRolledOut || nodes.length === 0) return [...rows.slice(0, 1), ...nodes];
      return rows.slice(0, 1).map((row) => ({ ...row, label: 'latest, and every node' }));
    });
    const all = [...this.#conditions].flatMap(([owner, tracks]) =>
      rowsOf(tracks).map((row): Row => ({ ...row, clusterOperator: this.#clusterOperators.get(owner) })),
    );
    const isEncryption = (row: Row) => ENCRYPTION.test(row.subject ?? '');
    const isUnusual = (row: Row) => row.spans.some(([from, , state]) => from > 0 || state !== 'steady');
    const encryption = all.filter(isEncryption).map((row) => ({ ...row, section: 'Encryption' }));
    const conditions = all
      .filter((row) => isUnusual(row) && !isEncryption(row))
      .sort((a, b) => timeIn(b, 'bad') - timeIn(a, 'bad') || timeIn(b, 'busy') - timeIn(a, 'busy'));
    const shown = conditions.slice(0, MOST_CONDITIONS);
    if (conditions.length > shown.length) {
      const label = `and ${conditions.length - shown.length} more, not drawn`;
      shown.push({ section: 'Operator conditions', label, spans: [], marks: {} });
    }
    return [
      ...revisions.slice(0, MOST_REVISION_ROWS),
      ...(encryption.some(isUnusual) ? encryption.sort((a, b) => a.label.localeCompare(b.label, 'en')) : []),
      ...shown,
    ];
  }

  #track(groups: Map<string, Map<string, Track>>, group: string, name: string, make: () => Track): Track | undefined {
    const tracks = groups.get(group) ?? new Map<string, Track>();
    if (!tracks.has(name) && this.#tracks < MOST_TRACKED) {
      this.#tracks++;
      groups.set(group, tracks.set(name, make()));
    }
    return tracks.get(name);
  }
}
