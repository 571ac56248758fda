import { pause } from '../base/pause.js';
import type { Client } from '../kube/client.js';
import { ignoring } from '../kube/errors.js';
import { configMaps, namespaces } from '../kube/resources.js';
import type { LeftOutCondition } from './left-out-conditions.js';
import { absentOperators } from './operators/absent.js';
import { KNOWN_OPERATORS } from './operators/overrides.js';
import { clusterVersion, infrastructures } from './resources.js';

export interface ClusterIdentity {
  /** The infrastructure name. */
  name: string;
  id?: string | undefined;
  version: string;
  platform: string;
  topology: string;
  lab: boolean;
  standIns?: string[] | undefined;
  realOperators?: string[] | undefined;
  /** In a lab: a line for each real operator's binary, with its SHA-256 and, if known, its commit. */
  builds?: string[] | undefined;
  /** In a lab: when it had settled, as an ISO time. */
  settledAt?: string | undefined;
  /** In a lab: the conditions that were bad when it had settled. */
  leftOutConditions?: LeftOutCondition[] | undefined;
  /** What it is, if not an OpenShift cluster that runs its own control plane. */
  foreign?: string | undefined;
  /** The built-in operators that such a cluster does not run. */
  absentOperators?: string[] | undefined;
  /** Someone else runs this control plane. */
  managed?: boolean | undefined;
}

export const UNKNOWN_CLUSTER: ClusterIdentity = {
  name: 'unknown',
  version: 'unknown',
  platform: 'unknown',
  topology: 'unknown',
  lab: false,
};

const namesIn = (list: string | undefined) =>
  list
    ?.split(',')
    .map((name) => name.trim())
    .filter(Boolean);

export async function identify(client: Client, retryFor: number, signal?: AbortSignal): Promise<ClusterIdentity> {
  const options = { signal, retryFor, timeout: Math.min(client.retryPolicy.timeout, 10_000) };
  const marker = (name: string) =>
    client.get({ resource: configMaps, namespace: 'kube-public', name }, options).catch(ignoring(403));
  const [infrastructure, release, microshift, lab, ...providers] = await Promise.all([
    client.get({ resource: infrastructures, name: 'cluster' }, options),
    client.get(clusterVersion, options),
    marker('microshift-version'),
    marker('ocp-recovery-lab'),
    ...['openshift-backplane', 'openshift-azure-operator'].map((name) =>
      client.get({ resource: namespaces, name }, options).catch(ignoring(403)),
    ),
  ]);
  if (lab?.data?.state === 'starting') {
    // A lab's kubeconfig is there before its operators have settled. A lab that gives up takes its server away.
    await pause(1000, signal);
    return identify(client, retryFor, signal);
  }
  const status = infrastructure?.status;
  const topology = status?.controlPlaneTopology || 'unknown';
  let foreign: string | undefined;
  if (microshift) foreign = 'MicroShift';
  else if (!release) foreign = 'plain Kubernetes';
  else if (topology === 'External') foreign = 'a hosted control plane';
  const tags = status?.platformStatus?.aws?.resourceTags ?? [];
  return {
    name: status?.infrastructureName ?? release?.spec?.clusterID ?? new URL(client.connection.server).host,
    id: release?.spec?.clusterID,
    version: release?.status?.desired?.version ?? 'unknown',
    platform: status?.platformStatus?.type ?? status?.platform ?? 'unknown',
    topology,
    lab: lab !== undefined,
    standIns: namesIn(lab?.data?.standIns),
    realOperators: namesIn(lab?.data?.realOperators),
    builds: lab?.data?.builds ? lab.data.builds.split('\n') : undefined,
    settledAt: lab?.data?.settledAt,
    leftOutConditions: lab?.data?.leftOutConditions
      ? (JSON.parse(lab.data.leftOutConditions) as LeftOutCondition[])
      : undefined,
    foreign,
    absentOperators: foreign ? await absentOperators(client, signal) : undefined,
    managed: providers.some(Boolean) || tags.some(({ key }) => key === 'red-hat-clustertype'),
  };
}

/** Why nothing can be asked of this control-plane operator here, if so. */
export function whyAbsent({ foreign, absentOperators: absent }: ClusterIdentity, name: string): string | undefined {
  const isAbsent = absent?.includes(name) && KNOWN_OPERATORS.some((known) => known.name === name);
  return isAbsent ? `This is ${foreign}, which does not run the ${name} operator.` : undefined;
}

/** OpenShift's word for a cluster on no cloud is "None", which reads as if a value were missing. */
export function describePlatform(platform: string): string {
  return platform === 'None' ? 'no cloud platform' : platform;
}

export function describeCluster({ name, version, platform }: ClusterIdentity): string {
  return `${name} (${version}, ${describePlatform(platform)})`;
}
