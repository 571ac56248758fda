import { operatorOf, type Definition } from '../../core/engine/definition.js';
import { allObjectsIn } from '../../core/history/dump/all-objects.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { discoverOperators } from '../../core/openshift/operators/discover.js';
import { OperatorIndex } from '../../core/openshift/operators/operator-index.js';
import { profileOperators } from '../../core/openshift/operators/profile.js';
import { profilesOf, withInstances } from '../run/choice.js';
import { interruption } from '../run/signals.js';
import { openTarget, type TargetOptions } from '../run/target.js';

type Source = Pick<TargetOptions, 'kubeconfig' | 'context' | 'operators'> & { from?: string | undefined };

async function survey({ from, kubeconfig, context, operators }: Source) {
  if (from !== undefined) {
    const objects = await allObjectsIn(from);
    const index = new OperatorIndex(discoverOperators(objects, operators));
    return { index, isLab: false, profiles: profileOperators(index, objects, false) };
  }
  const target = await openTarget({ kubeconfig, context, operators }, new Scrubber(), interruption());
  try {
    return { index: target.operators, isLab: target.cluster.lab, profiles: await profilesOf(target) };
  } finally {
    await target.close();
  }
}

/** The scenarios of the catalog that a live cluster gets, or the cluster in a dump. It only reads. */
export async function scenariosForCluster(catalog: Definition[], source: Source): Promise<Definition[]> {
  const { index, isLab, profiles } = await survey(source);
  return withInstances(catalog, profiles).filter((definition) => {
    const operator = operatorOf(definition);
    const hasOperator = operator === undefined || index.found.some(({ name }) => name === operator);
    return hasOperator && (isLab || definition.labOnly === undefined);
  });
}
