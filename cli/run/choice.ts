import { inRunningOrder, type Definition } from '../../core/engine/definition.js';
import type { ReachedCluster } from '../../core/engine/rehearsal/plan.js';
import { profileLiveOperators } from '../../core/openshift/operators/profile-live.js';
import type { OperatorProfile } from '../../core/openshift/operators/profile.js';
import { select, selectByTag, type Selection, type Wanted } from './selection.js';

/** What the command line selects. Generic scenarios and tags depend on the cluster, so `narrow` follows once that is reached. */
export interface ScenarioChoice {
  initial: Selection;
  narrow?: ((cluster: ReachedCluster) => Promise<Selection>) | undefined;
}

/** The catalog, with each generic scenario replaced by its tests for these operators. */
export function withInstances(catalog: Definition[], profiles: OperatorProfile[]): Definition[] {
  const instancesOf = ({ instanceFor, file }: Definition) =>
    profiles.flatMap((profile) => instanceFor?.(profile) ?? []).map((instance) => ({ ...instance, file }));
  return inRunningOrder(
    catalog.flatMap((definition) => (definition.instanceFor ? instancesOf(definition) : definition)),
  );
}

export function profilesOf({ client, operators, cluster, signal }: ReachedCluster): Promise<OperatorProfile[]> {
  return profileLiveOperators(client, operators, cluster.lab, signal);
}

export function choose(catalog: Definition[], wanted: Wanted, tags?: string[]): ScenarioChoice {
  const initial = select(catalog, wanted);
  const hasGeneric = select(catalog, { ...wanted, exclude: [] }).chosen.some(({ instanceFor }) => instanceFor);
  if (!hasGeneric && !tags) return { initial };
  return {
    initial,
    async narrow(cluster) {
      const all = hasGeneric ? withInstances(catalog, await profilesOf(cluster)) : catalog;
      const selection = select(all, wanted, catalog);
      return tags ? selectByTag(selection, all, tags, cluster) : selection;
    },
  };
}
