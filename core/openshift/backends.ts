import type { ClusterIdentity } from './identify.js';

/** Something whose availability openshift/origin measures. An API has no `route`, and is asked with the kubeconfig. */
export interface Backend {
  name: string;
  path: string;
  route?: { namespace: string; name: string; body: RegExp };
}

const IMAGE_STREAMS = '/apis/image.openshift.io/v1/namespaces/openshift/imagestreams';
const OAUTH_CLIENTS = '/apis/oauth.openshift.io/v1/oauthclients';

/** A list is never answered with 404, so a scenario that deletes the object causes no false outage. */
const oneFromCache = (list: string, name: string) =>
  `${list}?resourceVersion=0&limit=1&fieldSelector=metadata.name%3D${name}`;

/** A `cache-` backend is answered from the server's memory, so it stays up while only etcd is away. */
export const BACKENDS = [
  { name: 'kube-api', path: '/api/v1/namespaces/default' },
  { name: 'cache-kube-api', path: '/api/v1/namespaces/default?resourceVersion=0' },
  { name: 'openshift-api', path: `${IMAGE_STREAMS}?limit=1` },
  { name: 'cache-openshift-api', path: oneFromCache(IMAGE_STREAMS, 'cli') },
  { name: 'oauth-api', path: `${OAUTH_CLIENTS}?limit=1` },
  { name: 'cache-oauth-api', path: oneFromCache(OAUTH_CLIENTS, 'openshift-challenging-client') },
  {
    name: 'ingress-to-oauth-server',
    path: '/healthz',
    route: { namespace: 'openshift-authentication', name: 'oauth-openshift', body: /ok/ },
  },
  {
    name: 'ingress-to-console',
    path: '/healthz',
    route: { namespace: 'openshift-console', name: 'console', body: /Red Hat OpenShift|OKD/ },
  },
] as const satisfies Backend[];

export type BackendName = (typeof BACKENDS)[number]['name'];

export const CONNECTION_TYPES = ['new', 'reused'] as const;
export type ConnectionType = (typeof CONNECTION_TYPES)[number];

/** "kube-api-new-connections" */
export function samplerName(backend: string, connection: ConnectionType): string {
  return `${backend}-${connection}-connections`;
}

/** The reverse of `samplerName`. */
export function splitSamplerName(sampler: string): { backend: string; connection: string } {
  const [, backend = sampler, connection = ''] = /^(.+)-(new|reused)-connections$/.exec(sampler) ?? [];
  return { backend, connection };
}

/** The 99th percentile of `kube-api`'s downtime over an upgrade within 4.20, in seconds, as origin's data has it. */
const USUAL_BY_PLATFORM: Record<string, number> = { GCP: 1, Azure: 2, AWS: 3, VSphere: 11 };
const USUAL_ON_BARE_METAL = 12;

/** origin adds the larger of `seconds` and `share` to that percentile. */
const BY_TOPOLOGY: Record<string, { usual: number; seconds: number; share: number }> = {
  SingleReplica: { usual: 617, seconds: 10, share: 0.4 },
  DualReplica: { usual: 618, seconds: 60, share: 0.4 },
  HighlyAvailableArbiter: { usual: 9, seconds: 5, share: 0.2 },
};

/** The seconds of downtime that origin allows a whole upgrade of such a cluster: 8 on AWS with three nodes. */
export function allowedDowntime({ platform, topology }: Pick<ClusterIdentity, 'platform' | 'topology'>): number {
  const onThreeNodes = { usual: USUAL_BY_PLATFORM[platform] ?? USUAL_ON_BARE_METAL, seconds: 5, share: 0.2 };
  const { usual, seconds, share } = BY_TOPOLOGY[topology] ?? onThreeNodes;
  return Math.round(usual + Math.max(seconds, share * usual));
}
