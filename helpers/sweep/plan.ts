import { InputError } from '../base/errors.js';
import type { Action } from '../disrupt/action.js';
import { TO_KEEP_A_JOURNAL, toPerform, toReadLogs, toWatch, type Permission } from '../disrupt/permissions.js';
import { NoUndo, remedyFor } from '../disrupt/remedy.js';
import { leases, type Scope } from '../kube/resources.js';
import type { Schema } from '../kube/schema.js';
import type { KubeObject } from '../kube/types.js';
import type { Operator } from '../openshift/operators/operator.js';
import { scopesOf } from '../openshift/operators/scopes.js';
import { READINESS_SCOPES } from '../openshift/readiness.js';
import { belongsToRevision } from '../openshift/revisions.js';
import { casesFor, familyOf, type Case } from './cases.js';
import { locksPodsOut, whySpared, type Level, type Surroundings } from './levels.js';
import { matcherFor } from './pattern.js';
import { chooseTargets, namesakesOf } from './targets/choose.js';
import { isIncidental } from './targets/exclusions.js';
import type { PlanSource, Survey } from './targets/source.js';
import type { Found, Spared, SweepTarget } from './targets/target.js';

export interface CaseFilter {
  level: Level;
  /** A lab that a case has spoiled is replaced, so a write needs no undo. */
  isDisposable: boolean;
  only: string[];
  exclude: string[];
}

/** What a sweep of one operator will do. */
export interface SweepPlan {
  operator: Operator;

  targets: SweepTarget[];
  cases: Case[];
  spared: Spared[];
}

const matchesAny = (patterns: string[]) => {
  const matchers = patterns.map(matcherFor);
  return ({ id, target, name }: Case) =>
    matchers.some((matches) => [id, target.name, name, `${target.name} ${name}`].some(matches));
};

async function refusalOf(source: PlanSource, action: Action, object: KubeObject): Promise<InputError | undefined> {
  try {
    await source.admit(action, object);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** The case as it may run, or why it may not. */
async function admitted(
  each: Case,
  source: PlanSource,
  around: Surroundings,
  { level, isDisposable }: CaseFilter,
): Promise<Case | string> {
  const spared = whySpared(each, around, level);
  if (spared) return spared;
  const refusal = await refusalOf(source, each.action, each.target.object);
  if (!refusal && !locksPodsOut(each, around.inventory)) return each;
  if (!isDisposable)
    return refusal instanceof NoUndo
      ? `It has no undo: ${refusal.why}.`
      : (refusal?.message ?? 'Its pods would be locked out.');
  const action = { ...each.action, irreversible: refusal !== undefined };
  return (await refusalOf(source, action, each.target.object))?.message ?? { ...each, action, spoilsLab: true };
}

/** What the operator asks for by name and no case can reach. */
function unreached({ inventory, requests }: Survey, known: Set<string>): Spared[] {
  const isUsed = ({ ref }: Found) =>
    (['get', 'create', 'update', 'patch'] as const).some((verb) => requests.has(verb, ref));
  const isKnown = ({ name, ref }: Found) => known.has(name) || known.has(namesakesOf(ref));
  const others = inventory.filter((found) => isUsed(found) && !isKnown(found) && !belongsToRevision(found.object));
  return [
    ...others.map((found) => ({
      object: found.name,
      reason: isIncidental(found)
        ? "It comes and goes by design, or is Kubernetes' own."
        : "It is another operator's resource, or the release's.",
    })),
    ...requests
      .besides(inventory.map(({ ref }) => ref))
      .filter((object) => !/-\d+(-|$)/.test(object))
      .map((object) => ({ object, reason: 'The operator asks for it, and it does not exist.' })),
  ];
}

/** Finds an operator's targets and their cases. It only reads. */
export async function planSweep(source: PlanSource, operator: Operator, filter: CaseFilter): Promise<SweepPlan> {
  const survey = await source.survey(operator);
  const { targets, spared } = chooseTargets({ ...survey, operator, operators: source.operators });
  spared.push(
    ...survey.unlisted,
    ...unreached(survey, new Set([...targets.map(({ name }) => name), ...spared.map(({ object }) => object)])),
  );
  const isOfInterest = ({ object }: Spared) =>
    filter.only.length === 0 || filter.only.some((pattern) => matcherFor(pattern)(object));
  const plan: SweepPlan = { operator, targets, cases: [], spared: spared.filter(isOfInterest) };

  const schemas = new Map<string, Schema | undefined>();
  const [isAsked, isExcluded] = [matchesAny(filter.only), matchesAny(filter.exclude)];
  for (const target of targets) {
    const {
      ref: { resource },
      name: object,
      isMade,
    } = target;
    if (isMade && 'spec' in target.object && !schemas.has(resource.id))
      schemas.set(resource.id, await source.schemaOf(resource));
    const all = casesFor(operator, target, schemas.get(resource.id)?.properties?.spec?.properties ?? {});
    if (all.length === 0 && filter.only.length === 0) plan.spared.push({ object, reason: 'No disturbance suits it.' });

    const byReason = new Map<string, string[]>();
    for (const each of all.filter((one) => (filter.only.length === 0 || isAsked(one)) && !isExcluded(one))) {
      const outcome = await admitted(each, source, { operator, inventory: survey.inventory }, filter);
      if (typeof outcome === 'string') byReason.set(outcome, [...(byReason.get(outcome) ?? []), familyOf(each)]);
      else plan.cases.push(outcome);
    }
    for (const [reason, families] of byReason)
      plan.spared.push({ object, reason: `${[...new Set(families)].join(', ')}: ${reason}` });
  }
  return plan;
}

export function refuseEmptySelection(plans: SweepPlan[], { only }: CaseFilter): void {
  if (only.length === 0 || plans.some(({ cases, spared }) => cases.length + spared.length > 0)) return;
  throw new InputError(`No case matches --only ${only.join(', ')}. To see the cases, leave it out and add --dry-run.`);
}

export function scopesFor(operator: Operator, cases: Case[]): Scope[] {
  return [
    ...READINESS_SCOPES,
    ...scopesOf(operator),
    ...(operator.namespace && !operator.staticPods ? [{ resource: leases, namespace: operator.namespace }] : []),
    ...cases.map(
      ({
        target: {
          ref: { resource, namespace },
        },
      }) => ({ resource, namespace }),
    ),
  ];
}

export function permissionsFor({ operator, cases }: SweepPlan): Permission[] {
  return [
    ...TO_KEEP_A_JOURNAL,
    ...scopesFor(operator, cases).flatMap(toWatch),
    ...(operator.home ? toReadLogs(operator.home) : []),
    ...cases.flatMap(({ action, target }) => toPerform(action, remedyFor(action, target.object))),
  ];
}
