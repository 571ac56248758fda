import { groupBy } from '../../../core/base/group-by.js';
import { groupOf, type Ref } from '../../../core/kube/resources.js';
import type { Operator } from '../../../core/openshift/operators/operator.js';
import type { Case } from '../cases.js';
import type { Survey } from '../targets/source.js';
import type { SweepTarget, Found } from '../targets/target.js';

/** What gives an operator a series of writes to make. */
export interface Trigger {
  /** A disturbance's name, "recreate" or "install". */
  name: string;
  target: SweepTarget;
  /** The case that makes the operator write the same, if there is one. */
  base?: Case | undefined;
}

export const INSTALL = 'install';
export const RECREATE = 'recreate';

/** How many custom resources of each kind are deleted and made anew. */
const MOST_RESOURCES = 2;

function targetOf(found: Found, role: SweepTarget['role'], why: string): SweepTarget {
  const traits = { isAtHome: false, isMade: false, isWritten: false, isRevisioned: false };
  return { ...found, ...traits, role, why: [why], owns: () => false, managers: [], otherManagers: [] };
}

/**
 * The custom resources that users make for the operator. The platform's own are made once, and may hold the only
 * record of its revisions.
 */
function customResources({ inventory, requests }: Survey, { config }: Operator): Found[] {
  const isUsers = ({ resource }: Ref) => {
    const group = groupOf(resource.apiVersion);
    const platforms =
      resource.id === config?.resource.id
        ? /(config|operator)\.openshift\.io$/
        : /(k8s\.io|openshift\.io|coreos\.com)$/;
    return group.includes('.') && !platforms.test(group);
  };
  const all = inventory.filter(({ ref }) => isUsers(ref) && requests.reads(ref) && !requests.has('create', ref));
  return [...groupBy(all, ({ ref }) => ref.resource.id).values()].flatMap((alike) => alike.slice(0, MOST_RESOURCES));
}

/** `cases` are all that suit the operator's objects, whatever is selected. */
export function triggersFor(operator: Operator, survey: Survey, cases: Case[]): Trigger[] {
  const own = survey.inventory.filter(({ name }) => name === `Deployment ${operator.home}/${operator.deployment}`);
  const repeatable = cases.filter(
    ({ hold, subresource, spoilsLab, effect, target }) =>
      !hold && !subresource && !spoilsLab && !effect && !target.isSetting,
  );
  return [
    ...own.map((found) => ({ name: INSTALL, target: targetOf(found, 'owned', 'is the operator itself') })),
    ...customResources(survey, operator).map((found) => ({
      name: RECREATE,
      target: targetOf(found, 'input', 'is a custom resource that the operator reads'),
    })),
    ...repeatable.map((base) => ({
      name: base.patch || base.mustHeal ? base.name : RECREATE,
      target: base.target,
      base,
    })),
  ];
}

/** What follows "while it". */
export function describeTrigger({ name, target }: Trigger): string {
  if (name === INSTALL) return 'installs itself';
  return name === RECREATE ? `sees ${target.name} deleted and made anew` : `answers ${name} of ${target.name}`;
}
