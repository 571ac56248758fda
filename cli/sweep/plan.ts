import { InputError } from '../../core/base/errors.js';
import type { Action } from '../../core/faults/action.js';
import { TO_KEEP_A_JOURNAL, toPerform, toReadLogs, toWatch, type Permission } from '../../core/faults/permissions.js';
import { NoUndo, remedyFor } from '../../core/faults/remedy.js';
import { leases, type Scope } from '../../core/kube/resources.js';
import type { Schema } from '../../core/kube/schema.js';
import type { KubeObject } from '../../core/kube/types.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { scopesOf } from '../../core/openshift/operators/scopes.js';
import { READINESS_SCOPES } from '../../core/openshift/readiness.js';
import { casesFor, familyOf, type Case } from './cases.js';
import { schemaFrom } from './disturbances/vary-settings.js';
import type { OmittedCases } from './known-failures.js';
import { locksPodsOut, whySpared, type Level, type Surroundings } from './levels.js';
import { type AnyCase, faultCaseId, FAULT_NAMES, OPERATOR_FAULTS } from './operator-faults/fault-cases.js';
import { type Trigger, triggersFor } from './operator-faults/triggers.js';
import { matcherFor } from './pattern.js';
import { chooseTargets } from './targets/choose.js';
import { unreached } from './targets/unreached.js';
import type { PlanSource } from './targets/source.js';
import type { Spared, SweepTarget } from './targets/target.js';

export interface CaseFilter {
  level: Level;
  /** A lab that a case has spoiled is replaced, so a write needs no undo. */
  isDisposable: boolean;
  /** The operators that run behind a fault proxy of that lab. */
  faultProxies?: string[];
  only: string[];
  exclude: string[];
  quick?: boolean | undefined;
}

/** What a sweep of one operator will do. */
export interface SweepPlan {
  operator: Operator;
  targets: SweepTarget[];
  cases: Case[];
  /** The repairs that may be disturbed. Their cases are known only once they have been watched. */
  triggers: Trigger[];
  selects: (trigger: Trigger, fault: string, id: string) => boolean;
  /** Whether a pattern matches any case or object of this operator, even one that is spared. */
  hasMatchFor(pattern: string, flag: 'only' | 'exclude'): boolean;
  spared: Spared[];
  /** The cases that a filter, the level or another shard keeps out of this sweep. */
  omitted: OmittedCases[];
}

/** How many changes to one resource's spec are tried. A schema with every cloud's options allows hundreds. */
const MOST_SPEC_CHANGES = 80;
const BEYOND_CAP = `Only the first ${MOST_SPEC_CHANGES} changes of its spec are tried. To try all, name it with --only.`;

const matchesAny = (patterns: string[]) => {
  const matchers = patterns.map(matcherFor);
  return ({ id, target, name }: Case) =>
    matchers.some((matches) => [id, target.name, name, `${target.name} ${name}`].some(matches));
};

/** A fault case's id quotes its trigger, so only the whole of it counts: `--only delete` means no fault case. */
function faultSelector({ only, exclude }: Pick<CaseFilter, 'only' | 'exclude'>): SweepPlan['selects'] {
  const matcher = (patterns: string[]) => {
    const matchers = patterns.map(matcherFor);
    return (object: string, fault: string, id: string) =>
      patterns.includes(id) ||
      patterns.includes(OPERATOR_FAULTS) ||
      matchers.some((matches) => [object, fault, `${object} ${fault}`].some(matches));
  };
  const [isAsked, isExcluded] = [matcher(only), matcher(exclude)];
  return ({ target }, fault, id) =>
    (only.length === 0 || isAsked(target.name, fault, id)) && !isExcluded(target.name, fault, id);
}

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
  sweepCase: Case,
  source: PlanSource,
  around: Surroundings,
  { level, isDisposable }: CaseFilter,
): Promise<Case | string> {
  const spared = whySpared(sweepCase, around, level);
  if (spared) return spared;
  // The second of two patches needs the first, and both are about one field.
  const asked = sweepCase.firstPatch
    ? { ...sweepCase.action, patch: [sweepCase.firstPatch, sweepCase.patch].flat() }
    : sweepCase.action;
  const refusal = await refusalOf(source, asked, sweepCase.target.object);
  if (sweepCase.hasNoUndo && !isDisposable) return 'It has no undo, so it runs only with --lab.';
  if (!refusal && !sweepCase.hasNoUndo && !locksPodsOut(sweepCase, around.inventory)) return sweepCase;
  if (!isDisposable)
    return refusal instanceof NoUndo
      ? `It has no undo: ${refusal.why}.`
      : (refusal?.message ?? 'Its pods would be locked out.');
  const irreversible = refusal !== undefined || sweepCase.hasNoUndo;
  const action = { ...sweepCase.action, irreversible };
  return (
    (await refusalOf(source, { ...asked, irreversible }, sweepCase.target.object))?.message ?? {
      ...sweepCase,
      action,
      spoilsLab: true,
    }
  );
}

/** Finds an operator's targets and their cases. It only reads. */
export async function planSweep(source: PlanSource, operator: Operator, filter: CaseFilter): Promise<SweepPlan> {
  const survey = await source.survey(operator);
  const hasFaultProxy = filter.faultProxies?.includes(operator.name) ?? false;
  const { targets, spared } = chooseTargets({ ...survey, operator, operators: source.operators, hasFaultProxy });
  spared.push(
    ...survey.unlisted,
    ...unreached(survey, new Set([...targets.map(({ name }) => name), ...spared.map(({ object }) => object)])),
  );
  const isOfInterest = ({ object }: Pick<Spared, 'object'>) =>
    filter.only.length === 0 || filter.only.some((pattern) => matcherFor(pattern)(object));
  const everyCase: Case[] = [];
  const plan: SweepPlan = {
    operator,
    targets,
    cases: [],
    triggers: [],
    selects: faultSelector(filter),
    hasMatchFor(pattern, flag) {
      const matches = matcherFor(pattern);
      if (everyCase.some(matchesAny([pattern])) || [...spared, ...plan.spared].some(({ object }) => matches(object)))
        return true;
      // One job may sweep a lab and a cluster with the same flags, and only a lab has these cases.
      if (flag === 'exclude' && (pattern === OPERATOR_FAULTS || FAULT_NAMES.some(matches))) return true;
      const selects = faultSelector({ only: [pattern], exclude: [] });
      return triggers.some((trigger) =>
        FAULT_NAMES.some((fault) => selects(trigger, fault, faultCaseId(operator, trigger, fault))),
      );
    },
    spared: spared.filter(isOfInterest),
    omitted: [],
  };
  const suitable: Case[] = [];

  const schemas = new Map<string, Schema | undefined>();
  const [isAsked, isExcluded] = [matchesAny(filter.only), matchesAny(filter.exclude)];
  const isSelected = (sweepCase: Case) => (filter.only.length === 0 || isAsked(sweepCase)) && !isExcluded(sweepCase);
  for (const target of targets) {
    const {
      ref: { resource },
      name: object,
      isMade,
      isOwnResource,
      isSetting,
    } = target;
    if ((isMade || isOwnResource || isSetting) && 'spec' in target.object && !schemas.has(resource.id))
      schemas.set(resource.id, await source.schemaOf(resource));
    const served = schemas.get(resource.id);
    const schema =
      isSetting && hasFaultProxy && !served?.properties?.spec?.properties ? schemaFrom(target.object) : served;
    const all = casesFor(operator, target, schema, survey.inventory);
    const isNamed = filter.only.length > 0 && isOfInterest({ object });
    const beyondCap = isNamed ? [] : all.filter((each) => each.effect && isSelected(each)).slice(MOST_SPEC_CHANGES);
    if (all.length === 0 && isOfInterest({ object })) plan.spared.push({ object, reason: 'No disturbance suits it.' });
    everyCase.push(...all);

    const byReason = new Map<string, string[]>();
    for (const sweepCase of all) {
      if (!isSelected(sweepCase) && !(hasFaultProxy && !isExcluded(sweepCase))) continue;
      const outcome = beyondCap.includes(sweepCase)
        ? BEYOND_CAP
        : await admitted(sweepCase, source, { operator, inventory: survey.inventory }, filter);
      if (typeof outcome !== 'string') suitable.push(outcome);
      if (!isSelected(sweepCase)) continue;
      if (typeof outcome === 'string') byReason.set(outcome, [...(byReason.get(outcome) ?? []), familyOf(sweepCase)]);
      else plan.cases.push(outcome);
    }
    for (const [reason, families] of byReason)
      plan.spared.push({ object, reason: `${[...new Set(families)].join(', ')}: ${reason}` });
    plan.omitted.push({
      object,
      disturbances: all.filter((each) => !plan.cases.includes(each)).map(({ name }) => name),
    });
  }

  const triggers = hasFaultProxy ? triggersFor(operator, survey, suitable) : [];
  for (const trigger of triggers) {
    const unselected = FAULT_NAMES.filter(
      (fault) => !plan.selects(trigger, fault, faultCaseId(operator, trigger, fault)),
    );
    if (unselected.length < FAULT_NAMES.length) plan.triggers.push(trigger);
    plan.omitted.push({ object: trigger.target.name, disturbances: unselected });
  }
  return plan;
}

export function scopesFor(operator: Operator, cases: AnyCase[]): Scope[] {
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
