import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { JSONStringify } from 'json-with-bigint';
import type { Manifest } from '../api/resources.js';
import {
  isFolder,
  isInDefaultFeatureSet,
  isInProfile,
  manifestFilesIn,
  namesProfiles,
  readManifests,
  type FeatureGates,
} from './manifest-files.js';

const API = 'vendor/github.com/openshift/api';
const OTHER_FEATURE_SET = /NoUpgrade|Hypershift|OKD/;

/** Descriptions are most of a schema, and the API server would carry them through each restart. */
function withoutDescriptions(definition: Manifest): Manifest {
  const omit = (key: string, value: unknown) =>
    key === 'description' && typeof value === 'string' ? undefined : value;
  return JSON.parse(JSONStringify(definition, omit)) as Manifest;
}

/** The CustomResourceDefinitions of a default, self-managed cluster, as far as a checkout vendors them. */
export function vendoredDefinitions(folder: string): Manifest[] {
  const gates = vendoredFeatureGates(folder);
  const api = join(folder, API);
  return (isFolder(api) ? manifestFilesIn(api, true) : [])
    .filter((file) => file.endsWith('.crd.yaml') && !OTHER_FEATURE_SET.test(file.slice(api.length)))
    .flatMap((file) => readManifests(file))
    .filter((one) => one.apiVersion === 'apiextensions.k8s.io/v1' && isInDefaultFeatureSet(one, gates))
    .filter((one) => isInProfile(one) || !namesProfiles(one))
    .map(withoutDescriptions);
}

/** Whether each feature gate is on in such a cluster, from the table that openshift/api keeps. */
export function vendoredFeatureGates(folder: string): FeatureGates {
  const file = join(folder, API, 'features.md');
  if (!existsSync(file)) return new Map();
  const rows = readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.startsWith('|'));
  const [heading = [], , ...gates] = rows.map((row) =>
    row
      .split('|')
      .slice(1)
      .map((cell) => cell.trim()),
  );
  const column = heading.indexOf('Default on SelfManagedHA');
  return new Map(gates.map((cells) => [cells[0] ?? '', cells[column]?.includes('Enabled') ?? false]));
}

/** The optional parts of OpenShift, as far as a checkout's API knows them. A default cluster has them all. */
export function vendoredCapabilities(folder: string): string[] {
  const file = join(folder, API, 'config/v1/types_cluster_version.go');
  const source = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return /Enum=(.*)\ntype ClusterVersionCapability string/.exec(source)?.[1]?.split(';') ?? [];
}

/** The API groups of OpenShift for which a checkout vendors a client, each by its first word, such as "route". */
export function vendoredClients(folder: string): string[] {
  const clients = join(folder, 'vendor/github.com/openshift/client-go');
  return isFolder(clients) ? readdirSync(clients).filter((group) => isFolder(join(clients, group, 'clientset'))) : [];
}
