import type { Client } from '../kube/client.js';
import { ignoring } from '../kube/errors.js';
import { configMaps, namespaces } from '../kube/resources.js';
import { clusterVersion, infrastructures } from './resources.js';

/** An operator's binary that a lab runs. */
export interface OperatorBuild {
  operator: string;
  sha256: string;
  commit?: string | undefined;
  /** "binary" if the build is stamped with it. "checkout" is only what was checked out when the lab started. */
  commitFrom?: string | undefined;
  /** Whether the source differed from that commit. */
  modified?: boolean | undefined;
}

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
  builds?: OperatorBuild[] | undefined;
  /** What it is instead, if it has no control-plane operators to test. */
  foreign?: string | undefined;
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

function buildsIn(json: string | undefined): OperatorBuild[] | undefined {
  try {
    const builds = JSON.parse(json ?? '') as OperatorBuild[];
    const isSound = builds.every(({ operator, sha256, commit = '' }) =>
      [operator, sha256, commit].every((text) => typeof text === 'string'),
    );
    return isSound && builds.length > 0 ? builds : undefined;
  } catch {
    return undefined;
  }
}

export async function identify(client: Client, signal?: AbortSignal): Promise<ClusterIdentity> {
  // A wrong address should be reported at once, not after the patience that an outage in mid-run deserves.
  const options = { signal, retryFor: 5000, timeout: Math.min(client.patience.timeout, 10_000) };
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
    builds: buildsIn(lab?.data?.builds),
    foreign,
    managed: providers.some(Boolean) || tags.some(({ key }) => key === 'red-hat-clustertype'),
  };
}

export function describeCluster({ name, version, platform }: ClusterIdentity): string {
  return `${name} (${version}, ${platform})`;
}
