import { InputError } from '../base/errors.js';
import { count } from '../base/text.js';
import { remedyFor } from '../disrupt/action.js';
import { toPerform, toReadLogs, toWatch, TO_KEEP_A_JOURNAL, type Permission } from '../disrupt/permissions.js';
import { leases, type Scope } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import { scopesOf } from '../openshift/operators/scopes.js';
import { READINESS_SCOPES } from '../openshift/readiness.js';
import { casesFor, type Case } from './cases.js';
import type { SpecFields } from './disturbances/disturbance.js';
import { matcherFor } from './pattern.js';
import { whyForbidden, type Leave } from './safety.js';
import { chooseTargets } from './targets/choose.js';
import { gatherClues, type Sources } from './targets/gather.js';
import { specFieldsOf } from './targets/schemas.js';
import type { SweepTarget } from './targets/target.js';

export interface CaseFilter extends Leave {
  only: string[];
  exclude: string[];
}

/** What a sweep of one operator will do. */
export interface SweepPlan {
  operator: Operator;
  /** All of them, whether or not a case of theirs was selected: a bad value may spread to any. */
  targets: SweepTarget[];
  cases: Case[];
  leftOut: { id: string; reason: string }[];
}

const matchesAny = (patterns: string[]) => {
  const matchers = patterns.map(matcherFor);
  return ({ id, target, name }: Case) =>
    matchers.some((matches) => [id, target.name, name, `${target.name} ${name}`].some(matches));
};

/** Finds an operator's targets and their cases. It only reads. */
export async function planSweep(sources: Sources, operator: Operator, filter: CaseFilter): Promise<SweepPlan> {
  const clues = await gatherClues(sources, operator);
  const { targets, leftOut } = chooseTargets(clues);
  const schemas = new Map<string, SpecFields>();
  for (const { ref, object, isMade } of targets) {
    if (isMade && 'spec' in object && object.metadata.generation && !schemas.has(ref.resource.id))
      schemas.set(ref.resource.id, await specFieldsOf(sources.client, ref.resource, sources.signal));
  }

  const [isAsked, isExcluded] = [matchesAny(filter.only), matchesAny(filter.exclude)];
  const cases: Case[] = [];
  for (const target of targets) {
    const forbidden = new Map<string, string[]>();
    for (const each of casesFor(operator, target, schemas.get(target.ref.resource.id) ?? {})) {
      if ((filter.only.length > 0 && !isAsked(each)) || isExcluded(each)) continue;
      const reason = whyForbidden(each, clues.inventory, filter);
      if (reason) forbidden.set(reason, [...(forbidden.get(reason) ?? []), each.name]);
      else cases.push(each);
    }
    for (const [reason, names] of forbidden)
      leftOut.push({
        id: `${target.name}: ${names.length > 3 ? count(names.length, 'case') : names.join(', ')}`,
        reason,
      });
  }
  const isOfInterest = ({ id }: { id: string }) =>
    filter.only.length === 0 || id.includes(': ') || filter.only.some((pattern) => matcherFor(pattern)(id));
  return { operator, targets, cases, leftOut: leftOut.filter(isOfInterest) };
}

export function refuseEmptySelection(plans: SweepPlan[], { only }: CaseFilter): void {
  if (only.length === 0 || plans.some(({ cases, leftOut }) => cases.length + leftOut.length > 0)) return;
  throw new InputError(`No case matches --only ${only.join(', ')}. To see the cases, leave it out and add --dry-run.`);
}

export function scopesFor({ operator, targets }: SweepPlan): Scope[] {
  return [
    ...READINESS_SCOPES,
    ...scopesOf(operator),
    ...(operator.namespace && !operator.staticPods ? [{ resource: leases, namespace: operator.namespace }] : []),
    ...targets.map(({ ref: { resource, namespace } }) => ({ resource, namespace })),
  ];
}

export function permissionsFor(plan: SweepPlan): Permission[] {
  const { operator, cases } = plan;
  return [
    ...TO_KEEP_A_JOURNAL,
    ...scopesFor(plan).flatMap(toWatch),
    ...(operator.home ? toReadLogs(operator.home) : []),
    ...cases.flatMap(({ action, target }) => toPerform(action, remedyFor(action, target.object))),
  ];
}
