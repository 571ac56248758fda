import { ignoring } from '../../../core/kube/errors.js';
import { resource } from '../../../core/kube/resources.js';
import type { Condition, KubeObject } from '../../../core/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { SyncLoop } from '../../api/loop.js';
import { APPS_DOMAIN } from '../../api/names.js';
import { timestamp } from '../../api/values.js';

interface Route extends KubeObject {
  spec?: { host?: string; subdomain?: string };
  status?: { ingress?: { host?: string; conditions?: Condition[] }[] };
}

const routes = resource<Route>('route.openshift.io/v1', 'Route');

async function admit(cluster: LabApi, route: Route): Promise<void> {
  const { metadata, spec = {}, status } = route;
  const host = spec.host || `${spec.subdomain || `${metadata.name}-${metadata.namespace}`}.${APPS_DOMAIN}`;
  // On a cluster, openshift-apiserver fills this in.
  if (!spec.host && !spec.subdomain) await cluster.patch(routes, route, { spec: { host } });
  if (status?.ingress?.[0]?.host === host) return;
  const conditions = [{ type: 'Admitted', status: 'True', lastTransitionTime: timestamp() }];
  const ingress = {
    host,
    routerName: 'default',
    routerCanonicalHostname: `router-default.${APPS_DOMAIN}`,
    wildcardPolicy: 'None',
    conditions,
  };
  await cluster.patch(routes, route, { status: { ingress: [ingress] } });
}

/** Admits each Route, as the default router would. Operators wait for that before they deploy their operands. It carries no traffic. */
export async function runRouter(cluster: LabApi): Promise<void> {
  const isDefined = await cluster.client
    .list({ resource: routes }, { signal: cluster.signal, retryFor: 0 })
    .catch(ignoring(404, 405, 503));
  if (!isDefined) return;
  await cluster.watch(routes);
  const sync = async () => {
    for (const route of cluster.list(routes)) await admit(cluster, route);
  };
  await new SyncLoop(cluster, sync, (changed) => changed === routes).run(cluster.signal);
}
