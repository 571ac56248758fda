import { InputError } from '../../core/base/errors.js';
import { Stop } from '../../core/base/verdict.js';
import { AccessReviews } from '../../core/faults/permissions.js';
import { faultProxySocketOf } from '../../core/engine/fault-protocol.js';
import { whyAbsent } from '../../core/openshift/identify.js';
import type { OperatorIndex } from '../../core/openshift/operators/operator-index.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { resolveOperator } from '../../core/engine/resolver.js';
import type { Case } from '../sweep/cases.js';
import type { KnownFailure } from '../sweep/known-failures.js';
import type { Level } from '../sweep/levels.js';
import { permissionsFor, planSweep, type CaseFilter, type SweepPlan } from '../sweep/plan.js';
import { plansOfShard, quickPlan, refuseIdlePatterns } from '../sweep/narrowing.js';
import { liveSource, type PlanSource } from '../sweep/targets/source.js';
import { otherRun, whyBlocked } from './admission.js';
import type { RunLease } from './lease.js';
import type { Shard } from './shards.js';
import type { RunOptions } from './run.js';
import type { Target } from './target.js';

export interface SweepOptions extends RunOptions {
  /** The names of the operators. */
  names: string[];
  only: string[];
  exclude: string[];
  quick?: boolean | undefined;
  shard?: Shard | undefined;
  /** How many labs run side by side. */
  workers?: number | undefined;
  knownFailures: KnownFailure[];
  /** Writes the failures into the file `config`. */
  updateBaseline?: boolean | undefined;
  config?: string | undefined;
}

export interface SweepAdmission {
  /** With the cases of this shard alone. */
  plans: SweepPlan[];
  /** The cases of all shards. */
  selected: Case[];
  /** Why nothing may start, if so. */
  refusal: Stop | undefined;
}

function operatorNamed(operators: OperatorIndex, name: string, ignored: string[]): Operator {
  if (ignored.includes(name)) throw new InputError(`The ${name} operator cannot be ignored: the sweep disturbs it.`);
  let operator: Operator;
  try {
    operator = resolveOperator(operators, name);
  } catch (error) {
    throw error instanceof Stop ? new InputError(error.message) : error;
  }
  if (operator.source === 'assumed') throw new InputError(`This cluster has no operator "${name}".`);
  if (operator.deployment) return operator;
  throw new InputError(
    `No Deployment of the ${name} operator was found, so its log cannot be read. Name it under "operators" in the config file.`,
  );
}

export async function planAll(
  source: PlanSource,
  { names, ignoredOperators }: SweepOptions,
  filter: CaseFilter,
): Promise<SweepPlan[]> {
  const operators = [...new Set(names)].map((name) => operatorNamed(source.operators, name, ignoredOperators));
  const plans: SweepPlan[] = [];
  for (const operator of operators) plans.push(await planSweep(source, operator, filter));
  refuseIdlePatterns(plans, filter);
  return filter.quick ? plans.map(quickPlan) : plans;
}

export function levelOf({ irreversible }: SweepOptions, isLab: boolean): Level {
  if (!irreversible) return 'default';
  return isLab ? 'lab' : 'irreversible';
}

/** Finds the cases, and settles before the first write whether they may start. It sends nothing but access reviews. */
export async function admitSweep(
  target: Target,
  lease: RunLease,
  options: SweepOptions,
  consent: boolean,
): Promise<SweepAdmission> {
  const { cluster, client, signal } = target;
  const absence = options.names.map((name) => whyAbsent(cluster, name)).find(Boolean);
  if (absence) throw new Stop('not-applicable', absence);

  const sources = liveSource(target, target.auditLog);
  const faultProxies: string[] = [];
  for (const name of target.lab ? options.names : [])
    if (await faultProxySocketOf(client, name)) faultProxies.push(name);
  const filter = {
    ...options,
    level: levelOf(options, cluster.lab),
    isDisposable: target.lab !== undefined,
    faultProxies,
  };
  const whole = await planAll(sources, options, filter);

  const selected = whole.flatMap(({ cases }) => cases);
  const plans = options.shard ? plansOfShard(whole, options.shard) : whole;

  const blocked = await whyBlocked(target, new AccessReviews(client, signal), {}, plans.flatMap(permissionsFor), {
    ...options,
    consent,
  });
  return { plans, selected, refusal: blocked ?? (await otherRun(target, lease)) };
}
