import { askForConsent } from '../../core/faults/consent.js';
import { Journal } from '../../core/faults/journal.js';
import { whyNoNodeFaults } from '../../core/faults/nodes/guard.js';
import type { RunLease } from './lease.js';
import { AccessReviews, describePermissions, type Permission } from '../../core/faults/permissions.js';
import { count } from '../../core/base/text.js';
import { Stop } from '../../core/base/verdict.js';
import { InputError } from '../../core/base/errors.js';
import { describeRef } from '../../core/kube/resources.js';
import { describeCluster } from '../../core/openshift/identify.js';
import type { Definition } from '../../core/engine/definition.js';
import type { Plan } from '../../core/engine/rehearsal/plan.js';
import { Rehearser } from '../../core/engine/rehearsal/rehearser.js';
import { askForExec } from '../../core/engine/undeclared.js';
import type { Target } from './target.js';

export interface Consent {
  consent: boolean;
  irreversible: boolean;
  allowExec?: boolean | undefined;
  allowNodeFaults?: boolean | undefined;
  allowManaged?: boolean | undefined;
  ignoredOperators: string[];
  /** The names on the command line. */
  named?: string[] | undefined;
}

/** A scenario's plan, and why it may not start, if so. One that does not apply has no plan. */
export interface Admission {
  definition: Definition;
  plan?: Plan;
  refusal?: Stop | undefined;
}

export function restoreCommand({ cluster }: Target): string {
  return `ocp-recovery restore --confirm ${cluster.name}`;
}

export async function refuseUnfinishedJournal(target: Target): Promise<void> {
  const entries = await new Journal(target.client, { signal: target.signal }).read();
  const [first] = entries;
  if (!first) return;
  throw new Stop(
    'blocked',
    `An earlier run left ${count(entries.length, 'change')} in its journal, the first to ${describeRef(first.ref)}. To undo them, run: ${restoreCommand(target)}`,
  );
}

/** `--irreversible` implies `--allow-exec`. */
export function mayExec({ allowExec, irreversible }: Pick<Consent, 'allowExec' | 'irreversible'>): boolean {
  return allowExec === true || irreversible;
}

function missingConsent(
  { cluster }: Target,
  { readOnly, irreversible, exec, nodeFaults }: Partial<Definition>,
  allowed: Consent,
): string | undefined {
  if (readOnly) return undefined;
  if (cluster.managed && !allowed.allowManaged)
    return `Cluster ${describeCluster(cluster)} is managed by its provider, whose staff a disturbance may page. If it is yours to disturb, add: --allow-managed`;
  const needsMore = irreversible !== undefined && !allowed.irreversible;
  const needsExec = exec === true && !mayExec(allowed);
  const flags = needsMore ? ['--irreversible'] : needsExec ? ['--allow-exec'] : [];
  const needsNodes = nodeFaults === true && !allowed.allowNodeFaults;
  if (!allowed.consent)
    return askForConsent(cluster, 'disrupt', needsNodes ? [...flags, '--allow-node-faults'] : flags);
  if (needsNodes) return 'This scenario runs commands as root on a node. To go ahead, add: --allow-node-faults';
  if (needsMore) return `This cannot be undone. ${irreversible} To go ahead, add: --irreversible`;
  return needsExec ? askForExec('This scenario') : undefined;
}

/** What the user has yet to allow, or the cluster does not let us do. */
export async function whyBlocked(
  target: Target,
  reviews: AccessReviews,
  definition: Partial<Definition>,
  permissions: Permission[],
  allowed: Consent,
): Promise<Stop | undefined> {
  const unconsented = missingConsent(target, definition, allowed);
  if (unconsented) return new Stop('blocked', unconsented);
  const missing = describePermissions(await reviews.missing(permissions));
  return missing.length > 0 ? new Stop('blocked', `Missing permissions: ${missing.join('; ')}.`) : undefined;
}

export async function otherRun(target: Target, lease: RunLease): Promise<Stop | undefined> {
  try {
    if (!(await lease.hasNamespace(target.signal))) return undefined;
    await lease.refuseIfTaken(target.signal);
    await refuseUnfinishedJournal(target);
    return undefined;
  } catch (error) {
    if (error instanceof Stop && error.verdict === 'blocked') return error;
    throw error;
  }
}

/** Settles, for all scenarios and before the first write, what can be known beforehand. It sends nothing but access reviews. */
export async function admit(
  target: Target,
  lease: RunLease,
  definitions: Definition[],
  allowed: Consent,
): Promise<Admission[]> {
  const rehearser = new Rehearser(target);
  const reviews = new AccessReviews(target.client, target.signal);
  const admissions: Admission[] = [];
  for (const definition of definitions) {
    const { id, hazard, labOnly } = definition;
    if (labOnly !== undefined && !target.cluster.lab) {
      admissions.push({ definition, refusal: new Stop('not-applicable', `${labOnly} So it runs only in a lab.`) });
      continue;
    }
    if (hazard !== undefined && !target.cluster.lab && !allowed.named?.includes(id)) {
      const reason = `${hazard} So outside a lab it runs only when it is named: ocp-recovery run ${id}`;
      admissions.push({ definition, refusal: new Stop('not-applicable', reason) });
      continue;
    }
    const lack = definition.nodeFaults && (await whyNoNodeFaults(target.client, target.cluster.lab, target.signal));
    if (lack) {
      admissions.push({ definition, refusal: new Stop('not-applicable', lack) });
      continue;
    }
    const plan = await rehearser.rehearse(definition);
    if (plan.lacking) {
      admissions.push({ definition, refusal: new Stop('not-applicable', plan.lacking) });
      continue;
    }
    if (plan.mistake) {
      admissions.push({ definition, plan, refusal: new Stop('inconclusive', plan.mistake) });
      continue;
    }
    const ignored = definition.readOnly
      ? undefined
      : plan.operators.find((name) => allowed.ignoredOperators.includes(name));
    if (ignored) throw new InputError(`The ${ignored} operator cannot be ignored: ${definition.id} disturbs it.`);
    const asRehearsed = { ...definition, exec: definition.exec === true || plan.needsExec === true };
    const refusal = plan.refused
      ? new Stop('blocked', plan.refused)
      : await whyBlocked(target, reviews, asRehearsed, plan.permissions, allowed);
    admissions.push({ definition, plan, refusal });
  }
  const writers = admissions.filter(({ definition, refusal }) => !definition.readOnly && !refusal);
  const obstacle = writers.length > 0 ? await otherRun(target, lease) : undefined;
  for (const writer of writers) writer.refusal = obstacle;
  return admissions;
}
