import type { Pod } from '../kube/types.js';
import type { Case } from './cases.js';
import { isSettings } from './targets/choose.js';
import type { SweepTarget } from './targets/target.js';
import { certifies, isPartOf } from '../engine/values.js';

/** A batch asks of the same pairs at each glance. */
const ANSWERS = new WeakMap<SweepTarget, Map<SweepTarget, boolean>>();

function needs({ object, ref }: SweepTarget, other: SweepTarget): boolean {
  const { ownerReferences = [], annotations } = object.metadata;
  if (ownerReferences.some(({ uid }) => uid === other.object.metadata.uid)) return true;
  const { spec } = object as Pod & { spec?: { template?: Pod } };
  const accounts = [
    annotations?.['kubernetes.io/service-account.name'],
    spec?.serviceAccountName,
    spec?.template?.spec?.serviceAccountName,
  ];
  return (
    other.object.kind === 'ServiceAccount' && other.ref.namespace === ref.namespace && accounts.includes(other.ref.name)
  );
}

/** Whether one of the two may be unable to heal, or be rewritten anyway, while the other is disturbed. */
export function areDependent(one: SweepTarget, other: SweepTarget): boolean {
  const known = ANSWERS.get(one) ?? new Map<SweepTarget, boolean>();
  ANSWERS.set(one, known);
  const answer = known.get(other) ?? lookDependent(one, other);
  known.set(other, answer);
  return answer;
}

function lookDependent(one: SweepTarget, other: SweepTarget): boolean {
  const isNeeded = needs(one, other) || needs(other, one);
  return one === other || isNeeded || mayBeMadeFrom(one, other) || mayBeMadeFrom(other, one);
}

function mayBeMadeFrom(made: SweepTarget, source: SweepTarget): boolean {
  return !made.isExactCopy && (isPartOf(source.object, made.object) || isIssuerOf(made, source));
}

/** A CA that is made anew has all that it signed made anew too, which would hide what is wrong with those. */
function isIssuerOf(made: SweepTarget, source: SweepTarget): boolean {
  return made !== source && !source.isExactCopy && certifies(source.object, made.object);
}

/** That renewal goes on after the CA has healed, so its cases come after the others. */
function withIssuersLast(cases: Case[]): Case[] {
  const targets = [...new Set(cases.map(({ target }) => target))];
  const issuers = targets.filter((source) => targets.some((made) => isIssuerOf(made, source)));
  return cases.toSorted((a, b) => Number(issuers.includes(a.target)) - Number(issuers.includes(b.target)));
}

function inChunks(cases: Case[], size: number): Case[][] {
  return Array.from({ length: Math.ceil(cases.length / size) }, (_, index) =>
    cases.slice(index * size, (index + 1) * size),
  );
}

/** An input stays disturbed until the operator has come to rest, so a round has one case of each. */
function inRounds(cases: Case[]): Case[][] {
  const rounds: Case[][] = [];
  for (const each of cases) {
    const round = rounds.find((others) => others.every(({ target }) => target !== each.target));
    if (round) round.push(each);
    else rounds.push([each]);
  }
  return rounds;
}

/**
 * What is owned goes in one batch, in which each object meets its next case as soon as it has healed. The cluster's
 * settings have rounds of their own, since an operator that cannot read them may not get as far as its other inputs.
 * They seldom cut a revision, so they go last, while the operand is still rolling out.
 */
export function inBatches(cases: Case[], most = Number.MAX_SAFE_INTEGER): Case[][] {
  const inputs = cases.filter(({ target }) => target.role === 'input');
  return [
    withIssuersLast(cases.filter(({ target }) => target.role === 'owned')),
    ...inRounds(inputs.filter(({ target }) => !isSettings(target.ref))),
    ...inRounds(inputs.filter(({ target }) => isSettings(target.ref))),
  ].flatMap((batch) => inChunks(batch, most));
}
